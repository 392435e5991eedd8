import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

from azul.store import MatchSearch, StoreError
from azul.store.sqlite import files, schema
from azul.store.sqlite import store as sqlite_store
from azul.store.sqlite.database import SqliteDatabase
from azul.store.sqlite.store import SqliteStore
from azul.testing import ServerProcess
from tests.servers.support import frozen
from tests.service.support import Wire

NAME = "azul.sqlite3"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """A data folder as `kill -9` leaves it, and the same after a clean stop."""
    root = tmp_path_factory.mktemp("originals")
    with ServerProcess(data=root / "stopped", test_mode=False) as server:
        wire = Wire(server)
        for _ in range(10):
            wire.move(wire.start(), 8)
        server.kill()
        shutil.copytree(root / "stopped", root / "killed")
        server.start()
    return root


@pytest.fixture
def data(originals, tmp_path):
    return shutil.copytree(originals / "stopped", tmp_path / "data")


def contents(folder):
    # The -shm file is only an index of the log, which any reader may rebuild.
    return {
        p.name: p.read_bytes() for p in folder.iterdir() if not p.name.endswith(("-shm", "lock"))
    }


def sql(statement):
    def run(path):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(statement)

    return run


def use_migrations(monkeypatch, migrations):
    monkeypatch.setattr(sqlite_store, "SCHEMA", schema.SCHEMA._replace(migrations=migrations))


def rewrite(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize(
    ("harm", "saying"),
    [
        (sql("PRAGMA user_version = 99"), "newer Azul Arena"),
        (sql("PRAGMA application_id = 1"), "another program's tables"),
        (sql("DROP TABLE events"), "damaged"),
        (rewrite(lambda data: b"not a database" * 100), "damaged"),
        (rewrite(lambda data: b"x"), "damaged"),
        (rewrite(lambda data: data[: len(data) // 2]), "damaged"),
        (rewrite(lambda data: data[:-4096] + b"\xff" * 4096), "damaged"),
    ],
)
def test_a_newer_foreign_or_damaged_database_is_refused_and_left_untouched(data, harm, saying):
    harm(data / NAME)
    before = contents(data)
    for _ in range(2):  # a refusal holds no lock either
        with pytest.raises(StoreError, match=saying):
            SqliteStore.serve(data)
    assert contents(data) == before


def test_a_newer_database_keeps_its_write_ahead_log(originals, tmp_path, monkeypatch):
    data = shutil.copytree(originals / "killed", tmp_path / "data")
    before = contents(data)
    use_migrations(monkeypatch, [])
    with pytest.raises(StoreError, match="newer"):
        SqliteStore.serve(data)
    assert before[NAME + "-wal"] and contents(data) == before


def test_the_command_refuses_a_served_or_damaged_folder_in_one_line(
    data, start_azul_server, run_azul
):
    def refusal():
        before = contents(data)
        run = run_azul("serve", "--port", 0, "--data", data)
        assert (run.returncode, run.stdout, contents(data)) == (1, "", before)
        (line,) = [line for line in run.stderr.splitlines() if not line.startswith("note:")]
        return line

    server = start_azul_server(data=data, test_mode=False)
    with frozen(server.pid):  # a running server writes its clock into the folder
        assert "already in use by another server" in refusal()
    assert len(Wire(server).ListMatches().matches) == 10
    server.stop()
    (data / NAME).write_bytes(b"\xff" * 8192)
    assert "is damaged" in refusal()


def unfinished(store):
    async def count():
        try:
            return await store.count_unfinished()
        finally:
            await store.close()

    return asyncio.run(count())


def test_an_older_database_is_migrated_all_the_way_or_not_at_all(data, monkeypatch):
    released, step = schema.MIGRATIONS, "ALTER TABLE matches ADD COLUMN note TEXT"
    use_migrations(monkeypatch, [*released, step, "DROP TABLE no_such_table"])
    with pytest.raises(StoreError, match="no_such_table"):
        SqliteStore.serve(data)

    use_migrations(monkeypatch, [*released, step])
    for _ in range(2):  # the step would fail if any part of a run before it were repeated
        assert unfinished(SqliteStore.serve(data)) == 10
    with closing(sqlite3.connect(data / NAME)) as database:
        assert database.execute("SELECT note FROM matches").fetchall() == [(None,)] * 10


def test_an_older_database_is_read_without_being_migrated(data, monkeypatch):
    before = (data / NAME).read_bytes()
    step = "ALTER TABLE matches ADD COLUMN note TEXT"
    use_migrations(monkeypatch, [*schema.MIGRATIONS, step])
    assert unfinished(SqliteStore.read(data)) == 10
    assert (data / NAME).read_bytes() == before


def test_start_up_and_listing_take_no_more_steps_with_many_finished_matches(data):
    async def steps():
        with closing(sqlite3.connect(data / NAME)) as database:
            store, taken = SqliteStore(SqliteDatabase(database)), []
            database.set_progress_handler(lambda: taken.append(1), 1)
            assert await store.count_unfinished() == len(await store.quiet(1e12, 1)) == 10
            assert store.driven() == []
            for search in (
                MatchSearch(2),
                MatchSearch(),
                MatchSearch(public_only=False),
                MatchSearch(2, creator=b""),
            ):
                assert len(await store.search(search, None, 5)) == 5 * (search.creator is None)
            return len(taken)

    def add_finished(first, count):
        sql(f"""
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
            INSERT INTO matches SELECT NULL, {first} + i, '', NULL, '', i % 2, 1, x'', '', NULL, '',
                0, 3, 0, '', 0, NULL
            FROM n
        """)(data / NAME)

    add_finished(0, 50)
    before = asyncio.run(steps())
    add_finished(50, 5000)
    assert asyncio.run(steps()) == before


def test_a_search_by_common_tags_walks_through_the_rarest_of_them(data):
    sql("""
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000),
            shares(tag, step) AS (VALUES (x'01', 1), (x'02', 20))
        INSERT INTO tags SELECT tag, 1000 + i FROM n, shares WHERE i % step = 0
    """)(data / NAME)

    def steps(*wanted):
        with closing(sqlite3.connect(data / NAME)) as database:
            taken = []
            database.set_progress_handler(lambda: taken.append(1), 100)
            search = MatchSearch(public_only=False, tags=wanted)
            asyncio.run(SqliteStore(SqliteDatabase(database)).search(search, None, 2000))
            return len(taken)

    # A walk through the commoner tag would look at 20 times as many matches.
    assert steps(b"\1", b"\2") == steps(b"\2", b"\1") < 10 * steps(b"\2")


def test_a_folder_may_have_any_name(tmp_path):
    folder = tmp_path / "100% ?mode=rw #ü"
    for _ in range(2):
        assert unfinished(SqliteStore.serve(folder)) == 0
    assert unfinished(SqliteStore.read(folder)) == 0
    with pytest.raises(StoreError, match="not a folder"):
        SqliteStore.serve(folder / NAME)


def test_the_write_ahead_log_shrinks_after_a_large_write(tmp_path):
    log = tmp_path / f"{NAME}-wal"
    with closing(files.open_writer(tmp_path / NAME, schema.SCHEMA, "normal", None)) as connection:
        assert connection.execute("PRAGMA checkpoint_fullfsync").fetchone() == (1,)
        connection.execute("CREATE TABLE ballast AS SELECT zeroblob(50 << 20)")
        assert log.stat().st_size > 50 << 20
        connection.execute("UPDATE clock SET play = 1")
        assert log.stat().st_size <= 48 << 20
