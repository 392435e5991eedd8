"""Keeps gRPC's threads from interrupting the event loop, while that loop is busy.

Each message wakes two of those threads, and Linux lets a waking thread take a busy core at once.
As batch threads they wait their turn and find more to do, which saves a busy server about a fifth
of its CPU. The price is that on a full machine a move can reach the referee milliseconds late, on
its player's clock. So a quiet server, which would gain nothing, leaves the threads as they are.
"""

import asyncio
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_SECONDS_BETWEEN_LOOKS = 0.5
# The share of a core from which the loop counts as busy. It is low because a loop on PostgreSQL
# spends much of its time waiting for the database, even under full load.
_BUSY = 1 / 3


async def favor_a_busy_loop() -> None:
    """Runs until it is cancelled. It leaves alone a policy that the operator chose."""
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        return
    favored = False
    while True:
        used, began = time.thread_time(), time.monotonic()
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        busy = time.thread_time() - used > _BUSY * (time.monotonic() - began)
        if busy != favored:
            favored = busy
            _schedule_other_threads(os.SCHED_BATCH if busy else os.SCHED_OTHER)


def _schedule_other_threads(policy: int) -> None:
    if sys.platform != "linux":
        return
    with suppress(OSError):  # there may be no /proc
        threads = {int(entry.name) for entry in Path("/proc/self/task").iterdir()}
        for thread in threads - {threading.get_native_id()}:
            with suppress(OSError):  # it may have ended, or a container may forbid this
                os.sched_setscheduler(thread, policy, os.sched_param(0))
