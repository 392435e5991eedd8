"""What a release stored keeps opening. The samples in stored/ never change: add new ones."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from azul import Game, Record, Rules, read_records
from azul.rules import bot_seed, secret_from_seed
from azul.store.postgres import schema as postgres_schema
from azul.store.sqlite.schema import MIGRATIONS
from azul.testing import ServerProcess
from tests.postgres import run_script

STORED = Path(__file__).with_name("stored")
ADMIN = "the-admin-key-of-the-samples"
CREATOR = "sample-token-of-creator"


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_database_of_each_version_opens_whole_and_its_matches_go_on(version, tmp_path, run_azul):
    shutil.copy(STORED / f"database-{version}.sqlite3", tmp_path / "azul.sqlite3")
    check_sample(f"database-{version}", run_azul, data=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_database_of_each_version_moves_whole_to_postgresql(
    version, tmp_path, database_url, run_azul
):
    shutil.copy(STORED / f"database-{version}.sqlite3", tmp_path / "azul.sqlite3")
    assert run_azul("migrate", "--data", tmp_path, "--database", database_url).returncode == 0
    check_sample(f"database-{version}", run_azul, database=database_url)


@pytest.mark.slow
@pytest.mark.parametrize("version", range(1, len(postgres_schema.MIGRATIONS) + 1))
def test_a_postgresql_schema_of_each_version_opens_whole(version, database_url, run_azul):
    load_postgres_sample(database_url, version)
    check_sample(f"postgres-{version}", run_azul, database=database_url)


def test_a_damaged_match_of_the_first_schema_stops_no_migration_and_can_be_deleted(tmp_path):
    shutil.copy(STORED / "database-1.sqlite3", tmp_path / "azul.sqlite3")
    with closing(sqlite3.connect(tmp_path / "azul.sqlite3")) as database, database:
        [(key, damaged)] = database.execute("SELECT key, id FROM matches WHERE status = 2")
        database.execute("UPDATE events SET event = x'ff' WHERE match = ? AND number = 5", [key])
    server = ServerProcess("--admin-key", ADMIN, data=tmp_path, test_mode=False)
    with server, server.client(api_key=ADMIN) as client:
        assert damaged in [row.id for row in client.list_matches(include_private=True).matches]
        client.delete_match(damaged)


def load_postgres_sample(database_url, version):
    steps = [
        "CREATE SCHEMA azul; SET search_path = azul",
        *postgres_schema.MIGRATIONS[:version],
        f"UPDATE schema_version SET version = {version}",
        (STORED / f"postgres-{version}.sql").read_text(),
    ]
    run_script(database_url, ";\n".join(steps))


def check_sample(name, run_azul, **storage):
    matches = json.loads((STORED / f"{name}.json").read_text())
    with (
        ServerProcess("--admin-key", ADMIN, **storage, test_mode=False) as server,
        server.client(api_key=ADMIN) as client,
    ):
        for stored in matches.values():
            match = client.get_match(stored["id"], token=CREATOR)
            frames = client.poll_events(stored["id"], token=CREATOR, wait_seconds=0.01).frames
            assert (match.state.position, len(frames)) == (stored["position"], stored["events"])
        listed = client.list_matches(creator_token=CREATOR, include_private=True).matches
        [finished] = [row for row in listed if row.id == matches["finished"]["id"]]
        assert finished.moves > 0 and len(listed) == len(matches)
        for row in listed:
            match = client.get_match(row.id, token=CREATOR)
            assert (row.status, row.turn, row.moves) == (match.status, match.turn, match.moves)
        feed = [entry for entry in client.poll_feed(wait_seconds=0) if not entry.deleted]
        assert len(feed) == sum(stored["events"] for stored in matches.values())
        assert any(entry.HasField("to_move") for entry in feed)

        running = matches["running"]["id"]
        seats = [client.seat(running, f"sample-token-of-seat-{seat}") for seat in (0, 1)]
        while not (match := seats[0].get_match()).HasField("result"):
            seats[match.state.to_move].submit(match.legal_moves[0], turn=match.turn)
        assert not match.result.forfeits
        assert Record.parse(client.get_record(running, token=CREATOR)).secret == secret_from_seed(3)
        waiting = client.join(matches["waiting"]["id"], "Ada")
        assert waiting.play(lambda turn: turn.legal_moves[0]).winners
    ((option, place),) = storage.items()
    exported = run_azul("export", f"--{option}", place, "--json")
    assert exported.returncode == 0
    assert matches["finished"]["id"] in exported.stdout


def test_records_replay_to_their_positions_and_those_load():
    positions = (STORED / "records-1-positions.txt").read_text().splitlines()
    games = [record.replay() for record in read_records(STORED / "records-1.txt")]
    assert games == [Game.from_position(position) for position in positions]


@pytest.mark.parametrize("stored", json.loads((STORED / "deals.json").read_text()))
def test_a_seed_gives_the_deals_that_it_always_gave(stored):
    seed = int(stored["seed"])
    game = Game(stored["players"], seed=seed, rules=Rules.parse(stored["rules"]))
    for number, deal in enumerate(stored["deals"], 1):
        assert " ".join(game.factories) == deal
        while game.round == number and not game.is_over:
            game.play(game.legal_moves()[-1])
    assert bot_seed(secret_from_seed(seed), 1) == int(stored["bot_seed"])
