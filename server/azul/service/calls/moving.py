"""A move, from a player to the referee. `SubmitMove` and `Play` both bring it here."""

import asyncio
from functools import partial

from azul.match import Forfeited, Match, Moved, Refused, TakenBack
from azul.rules import Move
from azul.service.access.keys import Caller, request_hash
from azul.service.calls.authority import require_understood, seat_in
from azul.service.calls.cursor import Cursor
from azul.service.calls.view import View, finished, seconds_to_wait
from azul.service.errors import ApiError, wrong_token
from azul.service.live.draft import Draft
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1.match_service_pb2 import SubmitMoveRequest, SubmitMoveResponse
from azul.wire.moves import given_move
from azul.wire.writers import BinaryWriter


async def submit_move(lobby: Lobby, request: SubmitMoveRequest, caller: Caller) -> bytes:
    """Finds the seat, has the move refereed and stored, and waits for the seat's next turn."""
    if not request.HasField("wait_seconds"):
        view, number = await _submit(lobby, request, caller)
        return await _response(view, number, request.with_text, with_match=False)
    seconds = seconds_to_wait(request.wait_seconds)
    with lobby.quotas.streams.holding(caller.peer):  # first, since a refusal must change nothing
        view, number = await _submit(lobby, request, caller)
        try:
            await view.wait_for_turn(seconds)
        except ApiError as error:
            if error.reason not in ("WRONG_TOKEN", "MATCH_NOT_FOUND"):
                raise
    still_seated = not view.live.deleted and view.holds_seat
    return await _response(
        view, number, request.with_text, with_match=still_seated, in_json=caller.in_json
    )


async def _submit(lobby: Lobby, request: SubmitMoveRequest, caller: Caller) -> tuple[View, int]:
    token, request_id = request.token, request.request_id
    with lobby.turns.arriving() as came:
        live, seat = await seat_in(lobby, request.match_id, token, caller)
        if not request.notation:
            require_understood(live.match.game.rules, caller)
        if request.with_text:
            lobby.charge_replay(live, caller)
        # The prefix lets a join and a move have the same id.
        asked = b"m" + request_hash(token, request_id) if request_id else None
        number = await make_move(lobby, live, seat, request.turn, given_move(request), asked, came)
    return View(lobby, live, token, seat, lobby.keys.is_admin(caller)), number


async def _response(
    view: View, number: int, with_text: bool, *, with_match: bool, in_json: bool = False
) -> bytes:
    out, count = BinaryWriter(), 1
    if with_match:
        described, match = await view.describe(in_json)
        out.serialized(SubmitMoveResponse.MATCH_FIELD_NUMBER, described)
        count += len(match.log) - number
    events = await view.events(number - 1, count)
    if with_text:
        events = list(map(Cursor(view, number - 1, with_text=True).event, events))
    moved, *since = events
    out.serialized(SubmitMoveResponse.EVENT_FIELD_NUMBER, moved)
    for event in since:
        out.serialized(SubmitMoveResponse.EVENTS_FIELD_NUMBER, event)
    return finished(out.finish(), match, in_json) if with_match else out.finish()


def make_move(
    lobby: Lobby,
    live: LiveMatch,
    seat: int,
    turn: int,
    move: Move,
    asked: bytes | None = None,
    came: float | None = None,
) -> "asyncio.Future[int]":
    """Stops the player's watch, and queues the move. The result is its event's number.

    The committer has `_play` referee it on a draft, and stores that. Then the `LiveMatch` shows it
    to its watchers, and `Lobby.changed` hands out the next turn.
    """
    play = partial(_play, seat, live.match.seated_at[seat], turn, move, asked)
    return lobby.turns.timed_change(live, play, came)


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
