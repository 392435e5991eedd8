"""A league that a release stored keeps opening. The samples in stored/ never change."""

import asyncio
import hashlib
import sqlite3
from contextlib import closing

import pytest

from azul.league.storage import schema
from azul.league.storage.database import insert
from tests.league.support import SAMPLE, League, until
from tests.players.conftest import sandbox  # noqa: F401 (a fixture)

pytestmark = pytest.mark.usefixtures("sandbox")


def check(league):
    """The sample has no matches, since a league makes those that are missing from its games."""
    expected, organizer = league.expected, league.organizer
    assert organizer.token == expected["organizer"]
    until(lambda: len(organizer.games()) == len(expected["games"]))
    for game in organizer.games():
        seats = [[seat.name, seat.version, seat.score, seat.result] for seat in game.seats]
        assert seats == expected["games"][game.match_id]
        replayed = organizer.Replay(match_id=game.match_id).match
        assert list(replayed.result.scores) == [seat.score for seat in game.seats]
        assert [seat.name for seat in replayed.seats] == [seat.name for seat in game.seats]
    rows = [[row.name, row.version, row.games] for row in organizer.GetLeaderboard().rows]
    assert sorted(rows) == sorted(expected["rows"])
    for name, versions in expected["versions"].items():
        found = league[name].GetEntrant().versions
        assert [[v.number, v.status, v.active, v.hash] for v in found] == versions
        for version in found:
            source = league[name].GetSource(version=version.number).data
            assert hashlib.sha256(source).hexdigest() == version.hash
    assert organizer.GetGrades().csv == expected["grades"]
    assert "owners-word built" in league["Owner"].GetVersion(version=2).failures[0].output
    assert organizer.GetLeague().paused


def test_each_format_has_a_sample():
    assert len(list(SAMPLE.parent.glob("league-*"))) == schema.FORMAT


def test_a_league_of_format_1_opens_whole(tmp_path):
    with League(tmp_path / "cup").from_sample() as league:
        check(league.start())


@pytest.mark.slow
def test_a_league_of_format_1_opens_whole_in_postgresql(tmp_path, database_url):
    import asyncpg

    async def load(sample):
        """The sample's own statements made its tables, and PostgreSQL takes the same."""
        db = await asyncpg.connect(database_url)
        await db.execute("CREATE SCHEMA azul_league; SET search_path = azul_league")
        for (statement,) in sample.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL"):
            await db.execute(statement)
        for (table,) in sample.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            kinds = [column[2] for column in sample.execute(f"PRAGMA table_info({table})")]
            for row in sample.execute(f"SELECT * FROM {table}"):
                values = [bool(v) if k == "BOOLEAN" else v for v, k in zip(row, kinds, strict=True)]
                await db.execute(*insert(table, *values))
        await db.close()

    with League(tmp_path / "cup", "--database", database_url).from_sample() as league:
        file = league.path / "private/league.sqlite3"
        with closing(sqlite3.connect(file)) as sample:
            asyncio.run(load(sample))
        file.unlink()
        check(league.start())
