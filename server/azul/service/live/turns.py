"""Hands out each turn: starts the stopwatch, sets the deadline, or asks the hosted bot."""

import asyncio
from collections.abc import Callable
from typing import Any

from azul.service.live.committer import Committer
from azul.service.live.hosting import Hosting
from azul.service.live.live_match import Table
from azul.service.live.timekeeping import FairClock

_RETRY_SECONDS = 1.0


class Turns:
    def __init__(self, committer: Committer, hosting: Hosting, clock: FairClock) -> None:
        self._committer, self._hosting, self._clock = committer, hosting, clock
        self._loop = asyncio.get_running_loop()
        self._closed = False

    def hand_out(self, table: Table, not_before: float = 0.0) -> None:
        """Begins the turn that is due, unless it has begun."""
        match = table.match
        if not match.started or match.result is not None or self._closed:
            self.withdraw(table)
        elif table.stopwatch.turn != match.turn:
            begins = max(self._clock.now(), not_before, table.stopwatch.began)
            table.stopwatch.start(match.turn, begins)
            table.offers += 1
            if table.row.driven:
                self._drive(table)
            to_move = match.game.to_move
            for listener in table.listeners:
                if listener.seat == to_move:
                    listener.wake()

    def withdraw(self, table: Table) -> None:
        table.stopwatch.turn = -1
        self._clear_alarm(table)
        if table.thinking is not None:
            table.thinking.cancel()
            table.thinking = None

    def hand_out_again(self, table: Table) -> None:
        """After a failed write the turn starts over, since the delay is the server's."""
        self.withdraw(table)
        self._set_alarm(table, _RETRY_SECONDS, self.hand_out)

    def set_deadline(self, table: Table) -> None:
        """Follows the stopwatch. Call it again if that is changed."""
        watch, now = table.stopwatch, self._clock.now()
        if watch.turn != table.match.turn:
            return
        self._clear_alarm(table)
        left = table.seconds_left(now)
        if left is None or table.bot_to_move or watch.stopped:
            return
        if left > 0:  # also when a stall has used up the wait, but not the player's time
            wait = left + max(0.0, watch.began - now)
            self._set_alarm(table, wait + 0.001, self.set_deadline)
        else:
            self.time_out(table).add_done_callback(_nobody_waits)

    def time_out(self, table: Table) -> "asyncio.Future[None]":
        """Ends the open turn, unless a move that is queued already does."""
        turn = table.match.turn

        def change() -> None:
            if table.match.turn == turn and table.match.result is None:
                table.match.time_out()

        return self._committer.change(table, change)

    def close(self) -> None:
        self._closed = True

    def _drive(self, table: Table) -> None:
        if table.bot_to_move:
            self._clear_alarm(table)
            table.thinking = self._loop.create_task(self._think(table))
        else:
            table.thinking = None
            self.set_deadline(table)

    async def _think(self, table: Table) -> None:
        change = await self._hosting.think(table)
        self._committer.change(table, change).add_done_callback(_nobody_waits)

    def _set_alarm(self, table: Table, seconds: float, then: Callable[[Table], None]) -> None:
        def ring() -> None:
            self._clear_alarm(table)
            then(table)

        self._clock.want(1)
        table.alarm = self._loop.call_later(seconds, ring)

    def _clear_alarm(self, table: Table) -> None:
        if table.alarm is not None:
            table.alarm.cancel()
            table.alarm = None
            self._clock.want(-1)


def _nobody_waits(future: "asyncio.Future[Any]") -> None:
    """A failure is logged where it happens, and a failed write hands the turn out again."""
    future.exception()
