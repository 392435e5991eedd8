"""Worker processes for a server's hosted bots, so that no bot can stall or crash the server.

A seat's bot stays in one worker for its whole game. A worker does one job at a time, and only the
job's own time is charged. When a worker is replaced, or is too full to keep a bot, that bot is made
anew at its next turn, at no cost to it.
"""

import asyncio
import math
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from time import monotonic
from typing import Any

from azul.match import Result, SeatFailure, late
from azul.players.hosted.pool_worker import BotSummary, HostedSeat
from azul.players.plugins.bot import Candidate, Unavailable
from azul.players.plugins.spec import PluginSpec, SpecError
from azul.players.processes.blame import MachineTrouble, Tries, excuse
from azul.players.processes.child import LaunchError
from azul.players.processes.countdown import STALL, Countdown
from azul.players.processes.worker import Worker, worker_launch
from azul.rules import Game, Move

__all__ = ["BotSummary", "HostedSeat", "WorkerPool"]

_STARTUP_SECONDS = 30.0  # to import the plugins and make a bot
_FINISH_SECONDS = 2.0
_ANALYSIS_OVERRUN_SECONDS = 2.0
_GRACE_SECONDS = 0.05  # for an answer's way back, which is not the bot's time
_REST_SECONDS = 5.0  # before we try again to start a worker that the system refused

_Job = tuple[str, tuple[object, ...]]  # a method of pool_worker's `_Jobs`, and its arguments


class _WorkerQueue:
    """One worker, and the thread that hands it its jobs in the order in which they came."""

    def __init__(self, pace: Callable[[], float]) -> None:
        self.seats = 0
        self._pace = pace
        self._jobs: dict[Future[Any], float] = {}  # with the time at which each came
        self._thread = ThreadPoolExecutor(1, "hosted-bots")
        self._worker: Worker | None = None
        self._rests_until = 0.0
        self._closed = False

    @property
    def rests(self) -> bool:
        return monotonic() < self._rests_until

    @property
    def load(self) -> tuple[bool, int, int]:
        return self.rests, len(self._jobs), self.seats

    @property
    def longest_wait(self) -> float:
        jobs = self._jobs.copy()  # the thread removes those that it has done
        waiting = (came for job, came in jobs.items() if not job.running() and not job.done())
        return max(0.0, monotonic() - next(waiting, math.inf))

    async def run(self, job: _Job, limit: float) -> tuple[Any, float]:
        """The job's result and its seconds. A job that has begun runs on if its caller leaves."""
        if self._closed:
            raise asyncio.CancelledError
        future = self._thread.submit(self._exchange, job, limit)
        self._jobs[future] = monotonic()
        future.add_done_callback(self._jobs.pop)
        return await asyncio.wrap_future(future)

    async def close(self) -> None:
        """Calls off the job in hand and all later ones, which is no failure of their bots."""
        if not self._closed:
            self._closed = True
            if worker := self._worker:
                worker.child.kill()
            await asyncio.wrap_future(self._thread.submit(self._dismiss))
            self._thread.shutdown(wait=False)

    def _exchange(self, job: _Job, limit: float) -> tuple[Any, float]:
        tries = Tries()
        while True:
            try:
                return self._try(job, limit, repeated=tries.retried)
            except LaunchError:
                raise  # another worker may be running
            except MachineTrouble as trouble:
                tries.before_another(trouble)

    def _try(self, job: _Job, limit: float, repeated: bool) -> tuple[Any, float]:
        used, prepared = self._worker is not None, False
        worker = self._hire()
        try:
            worker.send((job, self._pace()))
            _raise_or_return(worker.receive(Countdown(_STARTUP_SECONDS)))
            prepared, countdown = True, Countdown(limit + _GRACE_SECONDS)
            result, seconds = _raise_or_return(worker.receive(countdown))
            # The worker's own count is the more exact, but it runs on while the machine stalls.
            return result, min(seconds, countdown.used() + STALL)
        except (TimeoutError, EOFError) as error:
            is_late = isinstance(error, TimeoutError)
        self._worker = None
        ended = worker.child.stop(grace=0.0 if is_late else 1.0)
        if self._closed:
            raise asyncio.CancelledError
        if used and not prepared:
            raise MachineTrouble("an earlier job left the worker broken")
        if trouble := excuse(ended, repeated=repeated):
            raise MachineTrouble(trouble)
        if is_late:
            failure = late(limit if prepared else _STARTUP_SECONDS)
        else:
            failure = SeatFailure("crashed", f"the bot's process ended: {ended}")
        raise failure if prepared else SeatFailure("failed_to_start", failure.detail)

    def _hire(self) -> Worker:
        if self._worker is None and not self._closed:
            keys = [n for n in os.environ if n.startswith("AZUL_") and n.endswith("_KEY")]
            launch = worker_launch(HostedSeat.__module__, dict.fromkeys(keys), echo=True)
            try:
                self._worker = Worker(launch)
            except LaunchError:
                self._rests_until = monotonic() + _REST_SECONDS
                raise
        if self._worker is None or self._closed:
            raise asyncio.CancelledError
        return self._worker

    def _dismiss(self) -> None:
        if self._worker:
            self._worker.child.stop()


