"""Play time: the time that players are charged for. It stands still while nobody can hear them.

It is kept in the database, so a turn that began before a restart, or on another server, still has
the time that it had left. docs/apps/operating.md describes it for operators.
"""

import asyncio
import math
import time
from collections.abc import Mapping
from time import monotonic

_BEAT = 0.01
_LATE = 0.025  # a loop that has not come round for this long is not hearing moves either
_AHEAD = 1.0  # how far play time may run past what every server has confirmed
_SHORT_HOLD = 2.0
_LONGEST_RETURN = 12  # seats that keep coming back can stretch a long hold to this many times

SeatKey = tuple[int, int]  # a match's key, and the number of the event that seated the player


class FairClock:
    """Reads play time. It leaves out stalls of this event loop, outages, and a hold after each.

    A timer shows that the loop is responsive. It runs only while somebody has called `want`, so
    that a server with no deadline to keep can sleep.
    """

    def __init__(self, resume_seconds: float) -> None:
        self.long_hold = resume_seconds  # after an outage of everything
        self.short_hold = min(resume_seconds, _SHORT_HOLD)  # after one of a part
        self.stalled = 0.0  # the seconds of this server's own delays that were not counted
        self.forgiven = time.time()  # Unix time less play time, once any hold is over
        self.confirmed = math.inf  # up to this play time, no other server has a move waiting
        self.is_wanted = asyncio.Event()
        # Play time was `_play` at the monotonic time `_since`, and stands still until then.
        self._play = 0.0
        self._since = self._read_at = self._beat_at = monotonic()
        self._skew: float | None = None
        self._wanted = 0
        self._beating = False
        self._hold_began = 0.0  # in Unix time
        self._returned: set[SeatKey] = set()
        self._absences: Mapping[SeatKey, tuple[float, float]] = {}
        self._unshared_stall = self._unshared_hold = 0.0

    def now(self) -> float:
        real = monotonic()
        if self._beating and real - self._beat_at > _LATE:
            self._leave_out(real - max(self._read_at, self._since))
        self._read_at = real
        return min(self._play + max(0.0, real - self._since), self.confirmed + _AHEAD)

    def unix_nanoseconds(self) -> int:
        """The time of day: the database's if several servers share one, so that they agree."""
        return time.time_ns() if self._skew is None else int((monotonic() + self._skew) * 1e9)

    def held_for(self) -> float:
        """The seconds for which play time will still stand."""
        return max(0.0, self._since - monotonic())

    def want(self, change: int) -> None:
        """Counts a deadline in, or out."""
        self._wanted += change
        if self._wanted and not self._beating:
            self._beat()

    def resume(self, play: float) -> None:
        """Goes on from a play time that was stored."""
        self._play, self._since = play, monotonic()
        self.forgiven = time.time() - play

    def hold(self, seconds: float) -> None:
        """Stops play time for at least this long, so that players can come back."""
        self.now()
        real = self._read_at
        if real > self._since:
            self._play, self._since = self._play + real - self._since, real
            self._begin_hold()
        longer = max(0.0, real + seconds - self._since)
        self._since += longer
        self.forgiven += longer
        self._unshared_hold = max(self._unshared_hold, seconds)

    def forgive_failure(self, seconds: float) -> None:
        """A move could not be stored, and its player waited that long to hear so."""
        self._leave_out(min(seconds, monotonic() - self._since))
        self.hold(self.short_hold)

    def seat_returned(self, seat: SeatKey, created: float) -> None:
        """Keeps a hold on while seats of older matches are still arriving. Each counts once."""
        in_time = (
            self.unix_nanoseconds() / 1e9 < self._hold_began + _LONGEST_RETURN * self.long_hold
        )
        if in_time and created < self._hold_began and seat not in self._returned:
            self._returned.add(seat)
            self.hold(self.short_hold)

    def excused(self, seat: SeatKey, since: float, until: float) -> float:
        """How much of that play time the seat's own server was frozen or cut off."""
        absence = self._absences.get(seat)
        return max(0.0, min(until, absence[1]) - max(since, absence[0])) if absence else 0.0

    def excuse(self, absences: Mapping[SeatKey, tuple[float, float]]) -> None:
        self._absences = absences

    def share(self) -> tuple[float, float]:
        """The stall and the hold that other servers have not been told of yet."""
        self.now()
        unshared = self._unshared_stall, self._unshared_hold
        self._unshared_stall = self._unshared_hold = 0.0
        return unshared

    def agree(self, forgiven: float, held_until: float, confirmed: float, skew: float) -> None:
        """Takes the time that the servers share. `skew` is Unix time less monotonic time."""
        self.now()
        since = held_until - skew
        if since > self._read_at > self._since:
            self._begin_hold()
        self._play, self._since = held_until - forgiven, since
        self.forgiven, self.confirmed, self._skew = forgiven, confirmed, skew
        self._play -= self._unshared_stall  # it happened while the heartbeat was under way

    def _leave_out(self, seconds: float) -> None:
        if seconds > 0:
            self._since += seconds
            self.forgiven += seconds
            self.stalled += seconds
            self._unshared_stall += seconds

    def _begin_hold(self) -> None:
        self._hold_began = self.unix_nanoseconds() / 1e9
        self._returned.clear()

    def _beat(self) -> None:
        self.now()
        self._beat_at = self._read_at
        self._beating = self._wanted > 0
        if self._beating:
            self.is_wanted.set()
            asyncio.get_running_loop().call_later(_BEAT, self._beat)
        else:
            self.is_wanted.clear()


class Stopwatch:
    """Times one turn after another, in play time. A test can stop it, and add time by hand."""

    __slots__ = ("added", "began", "opened", "skipped", "stopped")

    def __init__(self) -> None:
        self.opened = -1  # `Match.opened` of the turn that is handed out, if any
        self.began = 0.0  # after an outage it may lie ahead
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

    def elapsed(self, now: float) -> float:
        if self.opened < 0:
            return 0.0
        return self.added if self.stopped or now < self.began else self.added + now - self.began

    def stop(self, now: float) -> None:
        self.added = self.elapsed(now)
        self.stopped = True
