"""Times each turn: starts the stopwatch, sets the deadline or asks the bot, and reads the watch."""

import asyncio
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from azul.match import Match
from azul.service.errors import database_unavailable
from azul.service.live.committer import Committer
from azul.service.live.describing import is_driven
from azul.service.live.draft import Draft
from azul.service.live.hosting import Hosting
from azul.service.live.live_match import LiveMatch
from azul.service.live.timekeeping import FairClock, SeatKey
from azul.service.tracing import current_trace

_T = TypeVar("_T")
_RETRY_SECONDS = 1.0
_LONGEST_RELAY = 1.0  # the most that a player is spared for news that took long to reach a server
_CONFIRM_SECONDS = 0.05  # how often to look whether the other servers agree that a turn is late


class _Timed(Generic[_T]):
    """A change, and the seconds that the turn which was open at its arrival had taken by then."""

    def __init__(self, change: Callable[[Draft, float], _T], opened: int, seconds: float) -> None:
        self._change, self._opened, self._seconds = change, opened, seconds

    def __call__(self, draft: Draft) -> _T:
        return self._change(draft, self._seconds if draft.match.opened == self._opened else 0.0)


class _Alarm(NamedTuple):
    timer: asyncio.TimerHandle
    is_retry: bool  # it hands the turn out again, where others look at its deadline


class Arrival:
    """Notes, for a `with` block, a move that waits for the database before it can be queued."""

    def __init__(self, arrivals: "dict[Arrival, None]", came: float) -> None:
        self._arrivals, self.came = arrivals, came

    def __enter__(self) -> float:
        self._arrivals[self] = None
        return self.came

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        del self._arrivals[self]