def _raise_or_return(reply: Any) -> Any:
    if isinstance(reply, Exception):
        raise reply
    return reply


class WorkerPool:
    """Up to `size` workers, each started when it is first needed.

    `pace` is asked as each job begins. A bot is told to think no longer than that, but it is late
    only after its own limit. A call raises `MachineTrouble` or `Unavailable` if it is to be made
    again later.
    """

    def __init__(self, size: int, pace: Callable[[], float] = lambda: math.inf) -> None:
        self._hosts = [_WorkerQueue(pace) for _ in range(size)]
        self._homes: dict[object, _WorkerQueue] = {}
        self._releasing: set[asyncio.Task[None]] = set()
        self._bots: list[BotSummary] | None = None

    @property
    def longest_wait(self) -> float:
        """How long the next job has waited so far, at the worker where that is shortest."""
        return min(host.longest_wait for host in self._hosts)

    async def choose(
        self, seat: HostedSeat, game: Game, number: int, limit: float
    ) -> tuple[Move, float]:
        """The bot's move, legal or not, and how long it thought. Raises `SeatFailure`."""
        try:
            job = "choose", (seat, game, number, limit)
            move, seconds = await self._run(job, limit, seat.key)
        except SpecError as error:  # uninstalled since the match was created
            raise SeatFailure("failed_to_start", str(error)) from None
        if seconds > limit:
            raise late(limit)
        return move, seconds

    def release(self, key: object, result: Result | None) -> None:
        """Lets a seat's bot go, and tells it the result if there is one."""
        if host := self._leave_home(key):
            task = asyncio.create_task(self._release(host, key, result))
            self._releasing.add(task)
            task.add_done_callback(self._releasing.discard)

    async def check(self, spec: PluginSpec) -> None:
        """Raises `SpecError` if there is no such bot, or it refuses its options."""
        # A bot that is merely broken forfeits, with its reason.
        with suppress(SeatFailure, Unavailable):
            await self._run(("check", (spec,)), _STARTUP_SECONDS)

    async def bots(self) -> list[BotSummary]:
        if self._bots is None:
            self._bots, _ = await self._run(("bots", ()), _STARTUP_SECONDS)
        return self._bots

    async def analyze(
        self, spec: PluginSpec | None, game: Game, *, seconds: float, nodes: int | None, count: int
    ) -> list[Candidate]:
        """Raises `SpecError` or `SeatFailure`."""
        job = "analyze", (spec, game, {"seconds": seconds, "nodes": nodes, "count": count})
        candidates, _ = await self._run(job, seconds + _ANALYSIS_OVERRUN_SECONDS)
        return list(candidates)

    async def close(self) -> None:
        for task in self._releasing:
            task.cancel()
        await asyncio.gather(*(host.close() for host in self._hosts))

    async def _run(self, job: _Job, limit: float, key: object = None) -> tuple[Any, float]:
        """Runs a job in the home of the seat `key`, or else in the idlest worker."""
        while True:
            host = self._homes.get(key) or min(self._hosts, key=lambda host: host.load)
            if key is not None and key not in self._homes:
                self._homes[key] = host
                host.seats += 1
            try:
                return await host.run(job, limit)
            except LaunchError:
                self._leave_home(key)
                if all(host.rests for host in self._hosts):
                    raise

    def _leave_home(self, key: object) -> _WorkerQueue | None:
        if host := self._homes.pop(key, None):
            host.seats -= 1
        return host

    async def _release(self, host: _WorkerQueue, key: object, result: Result | None) -> None:
        # The game is over, so nothing is left to lose.
        with suppress(SeatFailure, MachineTrouble, Unavailable):
            await host.run(("release", (key, result)), _FINISH_SECONDS)
