"""The calls that read a match and answer at once."""

import asyncio

from azul.match import record_of
from azul.rules import Forfeit, Move, Record
from azul.service.access.keys import Caller
from azul.service.errors import as_api_error, invalid
from azul.service.live.live_match import summary_of
from azul.service.live.lobby import Lobby
from azul.v1 import match_pb2
from azul.v1 import match_service_pb2 as pb
from azul.wire.effects import effect_to_proto
from azul.wire.moves import move_from_proto

_PAGE, _LARGEST_PAGE = 50, 200


async def get_match(
    lobby: Lobby, request: pb.GetMatchRequest, caller: Caller
) -> pb.GetMatchResponse:
    live = await lobby.readable(request.match_id, request.token, caller)
    return pb.GetMatchResponse(match=live.snapshot(lobby.clock.now()))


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
    move = move_from_proto(request.move)
    match.require_running()
    return pb.PreviewMoveResponse(effect=effect_to_proto(match.game.preview(move)), turn=match.turn)


async def get_record(
    lobby: Lobby, request: pb.GetRecordRequest, caller: Caller
) -> pb.GetRecordResponse:
    match = (await lobby.readable(request.match_id, request.token, caller)).match
    record = record_of(match, with_secret=match.result is not None)
    if request.HasField("turn"):
        if not 0 <= request.turn <= match.turn:
            raise invalid(f"`turn` must be from 0 to {match.turn}")
        _cut(record, request.turn)
    return pb.GetRecordResponse(record=str(record))


def _cut(record: Record, turn: int) -> None:
    """Keeps that many moves, and the deal that follows the last of them."""
    moves = 0
    for index, entry in enumerate(record.entries):
        if moves == turn and isinstance(entry, Move | Forfeit):
            del record.entries[index:]
            return
        moves += isinstance(entry, Move)
