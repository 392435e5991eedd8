"""Counts a bot's time, and leaves out the time that the machine lost.

Whoever waits for a bot wakes every `LOOK` seconds. If it wakes much later than that, then the
machine was paused, swapping or overloaded, and the delay is not counted.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import perf_counter

LOOK = 0.02
STALL = 0.07  # the longest gap between two looks that is still ordinary


def lost_in(gap: float) -> float:
    """How much of the gap between two looks was lost."""
    return gap - LOOK if gap > STALL else 0.0


class Countdown:
    """Runs from the moment that it is made.

    With `shared_core`, the bot runs on our own core. It could then delay us on purpose by keeping
    that core busy, so the time that we spend queuing for the core does count.
    """

    def __init__(self, seconds: float = math.inf, *, shared_core: bool = False) -> None:
        self._seconds = seconds
        self._shared_core = shared_core
        self._queued = _seconds_queued() if shared_core else 0.0
        self._used = 0.0
        self._looked = perf_counter()

    def used(self) -> float:
        now = perf_counter()
        gap, self._looked = now - self._looked, now
        lost = lost_in(gap)
        if lost and self._shared_core:
            before, self._queued = self._queued, _seconds_queued()
            lost = max(0.0, lost - (self._queued - before))
        self._used += gap - lost
        return self._used

    def is_up(self) -> bool:
        return self.used() >= self._seconds

    def waits(self) -> Iterator[float]:
        """How long to wait, again and again. When time is up it gives 0, for one last look."""
        while (left := self._seconds - self.used()) > 0:
            yield min(left, LOOK)
        yield 0.0


def _seconds_queued() -> float:
    """How long this thread has been ready to run but without a core, by Linux's own count."""
    with suppress(OSError):
        return int(Path("/proc/thread-self/schedstat").read_bytes().split()[1]) / 1e9
    return 0.0
