"""A remote entrant's seat: where the referee's thread and the entrant's streams meet."""

import asyncio
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from azul.match import Answer, Match, Refused, SeatFailure
from azul.players.processes.countdown import Countdown
from azul.players.seats.seat import Seat, Seating
from azul.rules import Game
from azul.service.errors import ApiError
from azul.v1 import play_pb2
from azul.wire.conversation import over_message, start_of
from azul.wire.moves import given_move
from azul.wire.views import turn_bytes

_REMEMBERED = 16  # matches whose end an entrant can still hear after a broken stream
_MOST_CALLS = 16
_UNTIMED = 86_400.0


class RemoteEntrant:
    """It plays one game at a time: the thread that referees that game holds `playing`."""

    def __init__(self, name: str, loop: asyncio.AbstractEventLoop) -> None:
        self.name = name
        self.playing = threading.Lock()
        self.arrived = threading.Event()
        self.left = threading.Event()
        self.seats: dict[str, RemoteSeat] = {}
        self.current: RemoteSeat | None = None
        self._calls = 0
        self._listeners: list[Callable[[], None]] = []  # one for each of its `Play` streams
        self._loop = loop
        self._news = asyncio.Event()

    @contextmanager
    def calling(self) -> Iterator[None]:
        if self._calls >= _MOST_CALLS:
            raise ApiError("TOO_MANY_STREAMS", f"an entrant may have {_MOST_CALLS} calls open")
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1

    @contextmanager
    def listening(self, on_news: Callable[[], None]) -> Iterator[None]:
        self._listeners.append(on_news)
        try:
            yield
        finally:
            self._listeners.remove(on_news)

    def announce(self) -> None:
        """Wakes this entrant's calls, from any thread."""
        self._loop.call_soon_threadsafe(self._wake)

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._news.wait()

    def _wake(self) -> None:
        for on_news in self._listeners:
            on_news()
        self._news.set()
        self._news = asyncio.Event()


@dataclass(eq=False)
class AskedTurn:
    """`used` is the time on its clock when the referee last looked."""

    game: Game
    number: int
    seconds: float | None
    used: float = 0.0
    answer: Answer | None = None

    def message(self, match_id: str) -> bytes:
        left = None if self.seconds is None else max(0.0, self.seconds - self.used)
        return turn_bytes(self.game, self.number, left, match_id)


class RemoteSeat(Seat):
    """A broken stream forfeits nothing by itself, but the clock runs on while it is down."""

    def __init__(self, entrant: RemoteEntrant, match: Match) -> None:
        self.match_id = secrets.token_hex(8)
        self.attached = threading.Event()
        self.opening = play_pb2.PlayResponse()
        self.turn: AskedTurn | None = None
        self.closing: play_pb2.PlayResponse | None = None
        self._entrant = entrant
        self._match = match
        self._answered = threading.Event()
        self._seat = 0
        self._missed: int | None = None  # the turn in which its time ran out
        self._abandoned = False

    def start(self, seating: Seating, seconds: float) -> None:
        entrant, self._seat = self._entrant, seating.seat
        self.opening = start_of(*seating, self.match_id)
        entrant.seats[self.match_id] = entrant.current = self
        if len(entrant.seats) > _REMEMBERED:
            del entrant.seats[next(iter(entrant.seats))]
        entrant.announce()
        if not any(map(self.attached.wait, Countdown(seconds).waits())):
            raise SeatFailure("crashed", f"it did not attach within {seconds:.3g} s")

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Answer, float]:
        self._answered.clear()
        turn = self.turn = AskedTurn(game.public_copy(), number, seconds)
        self._entrant.announce()
        limit = _UNTIMED if seconds is None else seconds
        countdown = Countdown(limit)
        for wait in countdown.waits():
            if self._abandoned or self._answered.wait(wait):
                break
            turn.used = countdown.used()
        self.turn = None
        if turn.answer is None:
            self._missed = number
            raise SeatFailure("timeout", f"no legal move within {limit:.3g} s")
        return turn.answer, min(countdown.used(), limit)

    def close(self) -> None:
        """Tells the entrant the result. A game that came to none is called off."""
        if not self._abandoned:
            if self._match.result is None:
                self._match.call_off("aborted", "the game failed through no bot's fault")
            self.closing = over_message(self._match)
        self._entrant.current = None
        self._entrant.announce()

    def abandon(self) -> None:
        """Frees the referee's thread, since the run is stopping and will not count this game."""
        self._abandoned = True
        self.attached.set()
        self._answered.set()

    def take(self, answer: play_pb2.Answer) -> None:
        """Passes an answer on to the referee, or raises `Refused` or `IllegalMove`."""
        turn, move = self.turn, given_move(answer)
        if turn is not None and answer.turn == turn.number:
            if turn.answer is not None:  # the referee's thread has yet to play it
                raise Refused("WRONG_TURN", f"turn {answer.turn} is answered already")
            turn.game.copy().play(move)
            value = answer.value if answer.HasField("value") else None
            turn.answer = Answer(move, value, answer.note)
            self._answered.set()
        elif answer.turn == self._missed:
            message = f"the move for turn {answer.turn} came after its deadline"
            raise Refused("TIME_EXPIRED", message)
        else:
            self._match.refuse_turn(self._seat, answer.turn)