class Turns:
    """Every server times the turns of its matches in memory. Only the one that drives a match
    ends its late turns and asks its bots. If two do for a moment, the store takes only one answer.
    """

    def __init__(
        self, committer: Committer, hosting: Hosting, clock: FairClock, *, shared: bool
    ) -> None:
        self._committer, self._hosting, self._clock = committer, hosting, clock
        self._loop = asyncio.get_running_loop()
        self._shared = shared
        self.claimed: dict[int, str] = {}  # if others share the store: the ids that it drives
        self.needs_driver = asyncio.Event()  # a match has begun to need one
        self._seats_seen: set[SeatKey] = set()
        self._arrivals: dict[Arrival, None] = {}  # oldest first
        self._alarms: dict[LiveMatch, _Alarm] = {}
        self._thinking: dict[LiveMatch, asyncio.Task[None]] = {}
        self._closed = False

    def will_act(self, live: LiveMatch) -> bool:
        """Whether a deadline or a hosted bot on this server will move the match on."""
        return live in self._alarms or live in self._thinking

    def changed(self, live: LiveMatch, before: Match, *, here: bool) -> None:
        """Hands out the turn that is due after a change, from this server or from another."""
        match, began = live.match, self._clock.now()
        if here and match.seated_at != before.seated_at:
            self.seats_changed(match)
        elif not here and match.has_clock:
            began = min(began, live.turn_began + _LONGEST_RELAY)
        self.hand_out(live, began)
        if match.opened == before.opened and match.allowance != before.allowance:
            alarm = self._alarms.get(live)
            if alarm is None or not alarm.is_retry:
                self.set_deadline(live)

    def seats_changed(self, match: Match) -> None:
        if match.started and match.result is None and is_driven(match):
            self.needs_driver.set()

    def hand_out(self, live: LiveMatch, began: float) -> None:
        """Begins the turn that is due at that play time, unless it has begun."""
        if live.match.awaited is None or self._closed:
            self.withdraw(live)
        elif live.stopwatch.opened != live.match.opened:
            live.offer_turn(began)
            self.drive(live)

    def hand_out_again(self, live: LiveMatch) -> None:
        """After a failed write. Clients answer at once, so the pause keeps them from spinning."""

        def again(live: LiveMatch) -> None:
            live.offer_turn(self._clock.now())
            self.drive(live)

        if live.stopwatch.opened == live.match.opened:
            self._stop_driving(live)
            self._set_alarm(live, _RETRY_SECONDS, again, is_retry=True)

    def withdraw(self, live: LiveMatch) -> None:
        live.stopwatch.reset()
        self._stop_driving(live)

    def claim(self, ids: dict[int, str]) -> None:
        """Call `drive` for each, once it is in memory."""
        self.claimed.update(ids)

    def release(self, key: int) -> None:
        self.claimed.pop(key, None)

    def drive(self, live: LiveMatch) -> None:
        """Sets the deadline of the open turn, or asks its bot, if that is this server's job."""
        self._stop_driving(live)
        if not self._drives(live):
            return
        if live.bot_to_move:
            self._thinking[live] = self._loop.create_task(self._think(live))
        elif live.match.allowance is not None:
            self.set_deadline(live)

    def set_deadline(self, live: LiveMatch) -> None:
        """Follows the stopwatch. Call it again if that is changed."""
        clock, now = self._clock, self._clock.now()
        self._clear_alarm(live)
        left = live.seconds_left(now)
        if left is None or live.bot_to_move or live.stopwatch.stopped or not self._drives(live):
            return
        if left > 0:  # also when a stall has used up the wait, but not the player's time
            wait = left + clock.held_for() + max(0.0, live.stopwatch.began - now)
            self._set_alarm(live, wait + 0.001, self.set_deadline)
        elif live.seconds_left(min(now, clock.confirmed)):
            self._set_alarm(live, _CONFIRM_SECONDS, self.set_deadline)
        else:
            self.time_out(live).add_done_callback(_nobody_waits)

    def time_out(self, live: LiveMatch) -> "asyncio.Future[None]":
        """Ends the open turn, unless a change that is queued already does."""
        allowance = live.match.allowance

        def unless_given_time(draft: Draft) -> None:
            if draft.match.allowance == allowance:
                draft.match.time_out()

        return self._answer_turn(live, live.match.opened, unless_given_time)

    @property
    def heard_until(self) -> float:
        """The play time before which every move that came to this server has been answered."""
        queued = self._clock.now() - self._committer.longest_wait
        return min(queued, next(iter(self._arrivals)).came) if self._arrivals else queued

    def arriving(self) -> Arrival:
        """Gives the play time at which a move came."""
        return Arrival(self._arrivals, self._clock.now())

    def timed_change(
        self, live: LiveMatch, change: Callable[[Draft, float], _T], came: float | None = None
    ) -> "asyncio.Future[_T]":
        """Queues a change, and gives it the seconds that the open turn had taken when it came."""
        now, opened = self._clock.now(), live.match.opened
        if came is not None:
            now = min(came, now)  # an outage may have set play time back
        if now > self._clock.confirmed and live.seconds_left(now) == 0:
            return asyncio.create_task(self._once_confirmed(live, change, opened, now))
        return self._committer.change(live, _Timed(change, opened, live.seconds_used(now)))

    async def _once_confirmed(
        self, live: LiveMatch, change: Callable[[Draft, float], _T], opened: int, came: float
    ) -> _T:
        """The change seems late, but an outage of another server may yet set play time back."""
        for _ in range(100):
            if not self._clock.confirmed < came <= self._clock.now():
                seconds = live.seconds_used(min(came, self._clock.now()))
                return await self._committer.change(live, _Timed(change, opened, seconds))
            await asyncio.sleep(0.05)
        raise database_unavailable()

    def seat_seen(self, live: LiveMatch, seat: int) -> None:
        """A player has attached, or made a call for a seat, through this server."""
        if live.match.has_clock and live.match.result is None:
            if self._shared:
                self._seats_seen.add(live.seat_key(seat))
            if self._clock.held_for():
                self._clock.seat_returned(live.seat_key(seat), live.create_time)

    def take_seats_seen(self) -> set[SeatKey]:
        seats, self._seats_seen = self._seats_seen, set()
        return seats

    def close(self) -> None:
        self._closed = True

    def _drives(self, live: LiveMatch) -> bool:
        is_open = live.stopwatch.opened == live.match.opened
        return is_open and (not self._shared or live.key in self.claimed)

    async def _think(self, live: LiveMatch) -> None:
        opened = live.match.opened
        change = await self._hosting.think(live)
        self._answer_turn(live, opened, change).add_done_callback(_nobody_waits)

    def _answer_turn(
        self, live: LiveMatch, opened: int, change: Callable[[Draft], None]
    ) -> "asyncio.Future[None]":
        def if_still_open(draft: Draft) -> None:
            if draft.match.opened == opened and draft.match.awaited is not None:
                change(draft)

        return self._committer.change(live, if_still_open)

    def _stop_driving(self, live: LiveMatch) -> None:
        self._clear_alarm(live)
        if thinking := self._thinking.pop(live, None):
            thinking.cancel()

    def _set_alarm(
        self,
        live: LiveMatch,
        wait: float,
        then: Callable[[LiveMatch], None],
        is_retry: bool = False,
    ) -> None:
        def ring() -> None:
            current_trace.set(None)  # no call causes this, not even the one that set the alarm
            self._clear_alarm(live)
            then(live)

        self._clock.want(1)
        self._alarms[live] = _Alarm(self._loop.call_later(wait, ring), is_retry)

    def _clear_alarm(self, live: LiveMatch) -> None:
        if alarm := self._alarms.pop(live, None):
            alarm.timer.cancel()
            self._clock.want(-1)


def _nobody_waits(future: "asyncio.Future[Any]") -> None:
    """A failure is logged where it happens, and a failed write hands the turn out again."""
    future.exception()
