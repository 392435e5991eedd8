"""The calls that change a match: join, move, resign, abort and delete."""

import asyncio
from functools import partial

from azul.match import Forfeited, Joined, Match, Moved, Reassigned, Refused, TakenBack
from azul.match.log import ANONYMOUS
from azul.rules import Move
from azul.service import request_text as fields
from azul.service.access import keys as access
from azul.service.access.keys import Caller
from azul.service.calls.managing.authority import event_of, manager_of
from azul.service.errors import ApiError, invalid, wrong_token
from azul.service.live.draft import Draft
from azul.service.live.header import with_player_id
from azul.service.live.invitations import invited_seat
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.store import MatchDamaged, MatchRow
from azul.v1 import match_service_pb2 as pb
from azul.wire.moves import given_move


async def join_match(
    lobby: Lobby, request: pb.JoinMatchRequest, caller: Caller
) -> pb.JoinMatchResponse:
    live = await lobby.find(request.match_id, caller)
    name = fields.name(request.name, "name")
    token = access.token_for(request.token, request.request_id, "token")
    token_hash, asked = access.hash_of(token), access.request_hash(token, request.request_id)
    seat = request.seat if request.HasField("seat") else None
    invitation = request.invitation or request.token  # in a rematch they are the same
    player_id = fields.player_id(request.player_id, "player_id")
    if player_id:
        manager_of(lobby, live, request.creator_token, caller)

    def join(draft: Draft) -> int:
        wanted = _invited(draft.row, invitation, seat) if draft.row.invitations else seat
        if token_hash in draft.tokens:
            first = draft.match.log[draft.tokens[token_hash] - 1]
            repeated = asked in draft.requests and isinstance(first, Joined)
            assert isinstance(first, Joined | Reassigned)
            if repeated and first.name in (name, ANONYMOUS) and wanted in (None, first.seat):
                return first.seat
            if repeated and request.request_id:
                raise ApiError("REQUEST_ID_REUSED", "this request id was used for another join")
            raise invalid("this `token` holds a seat already: make a new one for each seat")
        last = len(draft.match.log)
        taken = draft.match.join(name, wanted)
        draft.note(last + 1, asked, token_hash)
        if player_id:
            draft.replace_row(with_player_id(draft.row, taken, player_id, last))
        return taken

    return pb.JoinMatchResponse(seat=await lobby.change(live, join), token=token)


def _invited(row: MatchRow, invitation: str, seat: int | None) -> int:
    invited = invited_seat(row, access.hash_of(invitation))
    if invited is None or seat not in (None, invited):
        kind = "private" if row.private else "a rematch"
        message = f"the match is {kind}: joining takes the invitation for that seat"
        raise ApiError("INVITATION_REQUIRED", message)
    return invited


async def submit_move(
    lobby: Lobby, request: pb.SubmitMoveRequest, caller: Caller
) -> pb.SubmitMoveResponse:
    with lobby.arriving() as came:
        live = await lobby.find_as_seat(request.match_id, request.token, caller)
        seat = live.seat_of(request.token)
        lobby.seat_seen(live, seat)
        # The prefix lets a join and a move have the same id.
        asked = None
        if request.request_id:
            asked = b"m" + access.request_hash(request.token, request.request_id)
        number = await make_move(lobby, live, seat, request.turn, given_move(request), asked, came)
    return pb.SubmitMoveResponse(event=await event_of(live, number))


def make_move(
    lobby: Lobby,
    live: LiveMatch,
    seat: int,
    turn: int,
    move: Move,
    asked: bytes | None = None,
    came: float | None = None,
) -> "asyncio.Future[int]":
    """Queues a move, which by default has just come. The result is its event's number."""
    seated_at = live.match.seated_at[seat]
    return lobby.timed_change(live, partial(_play, seat, seated_at, turn, move, asked), came)


def _play(
    seat: int,
    seated_at: int,
    turn: int,
    move: Move,
    asked: bytes | None,
    draft: Draft,
    seconds: float,
) -> int:
    match = draft.match
    if match.seated_at[seat] != seated_at:
        raise wrong_token()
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


def _first_answer(match: Match, number: int, turn: int, move: Move) -> int:
    *earlier, first = [e for e in match.log[:number] if isinstance(e, Moved | TakenBack)]
    if len(earlier) != turn or not isinstance(first, Moved) or first.move != move:
        raise ApiError("REQUEST_ID_REUSED", "this request id was used for another move")
    return number


def _timed_out(match: Match, seat: int, turn: int) -> bool:
    """Whether the seat's clock ended this turn."""
    open_turn = 0
    for entry in match.log:
        if isinstance(entry, Forfeited) and entry.seat == seat:
            return open_turn == turn and entry.reason == "timeout"
        if isinstance(entry, Moved) and open_turn == turn:
            return entry.seat == seat and entry.chooser == "referee"
        open_turn += isinstance(entry, Moved | TakenBack)
    return False


async def resign(lobby: Lobby, request: pb.ResignRequest, caller: Caller) -> pb.ResignResponse:
    live = await lobby.find_as_seat(request.match_id, request.token, caller)

    def give_up(draft: Draft) -> None:
        seat = draft.seat_of(access.hash_of(request.token))
        if seat is None:
            raise wrong_token()
        earlier = draft.match.forfeits.get(seat)
        if earlier is None or earlier.reason != "resigned":
            draft.match.forfeit(Forfeited(seat, "resigned"))

    await lobby.change(live, give_up)
    return pb.ResignResponse()


async def abort_match(
    lobby: Lobby, request: pb.AbortMatchRequest, caller: Caller
) -> pb.AbortMatchResponse:
    live = await lobby.find(request.match_id, caller)
    who = manager_of(lobby, live, request.creator_token, caller)

    def abort(draft: Draft) -> None:
        result = draft.match.result
        if result is None or result.ending != "aborted":
            draft.match.call_off("aborted", f"{who} called the match off")

    await lobby.change(live, abort)
    return pb.AbortMatchResponse()


async def delete_match(
    lobby: Lobby, request: pb.DeleteMatchRequest, caller: Caller
) -> pb.DeleteMatchResponse:
    try:
        live = await lobby.find(request.match_id, caller)
    except MatchDamaged:
        if not lobby.keys.is_admin(caller):
            raise
        await lobby.delete_damaged(request.match_id)
    else:
        manager_of(lobby, live, request.creator_token, caller)
        await lobby.delete(live)
    return pb.DeleteMatchResponse()
