"""A remote entrant's seat: where the referee's thread and the entrant's streams meet."""

import asyncio
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from azul.match import Match
from azul.players.seats.seat import SeatFailure
from azul.rules import Game, IllegalMove, Move
from azul.v1 import play_pb2
from azul.wire.conversation import over_message, start_message, turn_message
from azul.wire.moves import move_from_proto

_REMEMBERED = 16  # matches whose end an entrant can still hear after a broken stream
_UNTIMED = 86_400.0


class Guest:
    """A remote entrant. It plays one game at a time, under `playing`."""

    def __init__(self, name: str, loop: asyncio.AbstractEventLoop) -> None:
        self.name = name
        self.playing = threading.Lock()
        self.arrived = threading.Event()
        self.left = threading.Event()
        self.seats: dict[str, RemoteSeat] = {}
        self.current: RemoteSeat | None = None
        self.calls = 0
        self._loop = loop
        self._news = asyncio.Event()

    def announce(self) -> None:
        """Wakes this entrant's calls, from any thread."""
        self._loop.call_soon_threadsafe(self._wake)

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._news.wait()

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()


@dataclass(eq=False)
class OpenTurn:
    game: Game
    number: int
    seconds: float | None
    began: float = field(default_factory=time.monotonic)
    answer: tuple[Move, float] | None = None

    def message(self) -> play_pb2.PlayResponse:
        used = time.monotonic() - self.began
        left = None if self.seconds is None else max(0.0, self.seconds - used)
        return turn_message(self.game, self.number, left)


class RemoteSeat:
    """A broken stream forfeits nothing by itself, but the clock runs on while it is down."""

    def __init__(self, guest: Guest) -> None:
        self.match_id = secrets.token_hex(8)
        self.attached = threading.Event()
        self.opening = play_pb2.PlayResponse()
        self.turn: OpenTurn | None = None
        self.closing: play_pb2.PlayResponse | None = None
        self._guest = guest
        self._match: Match | None = None
        self._answered = threading.Event()
        self._accepted = -1
        self._abandoned = False

    def start(self, match: Match, seat: int, seconds: float) -> None:
        guest, self._match = self._guest, match
        self.opening = start_message(match, seat, self.match_id)
        guest.seats[self.match_id] = guest.current = self
        if len(guest.seats) > _REMEMBERED:
            del guest.seats[next(iter(guest.seats))]
        guest.announce()
        if not self.attached.wait(seconds):
            raise SeatFailure("crashed", f"it did not attach within {seconds:.3g} s")

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move, float]:
        self._answered.clear()
        turn = self.turn = OpenTurn(game.public_copy(), number, seconds)
        self._guest.announce()
        if not self._abandoned:
            self._answered.wait(_UNTIMED if seconds is None else seconds)
        self.turn = None
        if turn.answer is None:
            raise SeatFailure("timeout", f"no legal move within {seconds or _UNTIMED:.3g} s")
        return turn.answer

    def finish(self, match: Match) -> None:
        """The entrant hears the result in `close`, as one that was dismissed does."""

    def dismiss(self) -> str:
        return ""

    def close(self) -> None:
        """Tells the entrant the result, if the game came to one."""
        if self._match is not None and self._match.result is not None and not self._abandoned:
            self.closing = over_message(self._match)
        self._guest.current = None
        self._guest.announce()

    def abandon(self) -> None:
        """Frees the referee's thread, since the run is stopping and will not count this game."""
        self._abandoned = True
        self.attached.set()
        self._answered.set()

    def take(self, answer: play_pb2.Answer) -> play_pb2.Refused | None:
        """Passes an answer on to the referee, or says why not."""
        now, turn = time.monotonic(), self.turn
        if answer.turn == self._accepted:
            return None  # a repeat
        if turn is None or answer.turn != turn.number:
            reason, message = "WRONG_TURN", f"turn {answer.turn} is not open to this seat"
            return play_pb2.Refused(turn=answer.turn, reason=reason, message=message)
        try:
            move = move_from_proto(answer.move)
            turn.game.copy().play(move)
        except IllegalMove as error:
            return play_pb2.Refused(turn=answer.turn, reason=error.reason, message=error.message)
        self._accepted, turn.answer = turn.number, (move, now - turn.began)
        self._answered.set()
        return None
