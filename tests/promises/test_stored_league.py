"""A league that a release stored keeps opening. The samples in stored/ never change."""

import asyncio
import hashlib
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from azul.league.storage.database import insert
from azul.league.storage.schema import SCHEMA
from azul.v1 import league_pb2 as pb
from tests.league.support import SAMPLE, Caller, League, files_holding, rows_of, until
from tests.players.conftest import sandbox  # noqa: F401 (a fixture)

pytestmark = pytest.mark.usefixtures("sandbox")

# Paused after two gradings and a final, with a third grading and an unrated set still to play.
TERM = SAMPLE.with_name("league-1-term")
# Paused after a correction, a void set, a forgotten person and two finals, whose folders it lacks.
SECOND = SAMPLE.with_name("league-2")
CHAMPION = "champion:level=1"


@pytest.fixture(params=["SQLite", pytest.param("PostgreSQL", marks=pytest.mark.slow)])
def league_of(request, tmp_path, run_azul):
    with League(tmp_path / "cup") as league:

        def made(sample):
            league.from_sample(sample)
            if request.param == "PostgreSQL":
                league.flags = ["--database", url := request.getfixturevalue("database_url")]
                if sample == SECOND:  # format 1 has records, of which the league makes the matches
                    matches = league.path / "private/matches"
                    assert run_azul("migrate", "--data", matches, *league.flags).returncode == 0
                    shutil.rmtree(matches)
                file = league.path / "private/league.sqlite3"
                with closing(sqlite3.connect(file)) as tables:
                    asyncio.run(load_into_postgresql(tables, url))
                file.unlink()
            return league

        yield made


async def load_into_postgresql(sample, url):
    """The sample's own statements made its tables, and PostgreSQL takes the same."""
    import asyncpg

    db = await asyncpg.connect(url)
    await db.execute("CREATE SCHEMA azul_league; SET search_path = azul_league")
    for (statement,) in sample.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL"):
        await db.execute(statement)
    for (table,) in sample.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
        kinds = [column[2] for column in sample.execute(f"PRAGMA table_info({table})")]
        for row in sample.execute(f"SELECT * FROM {table}"):
            values = [bool(v) if k == "BOOLEAN" else v for v, k in zip(row, kinds, strict=True)]
            await db.execute(*insert(table, *values))
    await db.close()


def check_games_and_versions(league):
    """A league makes the matches that are missing from its games."""
    expected, organizer = league.expected, league.organizer
    assert organizer.token == expected["organizer"]
    games = {it.match_id: it for it in organizer.games() if it.kind != pb.GAME_KIND_FINAL}
    assert games.keys() == expected["games"].keys()
    for game in games.values():
        seats = [[seat.name, seat.version, seat.score, seat.result] for seat in game.seats]
        assert seats == expected["games"][game.match_id]
        own = organizer.GetGame(match_id=game.match_id).replay.match
        stored = organizer.Replay(match_id=game.match_id).match
        names = [seat.name for seat in game.seats]
        erased = ["Anonymous" if name == "Former entrant 1" else name for name in names]
        for match, seated in ((own, names), (stored, erased)):
            assert list(match.result.scores) == [seat.score for seat in game.seats]
            assert [seat.name for seat in match.seats] == seated
    for name, versions in expected["versions"].items():
        found = league[name].GetEntrant().versions
        assert [[v.number, v.status, v.active, v.hash] for v in found] == versions
        for version in found:
            source = league[name].GetSource(version=version.number).data
            assert hashlib.sha256(source).hexdigest() == version.hash
    assert organizer.GetLeague().paused


def rows_on_the_ladder(league):
    return sorted([it.name, it.version, it.games] for it in league.organizer.GetLeaderboard().rows)


def told_of(final):
    rows = [[it.rank, it.name, it.version, it.rating, it.margin, it.games] for it in final.rows]
    return {"secret_hash": final.secret_hash, "rows": rows}


@pytest.mark.parametrize("version", range(1, len(SCHEMA.migrations) + 1))
def test_each_format_has_a_sample(version, tmp_path):
    copy = shutil.copy(SAMPLE.with_name(f"league-{version}") / "private/league.sqlite3", tmp_path)
    with closing(sqlite3.connect(copy)) as tables:
        assert tables.execute(SCHEMA.read_version).fetchall() == [(str(version),)]


