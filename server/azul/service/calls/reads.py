"""The calls that read a match and answer at once."""

import asyncio

from azul.match import Forfeited, Match, Moved, TakenBack, record_text
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.errors import as_api_error, invalid
from azul.service.live.live_match import summary_of
from azul.service.live.lobby import Lobby
from azul.v1 import match_pb2
from azul.v1 import match_service_pb2 as pb
from azul.v1.rules_service_pb2 import EvaluateRequest, EvaluateResponse
from azul.wire.effects import effect_to_proto
from azul.wire.moves import given_move
from azul.wire.state import layout_to_proto, legal_moves_field, state_to_proto

_PAGE, _LARGEST_PAGE = 50, 200


async def get_match(
    lobby: Lobby, request: pb.GetMatchRequest, caller: Caller
) -> pb.GetMatchResponse:
    live = await lobby.readable(request.match_id, request.token, caller)
    for_creator = lobby.is_manager(live, request.token, caller)
    return pb.GetMatchResponse(match=live.snapshot(lobby.clock.now(), for_creator=for_creator))


async def list_matches(
    lobby: Lobby, request: pb.ListMatchesRequest, caller: Caller
) -> pb.ListMatchesResponse:
    if request.page_size < 0:
        raise invalid("`page_size` can't be negative")
    if request.status not in match_pb2.MatchStatus.values():
        raise invalid(f"`status` has no value {request.status}")
    token = request.page_token
    if token and not (len(token) <= 18 and token.isascii() and token.isdigit() and int(token)):
        raise invalid("`page_token` is not one that a page gave")
    size = min(request.page_size or _PAGE, _LARGEST_PAGE)
    rows = lobby.store.listed(request.status, int(token) if token else None, size + 1)
    lobby.quotas.rate.charge(caller.peer, len(rows) / 10)
    page = pb.ListMatchesResponse(next_page_token=str(rows[-2][0]) if len(rows) > size else "")
    for _, match_id, summary in rows[:size]:
        if summary is not None:
            page.matches.add().ParseFromString(summary)
            continue
        if match_id not in lobby.live:
            await asyncio.sleep(0)  # loading a whole page at once would hold up play
        try:
            live = await lobby.find(match_id, caller)
        except Exception as error:
            # A match that is damaged, or was deleted meanwhile, must not hide the others.
            if as_api_error(error).reason == "SHUTTING_DOWN":
                raise
        else:
            listed = summary_of(live.row, live.match)
            if request.status in (0, listed.status):
                page.matches.append(listed)
    return page


async def preview_move(
    lobby: Lobby, request: pb.PreviewMoveRequest, caller: Caller
) -> pb.PreviewMoveResponse:
    match = (await lobby.readable(request.match_id, request.token, caller)).match
    move = given_move(request)
    match.require_running()
    return pb.PreviewMoveResponse(effect=effect_to_proto(match.game.preview(move)), turn=match.turn)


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
