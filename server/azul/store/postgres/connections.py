"""Connects to PostgreSQL, limits every wait, and turns failures into the store's own errors."""

import asyncio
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
            await _prepare(connection)
    return connection


class ConnectionPool:
    """Runs single statements. None opens a transaction and then waits for this process, so a
    server that freezes holds no lock that the others need."""

    def __init__(self, pool: "asyncpg.Pool[Any]") -> None:
        self._pool = pool

    @staticmethod
    async def open(url: str) -> "ConnectionPool":
        pool = await asyncpg.create_pool(
            url, min_size=0, max_size=_POOL_SIZE, init=_prepare, reset=_keep_settings
        )
        return ConnectionPool(pool)

    async def fetch(self, sql: str, *values: object) -> list[Any]:
        try:
            with store_errors():
                async with asyncio.timeout(SECONDS) as limit, self._pool.acquire() as connection:
                    try:
                        return await connection.fetch(sql, *values)
                    except asyncio.CancelledError:
                        if limit.expired():  # or the pool would wait for it without end
                            connection.terminate()
                        raise
        except StoreUnavailable:
            await self._pool.expire_connections()  # the idle ones are probably lost too
            raise

    def close(self) -> None:
        self._pool.terminate()


async def _prepare(connection: "asyncpg.Connection[Any]") -> None:
    await connection.execute(_SETTINGS)


async def _keep_settings(connection: "asyncpg.Connection[Any]") -> None:
    """Stands in for the pool's own reset, which would cost a second round trip for each query."""


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__