def test_a_league_of_format_2_opens_whole(league_of):
    league = league_of(SECOND).start()
    expected = league.expected
    check_games_and_versions(league)
    assert rows_on_the_ladder(league) == sorted(expected["rows"])
    assistant = Caller(league, expected["assistant"])
    assert sorted(it.match_id for it in assistant.games() if it.voided_for) == expected["void"]
    tables = {name: assistant.GetGrades(name=name).csv for name in ("midterm", "midterm-2")}
    assert tables == expected["gradings"]
    assert [told_of(assistant.GetFinal(number=number)) for number in (1, 2)] == expected["finals"]
    actions = assistant.ListActions().actions
    assert [[a.assistant, a.action, a.entrant, a.detail] for a in actions] == expected["actions"]
    assert [it.text for it in assistant.GetLeague().announcements] == ["The term is over."]
    assert league["Cobalt"].GetEntrant().desk.games_waiting == 2
    game = league["Ada"].games(entrant="Ada")[0]
    assert league["Ada"].GetGameLog(match_id=game.match_id).logs[0].moves[0].note
    until(lambda: all((league.path / it / "standings.csv").exists() for it in ("final", "final-1")))


def test_a_league_of_format_1_opens_whole(league_of):
    league = league_of(SAMPLE).start()
    check_games_and_versions(league)
    assert rows_on_the_ladder(league) == sorted(league.expected["rows"])
    assert league.organizer.GetGrades().csv == league.expected["grades"]
    assert "owners-word built" in league["Owner"].GetVersion(version=2).failures[0].output


@pytest.mark.slow
def test_a_term_of_format_1_keeps_its_gradings_and_its_final(league_of):
    league = league_of(TERM).start()
    expected, organizer = league.expected, league.organizer
    check_games_and_versions(league)
    organizer.Invite(roster=b"Name,Email,Team\nIdle Student,idle@example.org,Cobalt")
    tables = [organizer.GetGrades(name=f"grading-{number}").csv for number in (1, 2)]
    assert tables == expected["gradings"]

    assert told_of(organizer.GetFinal()) == expected["final"]
    own = league["Third Student"].games(entrant="Third Student", kind=pb.GAME_KIND_FINAL)
    [log] = league["Third Student"].GetGameLog(match_id=own[0].match_id).logs
    assert (len(own), "thirds-word crashed" in log.forfeit.output) == (4, True)

    # This release's champion is another player than the one that was rated.
    renewed = [[CHAMPION, 2, 0] if row[0] == CHAMPION else row for row in expected["rows"]]
    assert rows_on_the_ladder(league) == sorted(renewed)
    assert [v.games > 0 for v in organizer.GetEntrant(entrant=CHAMPION).versions] == [False, True]


@pytest.mark.slow
def test_a_term_of_format_1_plays_on_from_the_middle_of_its_final(league_of, run_azul):
    league = league_of(TERM)
    final = league.path / "final"
    played = (final / "results.jsonl").read_text().splitlines(keepends=True)
    (final / "results.jsonl").write_text("".join(played[:3]))
    for name in ("secret.txt", "standings.json", "standings.csv", "forfeits.txt"):
        (final / name).unlink()
    organizer = league.start().organizer
    assert (organizer.GetFinal().played, organizer.GetFinal().games) == (2, 6)
    organizer.UpdateLeague(paused=False)

    rows = until(lambda: organizer.GetFinal().rows)
    assert [[it.rank, it.name] for it in rows] == [
        it[:2] for it in league.expected["final"]["rows"]
    ]
    again = (final / "results.jsonl").read_text().splitlines()
    assert [json.loads(it)["scores"] for it in again] == [json.loads(it)["scores"] for it in played]
    assert run_azul("tournament", final, "--verify").returncode == 0
    assert rows_of(organizer.GetGrades().csv)["Team One"][f"{CHAMPION} games"] == "2"
    assert organizer.games(entrant="Lone Student", kind=pb.GAME_KIND_UNRATED)


@pytest.mark.slow
def test_a_person_is_forgotten_from_a_stopped_league_of_format_1(tmp_path):
    league = League(tmp_path / "cup").from_sample(TERM)
    traces = "Lone Student", "Lone_Student", "lone@example.org", "lones-word"
    assert len(files_holding(league.path, *traces)) > 5
    assert "games to play in the grading" in league.azul("forget", "7001", "--yes", status=1)[1]
    league.azul("grades", "--cancel")
    league.azul("forget", "7001", "--yes")
    assert files_holding(league.path, *traces) == [league.path / "expected.json"]
    assert "Former entrant 1" in (league.path / "final/standings.csv").read_text()
