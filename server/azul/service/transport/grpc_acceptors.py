"""Lets a gRPC server accept many new calls at once.

`grpc.aio` asks gRPC's core for one new call of a method, and asks again only some passes of the
event loop after it came. On a busy server a pass takes long, so only a few calls start each second
while open streams go on at full speed. The core takes any number of such requests, but `grpc.aio`
has no setting for that. So this does what its own loop does, with its private functions, and does
nothing if a later version has changed them.
"""

import asyncio
import inspect
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

import grpc

_ACCEPTORS = 256  # for each method; all of them together take about 2 MB
_core: Any = import_module("grpc._cython.cygrpc")
_PARAMETERS = {
    "_handle_rpc": "method_name method_resolver interceptors rpc_state loop concurrency_exceeded",
    "_schedule_rpc_coro": "rpc_coro rpc_state loop method_name",
}

_tasks: set[asyncio.Task[None]] = set()  # the loop itself keeps only weak references


def is_possible() -> bool:
    def parameters(name: str) -> str:
        return " ".join(inspect.signature(getattr(_core, name, lambda: None)).parameters)

    names = (
        hasattr(_core, "_MethodResolver"),
        hasattr(_core.AioServer, "_request_registered_call"),
    )
    return all(names) and all(parameters(name) == known for name, known in _PARAMETERS.items())


def accept_many(server: grpc.aio.Server, registered: Mapping[str, Any]) -> None:
    """Takes a started server, and its registered handlers by their paths."""
    if is_possible():
        resolver = _core._MethodResolver([], dict(registered))
        for path in list(registered) * _ACCEPTORS:
            _start(_accept(server._server, resolver, path))  # type: ignore[attr-defined]


async def _accept(server: Any, resolver: Any, path: str) -> None:
    loop = asyncio.get_running_loop()
    with suppress(_core._RequestCallError):  # the server is stopping
        while server.is_running():
            call = await server._request_registered_call(path.encode())
            handling = _core._handle_rpc(path, resolver, (), call, loop, False)
            _start(_core._schedule_rpc_coro(handling, call, loop, path))


def _start(work: Any) -> None:
    task = asyncio.get_running_loop().create_task(work)
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)
