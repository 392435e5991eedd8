"""A seat for a trusted plugin in the referee's own process, where a move costs no round trip."""

import math
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import final

from azul.match import Match, SeatFailure, unready
from azul.players.plugins.bot import Bot
from azul.players.plugins.python_bot import SeatedBot
from azul.players.processes.keeper import TAIL_BYTES
from azul.players.seats.stdio import bot_traceback
from azul.rules import Game, MalformedMove, Move, bot_seed

_FINISH_SECONDS = 5.0


@final
class InlineSeat:
    """Nothing in this process can stop a plugin, so another one must watch `deadlines[seat]`.

    It holds the deadline while the plugin's code runs, and otherwise 0.
    """

    def __init__(self, make: Callable[[], Bot], deadlines: "memoryview[float]") -> None:
        self._make = make
        self._deadlines = deadlines
        self._stderr = ""

    def start(self, match: Match, seat: int, seconds: float) -> None:
        self._seat = seat
        seed = bot_seed(match.settings.secret, seat)
        deadline = self._deadlines[seat] = monotonic() + seconds
        try:
            self._bot = SeatedBot(self._make, seat, match.names, match.game.rules, seed)
        except BaseException as error:
            raise self._crash(error) from None
        finally:
            self._deadlines[seat] = 0.0
        if monotonic() > deadline:
            raise unready(seconds)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move, float]:
        started = monotonic()
        self._deadlines[self._seat] = math.inf if seconds is None else started + seconds
        try:
            return self._bot.choose(game, number, seconds), monotonic() - started
        except MalformedMove as error:
            self._stderr = bot_traceback(error)[-TAIL_BYTES:]
            raise SeatFailure("bad_reply", str(error)) from None
        except BaseException as error:
            raise self._crash(error) from None
        finally:
            self._deadlines[self._seat] = 0.0

    def finish(self, match: Match) -> None:
        assert match.result is not None
        self._deadlines[self._seat] = monotonic() + _FINISH_SECONDS
        with suppress(BaseException):
            self._bot.finish(match.result)
        self._deadlines[self._seat] = 0.0

    def dismiss(self) -> str:
        return self._stderr

    def _crash(self, error: BaseException) -> SeatFailure:
        self._stderr = bot_traceback(error)[-TAIL_BYTES:]
        return SeatFailure("crashed", f"it raised {type(error).__name__}")
