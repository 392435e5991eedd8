"""The servers that the fault test runs on, and the faults that it deals them."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager

from azul.testing import ServerProcess
from tests.faults.proxy import Proxy
from tests.postgres import Postgres
from tests.servers.support import ADMIN_KEY, frozen

FLAGS = ["--admin-key", ADMIN_KEY, "--workers", 1]
FREEZE_SECONDS = 4  # past the heartbeat's limit, and past a 3 s clock


class Deployment:
    """Servers behind a proxy. Each fault is a method that returns once its damage is repaired."""

    def __init__(self, servers, front, postgres=None, to_database=None):
        self.servers, self.front = servers, front
        self._postgres, self._to_database = postgres, to_database
        self._kinds = [self.kill]
        if postgres:
            self._kinds += [self.stop, self.freeze, self.crash_database, self.cut_commits]
        self._due = []
        self.counts = Counter()

    async def strike(self, rng):
        """Deals each kind of fault once, in any order, before any of them again."""
        self._due = self._due or rng.sample(self._kinds, len(self._kinds))
        fault = self._due.pop()
        self.counts[fault.__name__] += 1
        await fault(rng)

    async def kill(self, rng):
        await asyncio.to_thread(rng.choice(self.servers).restart)

    async def stop(self, rng):
        server = rng.choice(self.servers)
        assert await asyncio.to_thread(server.stop) == 0
        await asyncio.to_thread(server.start)

    async def freeze(self, rng):
        with frozen(rng.choice(self.servers).pid):
            await asyncio.sleep(FREEZE_SECONDS)

    async def crash_database(self, rng):
        await asyncio.to_thread(self._postgres.crash)
        await asyncio.sleep(rng.uniform(0, 2))
        await asyncio.to_thread(self._postgres.start)

    async def cut_commits(self, rng):
        await self._to_database.cut(rng)


@asynccontextmanager
async def one_server(folder):
    with ServerProcess(*FLAGS, data=folder, test_mode=False) as server:
        async with Proxy(_port_of(server)) as front:
            yield Deployment([server], front)


@asynccontextmanager
async def three_servers():
    async with AsyncExitStack() as stack:
        postgres = stack.enter_context(Postgres())
        to_database = await stack.enter_async_context(Proxy(postgres.port))
        url, servers = postgres.url(port=to_database.port), []
        for _ in range(3):  # in a thread, since the proxy runs on this loop
            server = await asyncio.to_thread(ServerProcess, *FLAGS, database=url, test_mode=False)
            stack.push_async_callback(asyncio.to_thread, server.close)
            servers.append(server)
        front = await stack.enter_async_context(Proxy(*map(_port_of, servers)))
        yield Deployment(servers, front, postgres, to_database)


def _port_of(server):
    return int(server.address.rpartition(":")[2])
