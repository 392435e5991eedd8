"""The one event loop of a process, on which the `async` bots in it run."""

import asyncio
import os
import threading
from collections.abc import Awaitable
from functools import cache


def bots_loop() -> asyncio.AbstractEventLoop:
    """It has a thread of its own, so that a caller may be running another loop."""
    return _loop_of(os.getpid())


def awaited(reply: Awaitable[object]) -> object:
    async def wait() -> object:
        try:
            return await reply
        except SystemExit as error:  # it would stop the loop, and leave the caller waiting
            raise RuntimeError("the bot called exit") from error

    return asyncio.run_coroutine_threadsafe(wait(), bots_loop()).result()


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="async bots", daemon=True).start()
    return loop
