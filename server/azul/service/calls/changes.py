"""The calls that change a match: join, move, resign, abort and delete."""

import asyncio

from azul.match import Forfeited, Joined, Match, Moved, Refused
from azul.rules import Move
from azul.service import request_text as fields
from azul.service.access import keys as access
from azul.service.access.keys import Caller
from azul.service.errors import ApiError, invalid
from azul.service.live.draft import Draft
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import match_service_pb2 as pb
from azul.wire.moves import move_from_proto


async def join_match(
    lobby: Lobby, request: pb.JoinMatchRequest, caller: Caller
) -> pb.JoinMatchResponse:
    live = await lobby.find(request.match_id, caller)
    name = fields.name(request.name, "name")
    token = access.token_for(request.token, request.request_id, "token")
    token_hash, asked = access.hash_of(token), access.request_hash(token, request.request_id)
    seat = request.seat if request.HasField("seat") else None
    if live.row.private:
        invited = live.invited_seat(request.invitation)
        if invited is None or seat not in (None, invited):
            message = "the match is private: joining takes the invitation for that seat"
            raise ApiError("INVITATION_REQUIRED", message)
        seat = invited

    def join(draft: Draft) -> int:
        if token_hash in draft.tokens:
            first = draft.match.log[draft.tokens[token_hash] - 1]
            assert isinstance(first, Joined)
            repeated = asked in draft.requests
            if repeated and first.name == name and seat in (None, first.seat):
                return first.seat
            if repeated and request.request_id:
                raise ApiError("REQUEST_ID_REUSED", "this request id was used for another join")
            raise invalid("this `token` holds a seat already: make a new one for each seat")
        number = len(draft.match.log) + 1
        taken = draft.match.join(name, seat)
        draft.note(number, asked, token_hash)
        return taken

    return pb.JoinMatchResponse(seat=await lobby.change(live, join), token=token)


async def submit_move(
    lobby: Lobby, request: pb.SubmitMoveRequest, caller: Caller
) -> pb.SubmitMoveResponse:
    live = await lobby.find(request.match_id, caller)
    seat = live.seat_of(request.token)
    # The prefix lets a join and a move have the same id.
    asked = None
    if request.request_id:
        asked = b"m" + access.request_hash(request.token, request.request_id)
    move = move_from_proto(request.move)
    number = await make_move(lobby, live, seat, request.turn, move, asked)
    response = pb.SubmitMoveResponse()
    response.event.ParseFromString((await live.events(number - 1, 1))[0])
    return response


def make_move(
    lobby: Lobby, live: LiveMatch, seat: int, turn: int, move: Move, asked: bytes | None = None
) -> "asyncio.Future[int]":
    """Stamps a move that has just arrived, and queues it. The result is its event's number."""
    seconds = live.stopwatch.elapsed(turn, lobby.clock.now())

    def play(draft: Draft) -> int:
        match = draft.match
        if asked is not None and asked in draft.requests:
            return _first_answer(match, draft.requests[asked], turn, move)
        number = len(match.log) + 1
        try:
            in_time = match.submit(seat, move, turn, seconds)
        except Refused:
            if not _timed_out(match, seat, turn):
                raise
            in_time = False
        if not in_time:
            raise ApiError("TIME_EXPIRED", f"the move for turn {turn} came after its deadline")
        if asked is not None:
            draft.note(number, asked)
        return number

    return lobby.change(live, play)


def _first_answer(match: Match, number: int, turn: int, move: Move) -> int:
    *earlier, first = (entry for entry in match.log[:number] if isinstance(entry, Moved))
    if len(earlier) != turn or first.move != move:
        raise ApiError("REQUEST_ID_REUSED", "this request id was used for another move")
    return number


def _timed_out(match: Match, seat: int, turn: int) -> bool:
    """Whether the seat's clock ended this turn."""
    moves = 0
    for entry in match.log:
        if isinstance(entry, Forfeited) and entry.seat == seat:
            return moves == turn and entry.reason == "timeout"
        if isinstance(entry, Moved):
            if moves == turn:
                return entry.seat == seat and entry.chooser == "referee"
            moves += 1
    return False


async def resign(lobby: Lobby, request: pb.ResignRequest, caller: Caller) -> pb.ResignResponse:
    live = await lobby.find(request.match_id, caller)
    seat = live.seat_of(request.token)

    def give_up(draft: Draft) -> None:
        earlier = draft.match.forfeits.get(seat)
        if earlier is None or earlier.reason != "resigned":
            draft.match.forfeit(Forfeited(seat, "resigned"))

    await lobby.change(live, give_up)
    return pb.ResignResponse()


async def abort_match(
    lobby: Lobby, request: pb.AbortMatchRequest, caller: Caller
) -> pb.AbortMatchResponse:
    live = await lobby.find(request.match_id, caller)
    who = _authority(lobby, live, request.creator_token, caller)

    def abort(draft: Draft) -> None:
        result = draft.match.result
        if result is None or result.ending != "aborted":
            draft.match.call_off("aborted", f"{who} called the match off")

    await lobby.change(live, abort)
    return pb.AbortMatchResponse()


async def delete_match(
    lobby: Lobby, request: pb.DeleteMatchRequest, caller: Caller
) -> pb.DeleteMatchResponse:
    live = await lobby.find(request.match_id, caller)
    _authority(lobby, live, request.creator_token, caller)
    await lobby.delete(live)
    return pb.DeleteMatchResponse()


def _authority(lobby: Lobby, live: LiveMatch, creator_token: str, caller: Caller) -> str:
    if access.hash_of(creator_token) == live.row.creator:
        return "its creator"
    if lobby.keys.is_admin(caller):
        return "an admin"
    raise ApiError("WRONG_TOKEN", "this takes the creator's token or the admin key")
