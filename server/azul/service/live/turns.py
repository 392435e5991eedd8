"""Hands out each turn: starts the stopwatch, sets the deadline, or asks the hosted bot."""

import asyncio
from collections.abc import Callable
from typing import Any

from azul.service.live.committer import Committer
from azul.service.live.draft import Draft
from azul.service.live.hosting import Hosting
from azul.service.live.live_match import LiveMatch
from azul.service.live.timekeeping import FairClock

_RETRY_SECONDS = 1.0


class Turns:
    def __init__(self, committer: Committer, hosting: Hosting, clock: FairClock) -> None:
        self._committer, self._hosting, self._clock = committer, hosting, clock
        self._loop = asyncio.get_running_loop()
        self._alarms: dict[LiveMatch, asyncio.TimerHandle] = {}
        self._thinking: dict[LiveMatch, asyncio.Task[None]] = {}
        self._closed = False

    def will_act(self, live: LiveMatch) -> bool:
        """Whether a deadline or a hosted bot will move the match on."""
        return live in self._alarms or live in self._thinking

    def hand_out(self, live: LiveMatch, not_before: float = 0.0) -> None:
        """Begins the turn that is due, unless it has begun."""
        match = live.match
        if match.awaited is None or self._closed:
            self.withdraw(live)
        elif live.stopwatch.opened != match.opened:
            live.offer_turn(max(self._clock.now(), not_before, live.stopwatch.began))
            if live.row.driven:
                self._drive(live)

    def withdraw(self, live: LiveMatch) -> None:
        live.stopwatch.reset()
        self._clear_alarm(live)
        if thinking := self._thinking.pop(live, None):
            thinking.cancel()

    def hand_out_again(self, live: LiveMatch) -> None:
        """After a failed write the turn starts over, since the delay is the server's."""
        self.withdraw(live)
        self._set_alarm(live, _RETRY_SECONDS, self.hand_out)

    def set_deadline(self, live: LiveMatch) -> None:
        """Follows the stopwatch. Call it again if that is changed."""
        watch, now = live.stopwatch, self._clock.now()
        if watch.opened != live.match.opened:
            return
        self._clear_alarm(live)
        left = live.seconds_left(now)
        if left is None or live.bot_to_move or watch.stopped:
            return
        if left > 0:  # also when a stall has used up the wait, but not the player's time
            wait = left + max(0.0, watch.began - now)
            self._set_alarm(live, wait + 0.001, self.set_deadline)
        else:
            self.time_out(live).add_done_callback(_nobody_waits)

    def time_out(self, live: LiveMatch) -> "asyncio.Future[None]":
        """Ends the open turn, unless a move that is queued already does."""
        opened = live.match.opened

        def change(draft: Draft) -> None:
            if draft.match.opened == opened and draft.match.awaited is not None:
                draft.match.time_out()

        return self._committer.change(live, change)

    def close(self) -> None:
        self._closed = True

    def _drive(self, live: LiveMatch) -> None:
        if thinking := self._thinking.pop(live, None):
            thinking.cancel()
        if live.bot_to_move:
            self._clear_alarm(live)
            self._thinking[live] = self._loop.create_task(self._think(live))
        else:
            self.set_deadline(live)

    async def _think(self, live: LiveMatch) -> None:
        change = await self._hosting.think(live)
        self._committer.change(live, change).add_done_callback(_nobody_waits)

    def _set_alarm(self, live: LiveMatch, wait: float, then: Callable[[LiveMatch], None]) -> None:
        def ring() -> None:
            self._clear_alarm(live)
            then(live)

        self._clear_alarm(live)
        self._clock.want(1)
        self._alarms[live] = self._loop.call_later(wait, ring)

    def _clear_alarm(self, live: LiveMatch) -> None:
        if alarm := self._alarms.pop(live, None):
            alarm.cancel()
            self._clock.want(-1)


def _nobody_waits(future: "asyncio.Future[Any]") -> None:
    """A failure is logged where it happens, and a failed write hands the turn out again."""
    future.exception()
