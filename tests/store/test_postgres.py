"""Connecting to a real PostgreSQL: its URLs, poolers, locks and lost commits."""

import asyncio
import os
import random
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from azul.store import StoreError, StoreUnavailable
from azul.store.database import open_database
from tests.faults.proxy import Proxy
from tests.postgres import PASSWORD, Postgres, as_its_user, require_postgres, sql
from tests.service.support import until
from tests.store.test_database import FIRST, note, opened, schema

pytestmark = pytest.mark.slow


def ask(url, query="SELECT 1"):
    async def run():
        async with opened(url) as database:
            return (await database.rows(query))[0][0]

    return asyncio.run(run())


@pytest.mark.parametrize(
    "parameters",
    [
        "connect_timeout=10&keepalives=1&keepalives_idle=30&tcp_user_timeout=9000",
        "gssencmode=disable&channel_binding=prefer&sslmode=prefer&client_encoding=UTF8",
        "options=-c%20work_mem%3D8MB&target_session_attrs=read-write&fallback_application_name=x",
        "hostaddr=127.0.0.1&sslrootcert=&",
    ],
)
def test_a_url_that_psql_takes_is_taken(database_url, parameters):
    url = f"{database_url}?application_name=a+b&{parameters}"
    assert ask(url, "SHOW application_name") == "a+b"


def test_a_check_that_the_driver_cannot_make_is_not_dropped_in_silence(database_url):
    with pytest.raises(StoreError, match="gssencmode"):
        ask(f"{database_url}?gssencmode=require")


def test_a_certificate_is_checked_against_a_file_or_the_systems_roots(monkeypatch, tmp_path):
    require_postgres()
    monkeypatch.setenv("HOME", str(tmp_path))
    with Postgres(tls=True) as postgres:
        for parameters, cause in {
            "sslmode=verify-full": "root certificate file",
            "sslmode=verify-full&sslrootcert=missing.crt": "cannot read missing.crt",
            "sslrootcert=system": "certificate verify failed",
            "sslmode=require&channel_binding=require": "certificate verify failed",
            "sslrootcert=system&sslmode=require": "needs `sslmode=verify-full`",
        }.items():
            with pytest.raises(StoreError, match=cause):
                ask(f"{postgres.url()}?{parameters}")
        is_encrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        own_root = f"sslmode=verify-full&sslrootcert={postgres.certificate}"
        assert ask(f"{postgres.url()}?{own_root}", is_encrypted)
        monkeypatch.setenv("SSL_CERT_FILE", str(postgres.certificate))
        assert ask(f"{postgres.url()}?sslrootcert=system", is_encrypted)


def test_a_commit_is_flushed_though_the_database_would_not_by_default(database_url):
    assert ask(f"{database_url}?synchronous_commit=off", "SHOW synchronous_commit") == "on"


@contextmanager
def pgbouncer(postgres, settings):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("it needs PgBouncer")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        Path(folder, "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=azul password={PASSWORD}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nauth_type = any\n"
            f"unix_socket_dir =\n{settings}\n"
        )
        with subprocess.Popen(as_its_user(program, "-q", f"{folder}/ini")) as pooler:
            try:
                until(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
                yield port
            finally:
                pooler.kill()


@pytest.mark.parametrize("more", ["", "server_round_robin = 1\nmin_pool_size = 3"])
def test_a_pooler_in_transaction_mode_is_refused_and_left_clean(postgres, database_url, more):
    name = database_url.rpartition("/")[2]
    with pgbouncer(postgres, f"pool_mode = transaction\n{more}") as port:
        with pytest.raises(StoreError, match="transaction mode"):
            ask(postgres.url(name, port))
        command = [shutil.which("psql"), "-Atc", "SHOW search_path", postgres.url(name, port)]
        assert "ours" not in subprocess.check_output(command, text=True)
    assert not sql(database_url, "SELECT FROM pg_namespace WHERE nspname = 'ours'")


def test_a_pooler_in_session_mode_works(postgres, database_url):
    with pgbouncer(postgres, "pool_mode = session") as port:
        assert ask(postgres.url(database_url.rpartition("/")[2], port)) == 1


def test_statements_that_wait_for_a_locked_table_are_given_up_and_use_up_no_connections(
    database_url,
):
    import asyncpg

    async def test():
        database = await open_database(database_url, schema(FIRST)._replace(patience=0.2))
        other = await asyncpg.connect(database_url)
        async with other.transaction():
            await other.execute("LOCK ours.notes")
            for _ in range(3):
                reads = [database.rows("SELECT * FROM notes") for _ in range(8)]
                errors = await asyncio.gather(*reads, return_exceptions=True)
                assert {type(error) for error in errors} == {StoreUnavailable}
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND database IS NOT NULL"
            await asyncio.sleep(0.3)
            assert await other.fetchval(waiting) == 0
        assert await database.rows("SELECT * FROM notes") == []
        await other.close()
        await database.close()

    asyncio.run(test())


def test_cancelled_and_failed_statements_cost_no_place_and_leave_no_answer_behind(database_url):
    async def test():
        async with opened(database_url) as database:
            for number in range(10):
                slow = asyncio.create_task(database.rows("SELECT pg_sleep(1)"))
                await asyncio.sleep(0.01)
                slow.cancel()
                with pytest.raises(StoreError, match="division by zero"):
                    await database.rows("SELECT 1 / 0")
                assert await database.rows("SELECT $1::integer", number) == [(number,)]

    asyncio.run(test())


def test_a_write_that_raises_was_not_made_though_replies_are_lost(postgres, database_url):
    async def test():
        rng, made = random.Random(1), []
        async with Proxy(postgres.port) as proxy:
            url = postgres.url(database_url.rpartition("/")[2], proxy.port)
            async with opened(url) as database:
                for number in range(60):
                    writing = asyncio.create_task(database.write(note(number)))
                    await asyncio.sleep(rng.uniform(0, 0.004))
                    await proxy.cut(rng)
                    (error,) = await asyncio.gather(writing, return_exceptions=True)
                    assert error is None or isinstance(error, StoreUnavailable)
                    made += [(number,)] * (error is None)
        return made

    made = asyncio.run(test())
    assert made and sql(database_url, "SELECT id FROM ours.notes ORDER BY id") == made
