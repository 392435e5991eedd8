"""Connects to PostgreSQL, limits every wait, and turns failures into the store's own errors."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import asyncpg

from azul.store.postgres import address
from azul.store.protocol import StoreError, StoreUnavailable

SECONDS = 5.0  # a database that is silent for this long counts as out of reach
_POOL_SIZE = 6

# Every query here is a walk along an index. These keep a plan that was made while a table was
# small from scanning it once it is large, and spare the planning of each call.
_SETTINGS = """
    SET search_path = azul;
    SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET plan_cache_mode = force_generic_plan; SET jit = off;
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '5s';
"""
_PASSING = (
    OSError,  # which includes TimeoutError
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,  # it is starting, stopping, or has crashed
    asyncpg.TooManyConnectionsError,
    asyncpg.ReadOnlySQLTransactionError,  # after a failover, this was the old primary
    asyncpg.TransactionRollbackError,
)


@contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise StoreUnavailable(f"no answer within {SECONDS:g} seconds") from error
    except _PASSING as error:
        raise StoreUnavailable(_one_line(error)) from error
    except asyncpg.PostgresError as error:
        raise StoreError(_one_line(error)) from error


async def connect(url: str) -> "asyncpg.Connection[Any]":
    """A connection of its own, outside the pool."""
    with store_errors():
        async with asyncio.timeout(SECONDS):
            try:
                connection: asyncpg.Connection[Any] = await asyncpg.connect(url)
            except ValueError:  # its text may quote a piece of the password
                raise address.malformed() from None
            await connection.execute(_SETTINGS)
    return connection


class ConnectionPool:
    """Runs single statements. None opens a transaction and then waits for this process, so a
    server that freezes holds no lock that the others need.

    It stands in for asyncpg's own pool, which starts a task and a timer each time a connection is
    given back. A single statement leaves nothing behind that needs such cleaning.
    """

    def __init__(self, url: str) -> None:
        self._url = url
        self._places = asyncio.Semaphore(_POOL_SIZE)
        # They take turns, so that none is silent for long enough to be dropped by a firewall.
        self._idle: deque[asyncpg.Connection[Any]] = deque()
        self._closed = False

    async def fetch(self, sql: str, *values: object) -> list[Any]:
        try:
            with store_errors():
                async with asyncio.timeout(SECONDS), self._places:
                    return await self._fetch(sql, values)
        except StoreUnavailable:
            self._drop_idle()  # they are probably lost too
            raise

    def close(self) -> None:
        self._closed = True
        self._drop_idle()

    async def _fetch(self, sql: str, values: tuple[object, ...]) -> list[Any]:
        if self._closed:
            raise StoreUnavailable("the store is closed")
        while self._idle and self._idle[0].is_closed():
            self._idle.popleft()
        connection = self._idle.popleft() if self._idle else await connect(self._url)
        try:
            rows: list[Any] = await connection.fetch(sql, *values)
        except BaseException:
            connection.terminate()  # after a cancellation it may still be busy
            raise
        self._idle.append(connection)
        if self._closed:
            self._drop_idle()
        return rows

    def _drop_idle(self) -> None:
        while self._idle:
            self._idle.pop().terminate()


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__
