"""The calls that read a match and answer at once."""

from azul.match import Forfeited, Match, Moved, TakenBack, record_text
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.errors import invalid
from azul.service.live.lobby import Lobby
from azul.v1 import match_service_pb2 as pb
from azul.v1.rules_service_pb2 import EvaluateRequest, EvaluateResponse
from azul.wire.effects import effect_to_proto
from azul.wire.moves import given_move
from azul.wire.state import layout_to_proto, legal_moves_field, state_to_proto


async def get_match(
    lobby: Lobby, request: pb.GetMatchRequest, caller: Caller
) -> pb.GetMatchResponse:
    live = await lobby.readable(request.match_id, request.token, caller)
    for_creator = lobby.is_manager(live, request.token, caller)
    return pb.GetMatchResponse(match=live.snapshot(lobby.clock.now(), for_creator=for_creator))


async def preview_move(
    lobby: Lobby, request: pb.PreviewMoveRequest, caller: Caller
) -> pb.PreviewMoveResponse:
    match = (await lobby.readable(request.match_id, request.token, caller)).match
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
    match = (await lobby.readable(request.match_id, request.token, caller)).match
    with_secret = match.result is not None
    if request.HasField("turn"):
        if not 0 <= request.turn <= match.turn:
            raise invalid(f"`turn` must be from 0 to {match.turn}")
        match = _at_turn(match, request.turn)
    return pb.GetRecordResponse(record=record_text(match, with_secret=with_secret))


def _at_turn(match: Match, turn: int) -> Match:
    """The game as it stood when that turn opened, with the players that the match has now."""
    earlier = Match(match.settings)
    for entry in match.log:
        if isinstance(entry, Moved | Forfeited | TakenBack) and earlier.turn == turn:
            break
        earlier.apply(entry)
    earlier.seats = match.seats
    return earlier


async def evaluate(lobby: Lobby, request: EvaluateRequest, caller: Caller) -> EvaluateResponse:
    game = fields.any_position(request.position)
    response = EvaluateResponse(layout=layout_to_proto(game.rules.wall))
    state_to_proto(game, response.state)
    response.MergeFromString(legal_moves_field(game, response.LEGAL_MOVES_FIELD_NUMBER))
    if request.notation or request.HasField("move"):
        move = given_move(request)
        response.effect.CopyFrom(effect_to_proto(game.preview(move)))
        game.play(move)
        state_to_proto(game, response.next_state)
    return response
