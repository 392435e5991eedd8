"""The calls that read a match as it stands, or a position."""

from azul.match import Forfeited, Match, Moved, TakenBack, Warned, record_text
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.calls.authority import view_of
from azul.service.calls.view import finished, seconds_to_wait
from azul.service.errors import invalid
from azul.service.live.lobby import Lobby
from azul.v1 import match_service_pb2 as pb
from azul.v1.rules_service_pb2 import EvaluateRequest, EvaluateResponse
from azul.wire.effects import effect_to_proto
from azul.wire.moves import given_move
from azul.wire.state import layout_to_proto, legal_moves_field, state_to_proto
from azul.wire.writers import BinaryWriter


async def get_match(lobby: Lobby, request: pb.GetMatchRequest, caller: Caller) -> bytes:
    view = await view_of(lobby, request.match_id, request.token, caller)
    if seconds := seconds_to_wait(request.wait_seconds):
        if view.seat is None:
            raise invalid("`wait_seconds` waits for a seat's turn, so it takes that seat's `token`")
        with lobby.quotas.streams.holding(caller.peer):
            await view.wait_for_turn(seconds)
    described, match = await view.describe(caller.in_json)
    out = BinaryWriter()
    out.serialized(pb.GetMatchResponse.MATCH_FIELD_NUMBER, described)
    return finished(out.finish(), match, caller.in_json)


async def preview_move(
    lobby: Lobby, request: pb.PreviewMoveRequest, caller: Caller
) -> pb.PreviewMoveResponse:
    match = (await view_of(lobby, request.match_id, request.token, caller)).match
    move = given_move(request)
    match.require_running()
    return pb.PreviewMoveResponse(
        effect=effect_to_proto(match.game.preview(move)),
        turn=match.turn,
        tiling_points=match.game.tiling_points(move),
    )


async def get_record(
    lobby: Lobby, request: pb.GetRecordRequest, caller: Caller
) -> pb.GetRecordResponse:
    view = await view_of(lobby, request.match_id, request.token, caller)
    match = view.match
    if request.HasField("turn"):
        if not 0 <= request.turn <= match.turn:
            raise invalid(f"`turn` must be from 0 to {match.turn}")
        match = _at_turn(match, request.turn)
    return pb.GetRecordResponse(record=record_text(match, with_secret=view.shows_secret))


def _at_turn(match: Match, turn: int) -> Match:
    """The game as it stood when that turn opened, with the players that the match has now."""
    earlier = Match(match.settings)
    for entry in match.log:
        if isinstance(entry, Moved | Warned | Forfeited | TakenBack) and earlier.turn == turn:
            break
        earlier.apply(entry)
    earlier.seats = match.seats
    return earlier


async def evaluate(lobby: Lobby, request: EvaluateRequest, caller: Caller) -> EvaluateResponse:
    game = fields.any_position(request.position)
    response = EvaluateResponse(layout=layout_to_proto(game.rules))
    state_to_proto(game, response.state)
    response.MergeFromString(legal_moves_field(game, response.LEGAL_MOVES_FIELD_NUMBER))
    if request.notation or request.HasField("move"):
        move = given_move(request)
        response.effect.CopyFrom(effect_to_proto(game.preview(move)))
        game.play(move)
        state_to_proto(game, response.next_state)
    return response
