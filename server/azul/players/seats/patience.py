"""Waits for a bot that has said that it is unavailable."""

import time
from collections.abc import Callable

from azul.players.plugins.bot import Unavailable

PATIENCE_SECONDS = 600.0
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 60.0


class Patience:
    """Each turn may wait for `seconds` in all, and `on_wait` hears of it once."""

    def __init__(
        self,
        seconds: float = PATIENCE_SECONDS,
        on_wait: Callable[[str], None] | None = None,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self._seconds, self._on_wait, self._sleep = seconds, on_wait, sleep
        self._turn: int | None = None
        self._until = self._pause = 0.0

    def reset(self) -> None:
        """A new game begins."""
        self._turn = None

    def wait(self, name: str, turn: int, outage: Unavailable) -> None:
        """Returns when it is time to ask again, or gives up by raising `Unavailable`."""
        if first := turn != self._turn:
            self._turn, self._until, self._pause = turn, time.monotonic() + self._seconds, 0.0
        self._pause = min(max(2 * self._pause, _FIRST_PAUSE), _LONGEST_PAUSE)
        left, asked = self._until - time.monotonic(), outage.retry_seconds
        if left <= (asked or 0.0):
            raise Unavailable(f"{name} is unavailable: {outage}") from None
        if first and self._on_wait:
            self._on_wait(f"{name} is unavailable, so its games wait: {outage}")
        self._sleep(min(self._pause, left) if asked is None else asked)
