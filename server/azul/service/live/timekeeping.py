"""Time as players are charged for it: it stands still while the server does."""

import asyncio
from time import monotonic

_BEAT = 0.01
_LATE = 0.025  # a loop that has not come round for this long is not hearing moves either


class FairClock:
    """Seconds during which the event loop was responsive.

    A heartbeat shows that it is. It beats only while `wanted` is above 0, so that a server with no
    deadline to keep can sleep.
    """

    def __init__(self) -> None:
        self.stalled = 0.0  # the seconds that were not counted
        self._time = 0.0
        self._read_at = self._beat_at = monotonic()
        self._wanted = 0
        self._beating = False

    def now(self) -> float:
        real = monotonic()
        if self._beating and real - self._beat_at > _LATE:
            self.stalled += real - self._read_at
        else:
            self._time += real - self._read_at
        self._read_at = real
        return self._time

    def want(self, change: int) -> None:
        """Counts a deadline in, or out."""
        self._wanted += change
        if self._wanted and not self._beating:
            self._beat()

    def _beat(self) -> None:
        self.now()
        self._beat_at = self._read_at
        self._beating = self._wanted > 0
        if self._beating:
            asyncio.get_running_loop().call_later(_BEAT, self._beat)


class Stopwatch:
    """Times one turn after another. A test can stop it, and add time by hand."""

    __slots__ = ("added", "began", "opened", "skipped", "stopped")

    def __init__(self) -> None:
        self.opened = -1  # `Match.opened` of the turn that is handed out, if any
        self.began = 0.0  # it may lie ahead
        self.added = 0.0
        self.skipped = 0.0  # all the time that a test has added, which the times of events show
        self.stopped = False

    def start(self, opened: int, at: float) -> None:
        self.opened, self.began, self.added = opened, at, 0.0

    def reset(self) -> None:
        self.opened = -1

    def skip(self, seconds: float) -> None:
        self.skipped += seconds
        self.added += seconds

    def elapsed(self, opened: int, now: float) -> float:
        if opened != self.opened:
            return 0.0
        return self.added if self.stopped or now < self.began else self.added + now - self.began

    def stop(self, now: float) -> None:
        self.added = self.elapsed(self.opened, now)
        self.stopped = True
