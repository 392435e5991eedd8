"""Keeps one caller's long work from holding the event loop, which all matches share."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter, thread_time
from typing import TypeVar

from azul.service.access.quotas import Rate

_T = TypeVar("_T")

_SLICE_SECONDS = 0.001
_MANY_BYTES = 2**20  # from this size on, `bytes.join` lets other threads run
_SECONDS_A_REQUEST = 0.0002  # about the CPU time of an ordinary call


class LongWork:
    """Runs work in slices or in a thread, and charges its CPU time to the caller's rate."""

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._queue = asyncio.Lock()
        # One thread, because each busy thread takes the interpreter from the loop in its turn.
        self._thread = ThreadPoolExecutor(1, "long-work")

    async def give_way(self) -> None:
        """Lets the loop run. However many callers wait here, one goes on in each of its passes."""
        async with self._queue:
            await asyncio.sleep(0)

    async def in_slices(self, items: Iterable[_T], peer: str) -> AsyncIterator[_T]:
        """Yields the items, and gives way whenever making and using them has taken a millisecond.

        The loop over them must not await anything else, or others' work would be charged too.
        """
        began = perf_counter()
        cpu_before = None  # asking costs a system call, so the first slice is not charged
        for item in items:
            yield item
            if perf_counter() - began > _SLICE_SECONDS:
                if cpu_before is not None:
                    self._rate.charge(peer, (thread_time() - cpu_before) / _SECONDS_A_REQUEST)
                await self.give_way()
                began, cpu_before = perf_counter(), thread_time()

    async def joined(self, pieces: list[bytes], peer: str) -> bytes:
        """`b"".join(pieces)`, in the thread if that is a lot to copy."""
        if sum(map(len, pieces)) < _MANY_BYTES:
            return b"".join(pieces)
        return await self.in_thread(lambda: b"".join(pieces), peer)

    async def in_thread(self, work: Callable[[], _T], peer: str) -> _T:
        """For work that can't be cut into slices. It must touch nothing that the loop changes."""
        used = 0.0

        def timed() -> _T:
            nonlocal used
            began = thread_time()
            try:
                return work()
            finally:
                used = thread_time() - began

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, timed)
        finally:
            self._rate.charge(peer, used / _SECONDS_A_REQUEST)
