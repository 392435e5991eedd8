"""A seat for a trusted plugin in the referee's own process, where a move costs no round trip."""

from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import Final, final

from azul.match import Answer, Match, SeatFailure, unready
from azul.players.plugins.bot import Bot
from azul.players.plugins.python_bot import SeatedBot
from azul.players.processes.child import TAIL_BYTES
from azul.players.processes.countdown import STALL
from azul.players.seats.stdio import bot_traceback
from azul.players.seats.watch import Watch
from azul.rules import Game, MalformedMove, Move, bot_seed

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

    def start(self, match: Match, seat: int, seconds: float) -> None:
        self._seat = seat
        seed = bot_seed(match.settings.secret, seat)
        started = perf_counter()
        deadline = self._deadlines[seat] = started + seconds
        try:
            self._bot = SeatedBot(self._make, seat, match.names, match.game.rules, seed)
            used = self._used(started, deadline)
        except BaseException as error:
            raise self._crash(error) from None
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
        except MalformedMove as error:
            self._stderr = bot_traceback(error)[-TAIL_BYTES:]
            raise SeatFailure("bad_reply", str(error)) from None
        except BaseException as error:
            raise self._crash(error) from None
        finally:
            self._deadlines[self._seat] = 0.0

    def finish(self, match: Match) -> None:
        assert match.result is not None
        self._deadlines[self._seat] = perf_counter() + _FINISH_SECONDS
        with suppress(BaseException):
            self._bot.finish(match.result)
        self._deadlines[self._seat] = 0.0

    def dismiss(self) -> str:
        return self._stderr

    def _used(self, started: float, deadline: float) -> float:
        seconds = perf_counter() - started
        return seconds if seconds < _STALL else max(0.0, seconds - self._watch.lost(deadline))

    def _crash(self, error: BaseException) -> SeatFailure:
        self._stderr = bot_traceback(error)[-TAIL_BYTES:]
        return SeatFailure("crashed", f"it raised {type(error).__name__}")
