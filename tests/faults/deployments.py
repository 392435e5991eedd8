"""The servers that the fault test runs on, and the faults that it deals them."""

import asyncio
import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, closing

from azul.testing import ServerProcess
from tests.faults.proxy import Proxy
from tests.faults.sabotage import sabotaging
from tests.postgres import Postgres, programs, run_script
from tests.servers.support import ADMIN_KEY, frozen

FLAGS = ["--admin-key", ADMIN_KEY, "--workers", 1]
FAULT_SECONDS = 4  # past the heartbeat's limit, and past a 3 s clock


class Deployment:
    """Servers behind proxies. Each fault is a method that returns once its damage is repaired."""

    def __init__(self, stack):
        self.servers, self.kinds, self.counts = [], [self.kill], Counter()
        self._stack, self._due = stack, []
        self._sabotage = None

    async def start(self, count, **storage):
        env = self._sabotage and self._sabotage.env
        for _ in range(count):  # in a thread, since a proxy may run on this loop
            options = {"test_mode": False, "http": True, "env": env, **storage}
            server = await asyncio.to_thread(ServerProcess, *FLAGS, **options)
            self._stack.push_async_callback(asyncio.to_thread, server.close)
            self.servers.append(server)
        self.front = await self._proxy(server.address for server in self.servers)
        self.http_front = await self._proxy(server.http_address for server in self.servers)

    async def strike(self, rng):
        """Deals each kind of fault once, in any order, before any of them again."""
        self._due = self._due or rng.sample(self.kinds, len(self.kinds))
        fault = self._due.pop()
        self.counts[fault.__name__] += 1
        await fault(rng)

    async def kill(self, rng):
        await asyncio.to_thread(rng.choice(self.servers).restart)

    async def slow_flush(self, rng):
        with self._sabotage.flushes("slow"):
            await asyncio.sleep(FAULT_SECONDS)

    async def step_clock(self, rng):
        self._sabotage.set_clock(
            rng.choice([n for n in (-20, 0, 20) if n != self._sabotage.offset])
        )
        await asyncio.sleep(1.5)

    async def restore(self):
        """Goes back to what `back_up` has kept, and so loses all that came after."""
        for server in self.servers:
            await asyncio.to_thread(server.stop)
        await asyncio.to_thread(self._put_backup_in_place)
        for server in self.servers:
            await asyncio.to_thread(server.start)

    def _add_sabotage(self):
        self._sabotage = self._stack.enter_context(sabotaging())
        self.kinds += [self.slow_flush, self.step_clock, self.lock_table]

    async def _proxy(self, addresses):
        ports = [int(address.rpartition(":")[2]) for address in addresses]
        return await self._stack.enter_async_context(Proxy(*ports))


class OnSqlite(Deployment):
    async def set_up(self, folder, sabotaged):
        self._data, self._backup = folder / "data", folder / "backup.sqlite3"
        if sabotaged:
            self._add_sabotage()
        await self.start(1, data=self._data)

    async def lock_table(self, rng):
        with self._connection() as other:
            await asyncio.to_thread(other.execute, "BEGIN IMMEDIATE")
            await asyncio.sleep(1.5)  # a change that waits for 3 seconds is refused for good

    def back_up(self):
        with self._connection() as database:
            database.execute("VACUUM INTO ?", [str(self._backup)])

    def _put_backup_in_place(self):
        shutil.rmtree(self._data)
        self._data.mkdir()
        shutil.copy(self._backup, self._data / "azul.sqlite3")

    def _connection(self):
        file = self._data / "azul.sqlite3"
        return closing(sqlite3.connect(file, 60, isolation_level=None, check_same_thread=False))


class OnPostgres(Deployment):
    async def set_up(self):
        self._add_sabotage()
        self.kinds += [self.stop, self.freeze, self.crash_database, self.cut_commits]
        self._postgres = self._stack.enter_context(Postgres(env=self._sabotage.env))
        self._to_database = await self._stack.enter_async_context(Proxy(self._postgres.port))
        await self.start(3, database=self._postgres.url(port=self._to_database.port))

    async def stop(self, rng):
        server = rng.choice(self.servers)
        assert await asyncio.to_thread(server.stop) == 0
        await asyncio.to_thread(server.start)

    async def freeze(self, rng):
        with frozen(rng.choice(self.servers).pid):
            await asyncio.sleep(FAULT_SECONDS)

    async def crash_database(self, rng):
        await asyncio.to_thread(self._postgres.crash)
        await asyncio.sleep(rng.uniform(0, 2))
        await asyncio.to_thread(self._postgres.start)

    async def cut_commits(self, rng):
        await self._to_database.cut(rng)

    async def lock_table(self, rng):
        """For longer than a statement may wait."""
        table = rng.choice(["matches", "events", "feed", "clock"])
        script = f"BEGIN; LOCK azul.{table}; SELECT pg_sleep(5.5); COMMIT;"
        await asyncio.to_thread(run_script, self._postgres.url(), script)

    def back_up(self):
        command = [programs() / "pg_dump", "--schema=azul", self._postgres.url()]
        self._dump = subprocess.check_output(command, text=True)

    def _put_backup_in_place(self):
        dropping = "SET client_min_messages = warning; DROP SCHEMA azul CASCADE;"
        run_script(self._postgres.url(), dropping + self._dump)


@asynccontextmanager
async def deployed(kind, *arguments):
    async with AsyncExitStack() as stack:
        deployment = kind(stack)
        await deployment.set_up(*arguments)
        yield deployment
