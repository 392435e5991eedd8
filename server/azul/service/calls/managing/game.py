"""What a match's manager can do to its game: undo, pause, add time, end it and delete it."""

import asyncio

from azul.match import managing
from azul.service import request_text as fields
from azul.service.access.keys import Caller, hash_of, watch_token
from azul.service.calls.authority import managed
from azul.service.calls.once import Once
from azul.service.errors import ApiError, invalid, not_found
from azul.service.live.draft import Draft
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.store import MatchDamaged
from azul.v1 import manage_pb2 as pb
from azul.v1 import match_service_pb2 as service_pb
from azul.wire.results import result_to_proto

_LONGEST_LAG = 1000


async def take_back(
    lobby: Lobby, request: pb.TakeBackRequest, caller: Caller
) -> pb.TakeBackResponse:
    live = await managed(lobby, request.match_id, request.creator_token, caller)
    turn = request.turn if request.HasField("turn") else None

    def undo(draft: Draft) -> None:
        match = draft.match
        match.require_running()
        if turn not in (None, match.turn):
            raise ApiError("WRONG_TURN", f"it is turn {match.turn}, not turn {turn}")
        managing.take_back(match, request.moves)

    number = await lobby.change(live, Once(undo, request.request_id, "undo", request.moves, turn))
    return pb.TakeBackResponse(event=await live.event(number))


async def pause_match(
    lobby: Lobby, request: pb.PauseMatchRequest, caller: Caller
) -> pb.PauseMatchResponse:
    live = await managed(lobby, request.match_id, request.creator_token, caller)
    opened, seconds = live.match.opened, live.seconds_used(lobby.clock.now())

    def pause(draft: Draft) -> None:
        managing.pause(draft.match, seconds if draft.match.opened == opened else 0.0)

    await lobby.change(live, Once(pause, request.request_id, "pause"))
    return pb.PauseMatchResponse()


async def resume_match(
    lobby: Lobby, request: pb.ResumeMatchRequest, caller: Caller
) -> pb.ResumeMatchResponse:
    live = await managed(lobby, request.match_id, request.creator_token, caller)

    def resume(draft: Draft) -> None:
        managing.resume(draft.match)

    await lobby.change(live, Once(resume, request.request_id, "resume"))
    return pb.ResumeMatchResponse()


async def add_time(lobby: Lobby, request: pb.AddTimeRequest, caller: Caller) -> pb.AddTimeResponse:
    live = await managed(lobby, request.match_id, request.creator_token, caller)
    seat, seconds = request.seat, request.seconds

    def add(draft: Draft) -> None:
        managing.add_time(draft.match, seat, seconds)

    number = await lobby.change(live, Once(add, request.request_id, "add time", seat, seconds))
    return pb.AddTimeResponse(event=await live.event(number))


async def end_match(
    lobby: Lobby, request: pb.EndMatchRequest, caller: Caller
) -> pb.EndMatchResponse:
    live = await managed(lobby, request.match_id, request.creator_token, caller)
    winners = sorted(set(request.winners))
    if not winners:
        raise invalid("`winners` is empty: to end a match with no winner, call `AbortMatch`")
    why = fields.reason(request.reason) or f"{_who(live, request.creator_token)} decided the match"

    def end(draft: Draft) -> None:
        result = draft.match.result
        if result is None or (result.ending, result.winners) != ("decided", winners):
            draft.match.decide("decided", winners, why)

    await lobby.change(live, end)
    return pb.EndMatchResponse(result=result_to_proto(live.match))


async def abort_match(
    lobby: Lobby, request: service_pb.AbortMatchRequest, caller: Caller
) -> service_pb.AbortMatchResponse:
    live = await managed(lobby, request.match_id, request.creator_token, caller)
    who = _who(live, request.creator_token)
    why = fields.reason(request.reason) or f"{who} called the match off"

    def abort(draft: Draft) -> None:
        result = draft.match.result
        if result is None or result.ending != "aborted":
            draft.match.call_off("aborted", why)

    await lobby.change(live, abort)
    return service_pb.AbortMatchResponse()


def _who(live: LiveMatch, creator_token: str) -> str:
    return "its creator" if hash_of(creator_token) == live.row.creator else "an admin"


async def delete_match(
    lobby: Lobby, request: service_pb.DeleteMatchRequest, caller: Caller
) -> service_pb.DeleteMatchResponse:
    try:
        live = await managed(lobby, request.match_id, request.creator_token, caller)
        await lobby.delete(live)
    except MatchDamaged:
        if not lobby.keys.is_admin(caller):
            raise
        await asyncio.shield(_delete_damaged(lobby, request.match_id))  # as `delete` does
    return service_pb.DeleteMatchResponse()


async def _delete_damaged(lobby: Lobby, match_id: str) -> None:
    stored = await lobby.store.load(match_id)
    if stored is None:
        raise not_found()
    # Its log can't tell whether it was unfinished, and so held a place. The count can.
    unfinished = await lobby.store.count_unfinished()
    await lobby.delete_rows(stored.key, match_id)
    if await lobby.store.count_unfinished() < unfinished:
        lobby.quotas.matches.ended(stored.key)


async def create_watch_token(
    lobby: Lobby, request: pb.CreateWatchTokenRequest, caller: Caller
) -> pb.CreateWatchTokenResponse:
    row = (await managed(lobby, request.match_id, request.creator_token, caller)).row
    if not 0 <= request.lag_moves <= _LONGEST_LAG:
        raise invalid(f"`lag_moves` must be from 0 to {_LONGEST_LAG}")
    return pb.CreateWatchTokenResponse(token=watch_token(row.creator, row.id, request.lag_moves))
