"""Play time: the time that players are charged for. It stands still while nobody can hear them.

It is a count of seconds that only a running server adds to, by its monotonic clock. It is kept in
the database, so a turn that began before a restart still has the time that it had left. Several
servers keep one play time as `upkeep/agreement.py` explains.
"""

import asyncio
import math
import time
from collections.abc import Mapping
from time import monotonic

_TICK = 0.01
_LONGEST_TICK = 0.025  # a loop that has not come round for this long is not hearing moves either
AHEAD = 1.0  # how far play time may run past what every server has confirmed
_SHORT_HOLD = 2.0
_LONGEST_RETURN = 12  # seats that keep coming back can stretch a long hold to this many times
_STEP = 0.05  # the time of day has been set if it moves by this much against the monotonic clock

SeatKey = tuple[int, int]  # a match's key, and the number of the event that seated the player


class FairClock:
    """Reads play time. It leaves out stalls of this event loop, and a hold after each outage.

    A timer ticks to show that the loop is responsive. It does so only while somebody has called
    `want`, so that a server with no deadline to keep can sleep.
    """

    def __init__(self, resume_seconds: float) -> None:
        self.long_hold = resume_seconds  # after an outage of everything
        self.short_hold = min(resume_seconds, _SHORT_HOLD)  # after one of a part
        self.stalled = 0.0  # the seconds of this server's own delays that were not counted
        self.confirmed = math.inf  # up to this play time, no other server has a move waiting
        self.is_wanted = asyncio.Event()
        # It shows `_play` until the monotonic time `_since`, and runs from then until `_until`.
        self._play, self._since, self._until = 0.0, monotonic(), math.inf
        self._wanted = 0
        self._skew = time.time() - monotonic()  # the time of day, less monotonic time
        self._has_own_day = True
        self._hold_began = 0.0  # in Unix time
        self._returned: set[SeatKey] = set()
        self._absences: Mapping[SeatKey, tuple[float, float]] = {}

    def now(self) -> float:
        run = min(monotonic(), self._until) - self._since
        return min(self._play + run if run > 0 else self._play, self.confirmed + AHEAD)

    def held_for(self) -> float:
        """The seconds for which play time will still stand."""
        return max(0.0, self._since - monotonic())

    def want(self, change: int) -> None:
        """Counts a deadline in, or out."""
        self._wanted += change
        if self._wanted and self._until == math.inf:
            self._tick()

    def set(self, play: float, hold: float) -> None:
        """Shows this play time for at least `hold` seconds, and goes on from there."""
        real = monotonic()
        if hold > 0 and real > self._since:
            self._hold_began = real + self._day_skew()
            self._returned.clear()
        self._play, self._since = play, max(self._since, real + hold)

    def hold(self, seconds: float) -> None:
        """Stops play time for at least this long, so that players can come back."""
        self.set(self.now(), seconds)

    def forgive_failure(self, seconds: float) -> None:
        """A move could not be stored, and its player waited that long to hear so."""
        now = self.now()
        lost = max(0.0, min(seconds, now - self._play))
        self.stalled += lost
        self.set(now - lost, self.short_hold)

    def confirm(self, play: float) -> None:
        """Every server has stored all the moves that came before this play time."""
        now = self.now()
        if now == self.confirmed + AHEAD or now < play:  # it has waited for them, or is behind
            self.set(max(now, play), 0.0)
        self.confirmed = play

    def seat_returned(self, seat: SeatKey, created: float) -> None:
        """Keeps a hold on while seats of older matches are still arriving. Each counts once."""
        held = self.unix_nanoseconds() / 1e9 - self._hold_began
        is_awaited = created < self._hold_began and seat not in self._returned
        if is_awaited and held < _LONGEST_RETURN * self.long_hold:
            self._returned.add(seat)
            self.hold(self.short_hold)

    def excused(self, seat: SeatKey, since: float, until: float) -> float:
        """How much of that play time the seat's own server was frozen or cut off."""
        absence = self._absences.get(seat)
        return max(0.0, min(until, absence[1]) - max(since, absence[0])) if absence else 0.0

    def excuse(self, absences: Mapping[SeatKey, tuple[float, float]]) -> None:
        self._absences = absences

    def unix_nanoseconds(self) -> int:
        """The time of day, which only labels events and deadlines. No clock counts it."""
        return time.time_ns() if self._has_own_day else int((monotonic() + self._skew) * 1e9)

    @property
    def forgiven(self) -> float:
        """The time of day less play time, once any hold is over."""
        return self._day_skew() + self._since - self._play

    def take_time_of_day(self, unix_time: float, asked: float) -> None:
        """From now on tells a database's time of day, which was read since that monotonic time."""
        self._skew = min(max(self._skew, unix_time - monotonic()), unix_time - asked)
        self._has_own_day = False

    def _day_skew(self) -> float:
        """It changes only with a step, so that a deadline reads the same each time."""
        if self._has_own_day and abs((skew := time.time() - monotonic()) - self._skew) > _STEP:
            self._skew = skew
        return self._skew

    def _tick(self) -> None:
        real = monotonic()
        if (stall := real - max(self._until, self._since)) > 0:
            self._since += stall
            self.stalled += stall
        if self._wanted:
            self._until = real + _LONGEST_TICK
            self.is_wanted.set()
            asyncio.get_running_loop().call_later(_TICK, self._tick)
        else:
            self._until = math.inf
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
