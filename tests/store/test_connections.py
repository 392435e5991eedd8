"""The pool of connections, on a real PostgreSQL."""

import asyncio
from contextlib import closing

import pytest

from azul.store import StoreError, StoreUnavailable
from azul.store.postgres.connections import ConnectionPool

pytestmark = pytest.mark.slow


def with_pool(url, test):
    async def run():
        with closing(ConnectionPool(url)) as pool:
            await test(pool)

    asyncio.run(run())


async def backend(pool, seconds=0):
    return (await pool.fetch("SELECT pg_backend_pid(), pg_sleep($1)", seconds))[0][0]


def test_a_crowd_of_queries_shares_six_connections(database_url):
    async def test(pool):
        first = set(await asyncio.gather(*[backend(pool, 0.02) for _ in range(30)]))
        assert 1 < len(first) <= 6
        assert {await backend(pool) for _ in first} == first

    with_pool(database_url, test)


def test_cancelled_and_failed_queries_cost_no_place_and_leave_no_answer_behind(database_url):
    async def test(pool):
        for number in range(10):
            await backend(pool)
            slow = asyncio.create_task(backend(pool, 1))
            await asyncio.sleep(0.01)
            slow.cancel()
            with pytest.raises(StoreError, match="division by zero"):
                await pool.fetch("SELECT 1 / 0")
            assert (await pool.fetch("SELECT $1::integer", number))[0][0] == number

    with_pool(database_url, test)


def test_a_connection_that_ended_while_idle_is_replaced_unnoticed(database_url):
    async def test(pool):
        ended = await backend(pool)
        with closing(ConnectionPool(database_url)) as other:
            await other.fetch("SELECT pg_terminate_backend($1, 4000)", ended)
            await backend(other, 0.05)
        assert await backend(pool) != ended

    with_pool(database_url, test)


def test_a_closed_pool_opens_no_connection(database_url):
    async def test(pool):
        pool.close()
        with pytest.raises(StoreUnavailable, match="closed"):
            await backend(pool)

    with_pool(database_url, test)
