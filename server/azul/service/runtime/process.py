"""Runs a server as the whole of a process: its loop, its signals and its parent."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from azul.service.config import Config
from azul.service.runtime.server import Extension, Server


def run(
    config: Config,
    ready: Callable[[Server], None],
    parent: int | None = None,
    extensions: Sequence[Extension] = (),
) -> None:
    """Serves until SIGTERM or SIGINT, or until `parent` is no longer this process's parent."""
    _allow_many_connections()
    if sys.platform == "win32":
        asyncio.run(_serve(Server(config, extensions), ready, parent))
    else:
        from azul.service.runtime.loop import BatchingLoop

        with asyncio.Runner(loop_factory=BatchingLoop) as runner:
            runner.run(_serve(Server(config, extensions), ready, parent))


def stop_signal(parent: int | None) -> asyncio.Event:
    """An event that SIGTERM, SIGINT or the end of `parent` sets."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def terminate() -> None:
        # Only the first counts. A service manager sends one, and `--processes` passes on another.
        loop.add_signal_handler(signal.SIGTERM, lambda: None)
        stop.set()

    with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels the main task instead
        loop.add_signal_handler(signal.SIGTERM, terminate)
        loop.add_signal_handler(signal.SIGINT, stop.set)

    def watch_parent() -> None:
        if os.getppid() == parent:
            loop.call_later(0.2, watch_parent)
        else:
            stop.set()

    if parent is not None:
        watch_parent()
    return stop


async def _serve(server: Server, ready: Callable[[Server], None], parent: int | None) -> None:
    stop = stop_signal(parent)
    async with server:
        # Matches make little garbage in cycles, and each full collection pauses all of them.
        gc.freeze()
        gc.set_threshold(20_000, 20, 20)
        # While another thread runs Python, the loop waits this long after each system call.
        sys.setswitchinterval(0.0005)
        ready(server)
        await stop.wait()
        stop.clear()
        await server.drain()
        with suppress(TimeoutError):  # Ctrl-C ends the wait
            await asyncio.wait_for(stop.wait(), server.config.drain_seconds)


def _allow_many_connections() -> None:
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
