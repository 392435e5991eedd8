"""Runs several servers on the same ports, for `azul serve --processes`.

The servers share nothing but the database, just as they would on different machines. Linux deals
new connections among them. This process only starts them, replaces any that ends, and stops them.
"""

import asyncio
import logging
import sys
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from azul import __version__
from azul.service.config import Config, ServingError
from azul.service.runtime.member import Member
from azul.service.runtime.process import stop_signal
from azul.service.runtime.server import Addresses
from azul.service.transport import ports

_SECONDS_TO_RESTART = 1

_log = logging.getLogger("azul.service")


def run_group(
    config: Config,
    count: int,
    log_level: str,
    ready: Callable[[Addresses], None],
    parent: int | None = None,
) -> None:
    """Serves until SIGTERM or SIGINT, or until `parent` ends. Raises `ServingError`."""
    config.check()
    if not config.database:
        raise ServingError("--processes needs --database: only PostgreSQL can be shared")
    if config.unix or config.test_mode:
        raise ServingError(
            f"--processes can't go with {'--unix' if config.unix else '--test-mode'}"
        )
    if sys.platform != "linux":
        raise ServingError("--processes needs Linux; elsewhere, give each server a port of its own")
    asyncio.run(_serve(config, count, log_level, ready, parent))


async def _serve(
    config: Config,
    count: int,
    log_level: str,
    ready: Callable[[Addresses], None],
    parent: int | None,
) -> None:
    stop = stop_signal(parent)
    async with AsyncExitStack() as stack:
        shared, addresses = _reserve_ports(config, stack)
        members = [Member(shared, number, log_level) for number in range(1, count + 1)]
        if config.metrics_port is not None:
            addresses["metrics"] = _serve_metrics(config.host, config.metrics_port, members, stack)
        stack.push_async_callback(_stop_all, members)

        async def run_all() -> None:
            await asyncio.gather(*(member.start() for member in members))
            _log.info("serving", extra={**addresses, "version": __version__, "processes": count})
            ready(addresses)
            await asyncio.gather(*map(_replace_when_ended, members))

        running = asyncio.create_task(run_all())
        stack.callback(running.cancel)
        running.add_done_callback(lambda _: stop.set())
        await stop.wait()
        if running.done():
            running.result()


def _reserve_ports(config: Config, stack: AsyncExitStack) -> tuple[Config, Addresses]:
    """Returns the members' settings, in which a port of 0 has become a free one."""

    def reserve(wanted: int) -> tuple[str, int]:
        host, port = ports.free_address(config.host, wanted)  # refuses another group's port too
        stack.enter_context(ports.bind(host, port, shared=True))
        return host, port

    host, port = reserve(config.port)
    stack.enter_context(ports.without_ipv6(host, port))
    http_port = None if config.http_port is None else reserve(config.http_port)[1]
    if http_port == port:
        raise ServingError("--port and --http-port must differ")
    metrics_port = None if config.metrics_port is None else 0
    shared = replace(
        config, port=port, http_port=http_port, metrics_port=metrics_port, shares_ports=True
    )
    http = None if http_port is None else ports.joined(host, http_port)
    return shared, {"grpc": ports.joined(host, port), "http": http, "metrics": None}


def _serve_metrics(host: str, port: int, members: Sequence[Member], stack: AsyncExitStack) -> str:
    from azul.service.runtime.prometheus import metrics_of_group, serve_metrics

    host, _ = ports.free_address(host, port)
    registry = metrics_of_group(lambda: {each.number: each.metrics_address for each in members})
    port, stop = serve_metrics(registry, host, port)
    stack.callback(stop)
    return ports.joined(host, port)


async def _replace_when_ended(member: Member) -> None:
    while True:
        status = await member.ended()
        # Ctrl-C ends the members too. The group's own stop then cancels this task as it waits.
        await asyncio.sleep(_SECONDS_TO_RESTART)
        _log.warning("restarting a server", extra={"server": member.number, "status": status})
        try:
            await member.start()
        except ServingError as error:
            _log.error("a server cannot start", extra={"server": member.number, "cause": error})


async def _stop_all(members: Sequence[Member]) -> None:
    await asyncio.gather(*(member.stop() for member in members))
