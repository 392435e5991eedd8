"""A database belongs to one kind of server, and a backup of it can be served."""

import asyncio
import os
import shutil

import pytest

from azul.store import StoreError
from azul.store.opening import open_store
from azul.store.postgres import schema as postgres_schema
from tests.postgres import run_script, sql
from tests.promises.test_stored import STORED, load_postgres_sample
from tests.service.support import Wire

KINDS = ["app", "league", "test"]


@pytest.fixture(params=["data", pytest.param("database", marks=pytest.mark.slow)])
def storage(request, tmp_path):
    is_folder = request.param == "data"
    return {
        request.param: tmp_path / "data" if is_folder else request.getfixturevalue("database_url")
    }


def opens(place, kind):
    async def attempt():
        try:
            await (await open_store(place, kind)).close()
        except StoreError as error:
            assert "needs one of its own" in str(error)
            return False
        return True

    return asyncio.run(attempt())


@pytest.mark.parametrize("first", KINDS)
def test_only_the_kind_that_first_used_a_database_may_open_it(storage, first):
    (place,) = storage.values()
    assert opens(place, first)
    assert [kind for kind in KINDS if opens(place, kind)] == [first]
    assert opens(place, None)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("owner", ["app", "league"])
def test_a_releases_folder_is_refused_untouched_by_the_other_kinds(tmp_path, version, owner):
    folder, sample = tmp_path / "matches", STORED / f"database-{version}.sqlite3"
    folder.mkdir()
    shutil.copy(sample, folder / "azul.sqlite3")
    if owner == "league":
        (tmp_path / "league.sqlite3").touch()
    assert not any(opens(folder, kind) for kind in KINDS if kind != owner)
    assert (folder / "azul.sqlite3").read_bytes() == sample.read_bytes()
    assert opens(folder, owner)


@pytest.mark.slow
@pytest.mark.parametrize("owner", ["app", "league"])
def test_a_releases_postgresql_is_refused_untouched_by_the_other_kinds(database_url, owner):
    load_postgres_sample(database_url, 1)
    if owner == "league":
        league = "CREATE SCHEMA azul_league; CREATE TABLE azul_league.league_facts ()"
        run_script(database_url, f"{league}; UPDATE azul.matches SET id = lpad(id, 16, '0')")
    assert not any(opens(database_url, kind) for kind in KINDS if kind != owner)
    assert sql(database_url, "SELECT * FROM azul.schema_version") == [(1,)]
    assert opens(database_url, owner)


@pytest.mark.slow
def test_postgresql_is_not_migrated_under_a_server_of_an_older_release(database_url):
    load_postgres_sample(database_url, 1)
    living = "SELECT 1, pid, extract(epoch FROM now()), 0, 0, 0, false FROM pg_stat_activity"
    sql(database_url, f"INSERT INTO azul.servers {living} WHERE backend_type = 'checkpointer'")
    with pytest.raises(StoreError, match="stop them all first"):
        asyncio.run(open_store(database_url, "app"))
    sql(database_url, "UPDATE azul.servers SET gone = true")
    assert opens(database_url, "app")
    assert sql(database_url, "TABLE azul.schema_version") == [(len(postgres_schema.MIGRATIONS),)]


def test_a_test_server_takes_no_database_from_the_environment(tmp_path, monkeypatch):
    from azul.cli.commands.serve import command

    configs = []
    monkeypatch.setattr(
        "azul.service.runtime.process.run", lambda config, *_: configs.append(config)
    )
    for name, value in (("AZUL_DATABASE", "postgresql:///real"), ("AZUL_DATA", str(tmp_path))):
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            command.main(["--test-mode"], standalone_mode=False)
    assert [(config.database, config.data) for config in configs] == [("", None)] * 2


def test_a_live_backup_can_be_served(storage, start_azul_server, tmp_path):
    wire = Wire(start_azul_server(**storage))
    table = wire.start(clock={"move_seconds": 600}, labels={"cup": "spring"}, private=True)
    wire.move(table, 3)

    async def back_up():
        store = await open_store(*storage.values(), None)
        await store.back_up(tmp_path / "copy")
        await store.close()

    asyncio.run(back_up())
    assert os.name == "nt" or (tmp_path / "copy/azul.sqlite3").stat().st_mode & 0o077 == 0
    assert not opens(tmp_path / "copy", "app")
    copy = Wire(start_azul_server(data=tmp_path / "copy"))
    assert copy.events(table) == wire.events(table)
    found = copy.ListMatches(
        creator_token=table.creator, labels={"cup": "spring"}, include_private=True
    )
    assert [row.id for row in found.matches] == [table.id]
    assert 590 < copy.get(table).seconds_left <= 600
    copy.move(copy.start())
    copy.move(table)
