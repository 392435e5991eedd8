"""Shares the worker processes between hosted bots and analyses."""

import asyncio
import logging
import weakref
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext

from azul.match import Joined, Reassigned, SeatFailure, settle
from azul.players.hosted.pool import HostedSeat, WorkerPool
from azul.players.plugins.spec import PluginSpec, SpecError, parse_spec
from azul.rules import Move, bot_seed
from azul.service import request_text as fields
from azul.service.access.quotas import network_of
from azul.service.config import Config
from azul.service.errors import as_api_error
from azul.service.live.draft import Draft
from azul.service.live.live_match import LiveMatch

_MOST_CHECKED = 1024

_log = logging.getLogger("azul.service")


class Hosting:
    def __init__(self, config: Config) -> None:
        self.pool = WorkerPool(config.workers)
        self._config = config
        self._checked: set[PluginSpec] = set()
        self._lanes = weakref.WeakValueDictionary[str, asyncio.Semaphore]()
        self._most_unattended = max(1, config.workers - 1)
        self._unattended = asyncio.Semaphore(self._most_unattended)
        self._unattended_lanes = weakref.WeakValueDictionary[str, asyncio.Semaphore]()

    def lane(self, peer: str) -> asyncio.Semaphore:
        """Hold it during a job. Then one address's backlog waits here, not in front of others."""
        return self._lanes.setdefault(network_of(peer), asyncio.Semaphore(self._config.workers))

    async def check(self, spec: PluginSpec, peer: str) -> None:
        if spec in self._checked:
            return
        try:
            async with self.lane(peer):
                await self.pool.check(spec)
        except SpecError as error:
            raise fields.bot_refusal(error) from None
        if len(self._checked) >= _MOST_CHECKED:
            self._checked.clear()
        self._checked.add(spec)

    async def think(self, live: LiveMatch) -> Callable[[Draft], None]:
        """Asks the bot to move, and returns the change that follows from its answer."""
        match = live.match
        seat, turn, opened = match.game.to_move, match.turn, match.opened
        allowance, cap = match.allowance, self._config.max_think_seconds
        limit = cap if allowance is None or live.stopwatch.stopped else min(allowance, cap)
        attended = any(j and not j.bot and j.seat not in match.forfeits for j in match.seats)
        place = nullcontext() if attended else self._unattended_place(live.creator)
        answer: Move | SeatFailure
        seconds = 0.0
        try:
            async with place, self.lane(live.creator):
                hosted = _hosted_seat(live, seat)
                answer, seconds = await self.pool.choose(hosted, match.game.copy(), turn, limit)
        except SeatFailure as failure:
            answer = failure
            about = {"match": live.row.id, "bot": live.bot_to_move, "reason": failure.reason}
            _log.warning("hosted bot failed", extra=about | {"detail": failure.detail})
        except Exception as error:  # such as a worker that the system would not start
            answer = SeatFailure("failed_to_start", as_api_error(error).message)

        def change(draft: Draft) -> None:
            match = draft.match
            if match.opened != opened or match.awaited is None:
                return
            settle(match, answer, 0.0 if live.stopwatch.stopped else seconds)

        return change

    def release(self, live: LiveMatch) -> None:
        for entry in live.match.log:
            if isinstance(entry, Joined | Reassigned) and entry.bot:
                self.pool.release((live.row.id, entry.seat, entry.bot), live.match.result)

    async def close(self) -> None:
        await self.pool.close()

    @asynccontextmanager
    async def _unattended_place(self, peer: str) -> AsyncIterator[None]:
        """Matches of bots alone never pause, so they leave room for those that a player waits in.

        An address queues in a lane of its own first, for the same reason as in `lane`.
        """
        lane = asyncio.Semaphore(self._most_unattended)
        async with self._unattended_lanes.setdefault(network_of(peer), lane), self._unattended:
            yield


def _hosted_seat(live: LiveMatch, seat: int) -> HostedSeat:
    match = live.match
    spec = parse_spec(live.bot_to_move)
    assert isinstance(spec, PluginSpec)
    seed = bot_seed(live.row.secret, seat)
    key = (live.row.id, seat, live.bot_to_move)  # a seat can go from one bot to another
    return HostedSeat(key, spec, seat, match.names, match.game.rules, seed)
