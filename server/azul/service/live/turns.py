"""Hands out each turn: starts the stopwatch, sets the deadline, or asks the hosted bot."""

import asyncio
from collections.abc import Callable
from typing import Any

from azul.service.live.committer import Committer
from azul.service.live.draft import Draft
from azul.service.live.hosting import Hosting
from azul.service.live.live_match import LiveMatch
from azul.service.live.timekeeping import FairClock
from azul.service.tracing import current_trace

_RETRY_SECONDS = 1.0
_CONFIRM_SECONDS = 0.05  # how often to look whether the other servers agree that a turn is late


class Turns:
    """Every server times the turns of its matches in memory. Only the one that drives a match
    ends its late turns and asks its bots. If two do for a moment, the store takes only one answer.
    """

    def __init__(
        self, committer: Committer, hosting: Hosting, clock: FairClock, *, drives_all: bool
    ) -> None:
        self._committer, self._hosting, self._clock = committer, hosting, clock
        self._loop = asyncio.get_running_loop()
        self._drives_all = drives_all
        self.claimed: dict[int, str] = {}  # otherwise, the ids of those that it drives, by key
        self._alarms: dict[LiveMatch, asyncio.TimerHandle] = {}
        self._thinking: dict[LiveMatch, asyncio.Task[None]] = {}
        self._closed = False

    def will_act(self, live: LiveMatch) -> bool:
        """Whether a deadline or a hosted bot on this server will move the match on."""
        return live in self._alarms or live in self._thinking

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
            self._set_alarm(live, _RETRY_SECONDS, again)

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
        return self._answer_turn(live, live.match.opened, lambda draft: draft.match.time_out())

    def close(self) -> None:
        self._closed = True

    def _drives(self, live: LiveMatch) -> bool:
        is_open = live.stopwatch.opened == live.match.opened
        return is_open and (self._drives_all or live.key in self.claimed)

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

    def _set_alarm(self, live: LiveMatch, wait: float, then: Callable[[LiveMatch], None]) -> None:
        def ring() -> None:
            current_trace.set(None)  # no call causes this, not even the one that set the alarm
            self._clear_alarm(live)
            then(live)

        self._clock.want(1)
        self._alarms[live] = self._loop.call_later(wait, ring)

    def _clear_alarm(self, live: LiveMatch) -> None:
        if alarm := self._alarms.pop(live, None):
            alarm.cancel()
            self._clock.want(-1)


def _nobody_waits(future: "asyncio.Future[Any]") -> None:
    """A failure is logged where it happens, and a failed write hands the turn out again."""
    future.exception()
