"""Counts the time that a process is given."""

import math
from collections.abc import Iterator
from time import monotonic

LOOK = 0.02


class Countdown:
    """Runs from the moment that it is made."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds = seconds
        self._began = monotonic()

    def used(self) -> float:
        return monotonic() - self._began

    def is_up(self) -> bool:
        return self.used() >= self._seconds

    def waits(self) -> Iterator[float]:
        """How long to wait, again and again. When time is up it gives 0, for one last look."""
        while (left := self._seconds - self.used()) > 0:
            yield min(left, LOOK)
        yield 0.0
