"""Worker processes for a server's hosted bots, so that no bot can stall or crash the server.

A seat's bot stays in one worker for its whole game. A worker does one job at a time, and only the
job's own time is charged. When a worker is replaced, or is too full to keep a bot, that bot is made
anew at its next turn, at no cost to it.
"""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

from azul.match import Result
from azul.players.hosted.pool_worker import LENGTH_BYTES, BotSummary, HostedSeat, frame
from azul.players.plugins.bot import Candidate
from azul.players.plugins.spec import PluginSpec, SpecError
from azul.players.seats.seat import SeatFailure
from azul.rules import Game, Move

__all__ = ["BotSummary", "HostedSeat", "WorkerPool"]

_STARTUP_SECONDS = 30.0  # to import the plugins and make a bot
_FINISH_SECONDS = 2.0
_ANALYSIS_OVERRUN_SECONDS = 2.0
_GRACE_SECONDS = 0.05
_BOOT = "from azul.players.hosted.pool_worker import main; main()"


class _Worker:
    def __init__(self) -> None:
        self.seats = 0
        self.jobs = 0
        self._closed = False
        self._lock = asyncio.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._job: asyncio.Future[Any] | None = None

    async def run(self, name: str, arguments: tuple[object, ...], limit: float) -> Any:
        """The job's result and the seconds that it took."""
        request = frame((name, arguments))
        self.jobs += 1
        try:
            await self._lock.acquire()
        except asyncio.CancelledError:
            self.jobs -= 1
            raise
        # A job that has begun runs to its end even if its caller leaves, or the next job would
        # read its answer.
        job = self._job = asyncio.ensure_future(self._exchange(request, limit))
        job.add_done_callback(self._done)
        return await asyncio.shield(job)

    async def close(self) -> None:
        """Calls off the job in hand and all later ones, which is no failure of their bots."""
        self._closed = True
        if self._job is not None and self._job.cancel():
            await asyncio.wait([self._job])
        self._stop()

    def _stop(self) -> int | None:
        """Ends the process with all that it started, and returns its exit status."""
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        self._writer.close()
        return process.wait()

    def _done(self, job: "asyncio.Future[Any]") -> None:
        if not job.cancelled():
            job.exception()  # so that an error whose caller has left is not logged as unseen
        self.jobs -= 1
        self._lock.release()

    async def _exchange(self, request: bytes, limit: float) -> Any:
        if self._closed:
            raise asyncio.CancelledError
        used = self._process is not None
        if not used:
            await self._start()
        self._writer.write(request)
        try:
            await self._receive(_STARTUP_SECONDS, "failed_to_start", "failed_to_start")
        except SeatFailure:
            if not used or self._process is not None:
                raise
            # Another bot may have left the process broken, so this one gets a fresh one.
            return await self._exchange(request, limit)
        return await self._receive(limit, "timeout", "crashed")

    async def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._reader, self._writer = await asyncio.open_connection(sock=ours)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, str(theirs.fileno()), str(os.getpid())],
                stdin=subprocess.DEVNULL,
                stdout=2,  # the server's own stdout may be carrying JSON
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                env={k: v for k, v in os.environ.items() if not _is_key(k)},
            )

    async def _receive(self, seconds: float, if_late: str, if_gone: str) -> Any:
        reading = asyncio.ensure_future(self._read())
        try:
            # The second wait is for an answer that came in time while this loop was held up.
            for wait in (seconds, _GRACE_SECONDS):
                if not reading.done():
                    await asyncio.wait([reading], timeout=wait)
        finally:
            late = reading.cancel()
        if late:
            self._stop()
            raise SeatFailure(if_late, f"no answer within {seconds:.3g} s")
        if reading.exception():
            raise SeatFailure(if_gone, f"the bot's process ended with status {self._stop()}")
        if isinstance(reply := reading.result(), Exception):
            raise reply
        return reply

    async def _read(self) -> Any:
        length = int.from_bytes(await self._reader.readexactly(LENGTH_BYTES))
        return pickle.loads(await self._reader.readexactly(length))


def _is_key(variable: str) -> bool:
    return variable.startswith("AZUL_") and variable.endswith("_KEY")


class WorkerPool:
    """Up to `size` workers, each started when it is first needed."""

    def __init__(self, size: int) -> None:
        self._workers = [_Worker() for _ in range(size)]
        self._homes: dict[object, _Worker] = {}
        self._releasing: set[asyncio.Task[None]] = set()
        self._bots: list[BotSummary] | None = None

    async def choose(
        self, seat: HostedSeat, game: Game, number: int, limit: float
    ) -> tuple[Move, float]:
        """The bot's move, legal or not, and how long it thought. Raises `SeatFailure`."""
        worker = self._homes.get(seat.key)
        if worker is None:
            worker = self._homes[seat.key] = min(self._workers, key=lambda w: (w.jobs, w.seats))
            worker.seats += 1
        try:
            move, seconds = await worker.run("choose", (seat, game, number, limit), limit)
        except SpecError as error:  # uninstalled since the match was created
            raise SeatFailure("failed_to_start", str(error)) from None
        if seconds > limit:
            raise SeatFailure("timeout", f"no answer within {limit:.3g} s")
        return move, seconds

    def release(self, key: object, result: Result | None) -> None:
        """Lets a seat's bot go, and tells it the result if there is one."""
        if worker := self._homes.pop(key, None):
            worker.seats -= 1
            task = asyncio.create_task(self._release(worker, key, result))
            self._releasing.add(task)
            task.add_done_callback(self._releasing.discard)

    async def check(self, spec: PluginSpec) -> None:
        """Raises `SpecError` if there is no such bot, or it refuses its options."""
        with suppress(SeatFailure):  # a bot that is merely broken forfeits, with its reason
            await self._idlest().run("check", (spec,), _STARTUP_SECONDS)

    async def bots(self) -> list[BotSummary]:
        if self._bots is None:
            self._bots, _ = await self._idlest().run("bots", (), _STARTUP_SECONDS)
        return self._bots

    async def analyze(
        self, spec: PluginSpec | None, game: Game, *, seconds: float, nodes: int | None, count: int
    ) -> list[Candidate]:
        """Raises `SpecError` or `SeatFailure`."""
        limits = {"seconds": seconds, "nodes": nodes, "count": count}
        candidates, _ = await self._idlest().run(
            "analyze", (spec, game, limits), seconds + _ANALYSIS_OVERRUN_SECONDS
        )
        return list(candidates)

    async def close(self) -> None:
        for task in self._releasing:
            task.cancel()
        for worker in self._workers:
            await worker.close()

    def _idlest(self) -> _Worker:
        return min(self._workers, key=lambda worker: worker.jobs)

    async def _release(self, worker: _Worker, key: object, result: Result | None) -> None:
        with suppress(SeatFailure):  # the game is over, so there is nothing left to forfeit
            await worker.run("release", (key, result), _FINISH_SECONDS)
