"""`Render`: a position as text or as a picture."""

from azul.drawing import render_svg
from azul.rules import render_text
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.errors import invalid
from azul.service.live.lobby import Lobby
from azul.v1 import rules_service_pb2 as pb
from azul.wire.moves import given_move


async def render(lobby: Lobby, request: pb.RenderRequest, caller: Caller) -> pb.RenderResponse:
    game = fields.any_position(request.position)
    if request.format not in pb.RenderFormat.values():
        raise invalid(f"`format` has no value {request.format}")
    if len(request.players) not in (0, game.players):
        raise invalid(f"`players` needs a name for each of {game.players} seats, or none")
    names = [fields.name(name, "players") for name in request.players]
    move = given_move(request) if request.notation or request.HasField("move") else None
    draw = render_svg if request.format == pb.RENDER_FORMAT_SVG else render_text
    return pb.RenderResponse(text=draw(game, move, names))
