"""Runs work that may take minutes beside the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_Result = TypeVar("_Result")


async def in_background(work: Callable[[], _Result]) -> _Result:
    """Unlike `asyncio.to_thread`, this lets the process end while the work goes on.

    So the work must be safe to cut off, as it must be anyway for `kill -9`.
    """
    future: Future[_Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="league", daemon=True).start()
    return await asyncio.wrap_future(future)
