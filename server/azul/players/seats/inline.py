"""A seat for a trusted plugin in the referee's own process, where a move costs no round trip."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from time import perf_counter
from typing import Final, final

from azul.match import Answer, Forfeited, Result, unready
from azul.players.plugins.bot import Bot, Unavailable
from azul.players.plugins.python_bot import SeatedBot
from azul.players.processes.child import TAIL_BYTES
from azul.players.processes.countdown import STALL
from azul.players.seats.errors import bot_traceback, failure_of
from azul.players.seats.seat import Seating
from azul.players.seats.watch import Watch
from azul.rules import Game, Move

_FINISH_SECONDS: Final = 5.0
_NO_LIMIT: Final = 1e8  # finite, so that each call has a deadline of its own
_STALL: Final[float] = STALL


@final
class InlineSeat:
    """Nothing in this process can stop a plugin, so another one must keep the `watch`."""

    def __init__(self, make: Callable[[], Bot], watch: Watch) -> None:
        self._make = make
        self._watch = watch
        self._deadlines = watch.deadlines
        self._stderr = ""
        self._counts: Mapping[str, int] = {}

    def start(self, seating: Seating, seconds: float) -> None:
        seat = self._seat = seating.seat
        started = perf_counter()
        deadline = self._deadlines[seat] = started + seconds
        try:
            self._bot = SeatedBot(
                self._make, seat, seating.players, seating.rules, seating.rng_seed
            )
            self._counts = self._bot.counts
            used = self._used(started, deadline)
        except BaseException as error:
            raise self._failure(error) from None
        finally:
            self._deadlines[seat] = 0.0
        if used > seconds:
            raise unready(seconds)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        started = perf_counter()
        deadline = started + (_NO_LIMIT if seconds is None else seconds)
        self._deadlines[self._seat] = deadline
        try:
            return self._bot.choose(game, number, seconds), self._used(started, deadline)
        except BaseException as error:
            raise self._failure(error) from None
        finally:
            self._deadlines[self._seat] = 0.0

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        self._deadlines[self._seat] = perf_counter() + _FINISH_SECONDS
        with suppress(BaseException):
            self._bot.finish(result)
        self._deadlines[self._seat] = 0.0

    def dismiss(self) -> str:
        return self._stderr

    def close(self) -> None:
        pass

    def take_stderr(self) -> str:
        return self._stderr

    def counts(self) -> Mapping[str, int]:
        return self._counts

    def _used(self, started: float, deadline: float) -> float:
        seconds = perf_counter() - started
        return seconds if seconds < _STALL else max(0.0, seconds - self._watch.lost(deadline))

    def _failure(self, error: BaseException) -> Exception:
        if isinstance(error, Unavailable):
            return error
        self._stderr = bot_traceback(error)[-TAIL_BYTES:]
        return failure_of(error)
