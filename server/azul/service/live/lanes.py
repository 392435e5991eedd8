"""Queues for the worker processes, with a lane for each address.

Only a few jobs of one address are let through at a time. The rest of its backlog waits in its own
lane, and not in front of other addresses.
"""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic
from weakref import WeakValueDictionary

from azul.service.access.quotas import network_of


class _Lane:
    def __init__(self, width: int) -> None:
        self.places = asyncio.Semaphore(width)
        self.arrivals: OrderedDict[object, float] = OrderedDict()  # of the jobs that wait


class Lanes:
    """Each lane lets `width` jobs through at a time, in the order in which they came."""

    def __init__(self, width: int) -> None:
        self.jobs = 0  # that wait or are through, in all lanes
        self._width = width
        self._lanes = WeakValueDictionary[str, _Lane]()

    @asynccontextmanager
    async def place(self, peer: str) -> AsyncIterator[None]:
        """Waits for the job's turn. Do the job inside the block."""
        lane, job = self._lanes.setdefault(network_of(peer), _Lane(self._width)), object()
        lane.arrivals[job] = monotonic()
        self.jobs += 1
        try:
            async with lane.places:
                del lane.arrivals[job]
                yield
        finally:
            lane.arrivals.pop(job, None)
            self.jobs -= 1

    def longest_wait(self, peer: str) -> float:
        """How long the first job in this address's lane has waited so far."""
        lane = self._lanes.get(network_of(peer))
        return monotonic() - next(iter(lane.arrivals.values())) if lane and lane.arrivals else 0.0
