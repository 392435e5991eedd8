"""Whole seasons on a real server, with real entries in the sandbox."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime

import pytest

from azul.v1 import league_pb2 as pb
from tests.league.support import (
    PYTHON_BOT,
    SHORT_SEASON,
    SHORTEST_SEASON,
    crashing_entry,
    python_entry,
    rows_of,
    until,
    wheel_of,
    zipped,
)
from tests.postgres import Postgres, require_postgres
from tests.service.support import refused

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

JAVASCRIPT_BOT = """
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  const {start, turn} = JSON.parse(line);
  if (start) console.log('{"ready":{}}');
  if (turn) console.log(JSON.stringify({answer: {turn: turn.number, move: turn.legalMoves[0]}}));
});
"""
# It looks for the files of the league that this test has made, and says what it could read.
PRYING = """
import glob, importlib.util, os, sys
found = [path for path in glob.glob("FOLDER/**", recursive=True) if os.path.isfile(path)]
found = [path for path in found if not path.startswith(os.getcwd())]
print("found:", found, importlib.util.find_spec("azul_bots"), file=sys.stderr, flush=True)
"""


def folder_with(path, files):
    path.mkdir()
    for name, text in files.items():
        (path / name).write_text(text)
    return path


def assert_each_game_counts_once(league):
    """The list, the server's matches, the ratings and the rivalries all have the same games."""
    organizer = league.organizer
    games = organizer.games()
    ids = [game.match_id for game in games]
    matches = organizer.ListMatches(include_private=True, page_size=1000).matches
    assert sorted(ids) == sorted(set(ids)) == sorted(match.id for match in matches)
    rated = [game for game in games if game.kind == pb.GAME_KIND_RATED and not game.voided_for]
    assert organizer.GetLeaderboard().games == len(rated)
    played = Counter((seat.name, seat.version) for game in rated for seat in game.seats)
    for name in {name for name, _ in played}:
        entrant = organizer.GetEntrant(entrant=name)
        assert all(version.games == played[name, version.number] for version in entrant.versions)
        met = sum(rival.wins + rival.draws + rival.losses for rival in entrant.rivals)
        assert met == sum(v.games for v in entrant.versions) * (len(rated[0].seats) - 1)
    return games


def test_a_whole_season_loses_nothing_and_counts_nothing_twice(league, run_azul, tmp_path):
    def azul(*arguments, status=0):
        done = run_azul(*arguments, timeout=600)
        assert done.returncode == status, done.stderr
        return done.stdout

    def submit(name, path, status=0):
        where = "--server", league.address, "--token", league.tokens[name]
        return json.loads(azul("submit", path, *where, "--json", status=status))

    azul("league", "init", league.path)
    league.configure(**SHORT_SEASON)
    roster = tmp_path / "roster.csv"
    roster.write_text("Name;Team\nPy;\nJs;\nC one;Cpp\nC two;Cpp\nBroken;\nHostile;\n")
    invited = azul("league", "invite", league.path, roster, "--json").splitlines()
    league.tokens = {line["name"]: line["token"] for line in map(json.loads, invited)}
    league.start()

    (tmp_path / "mine.py").write_text(PYTHON_BOT)
    script = {"bot.toml": 'name = "Py"\nbot = "cmd:node bot.js"', "bot.js": JAVASCRIPT_BOT}
    broken = {"bot.toml": 'build = "cc bot.c"\nbot = "cmd:./a.out"', "bot.c": "int main( {"}
    azul("new-bot", tmp_path / "cpp", "--lang", "cpp")
    entries = {"Py": "mine.py", "Js": folder_with(tmp_path / "js", script), "Cpp": "cpp"}
    for name, path in entries.items():
        verdict = submit(name, tmp_path / path)
        assert (verdict["accepted"], verdict["version"], verdict["failures"]) == (True, 1, [])
    verdict = submit("Broken", folder_with(tmp_path / "broken", broken), status=1)
    assert (verdict["accepted"], verdict["version"]) == (False, 1)
    assert "bot.c:1" in verdict["failures"][0]["output"]
    prying = PRYING.replace("FOLDER", str(league.path))
    assert league["Hostile"].hand_in(crashing_entry("hostile", prying)).version.active

    # A version that fails replaces nothing. One that is handed in just before a crash is kept.
    assert submit("Py", tmp_path / "broken", status=1)["version"] == 2
    assert league["Py"].GetEntrant().row.version == 1
    before = until(league.organizer.games)
    assert league["Js"].RequestGames(rival="Py", games=2, request_id="once").games == 2
    assert league["Py"].Submit(data=python_entry("third"), request_id="r").version.number == 3
    league.stop(kill=True)
    league.start()
    assert league["Py"].Submit(data=python_entry("third"), request_id="r").version.number == 3
    assert league["Js"].RequestGames(rival="Py", games=2, request_id="once").games == 2
    league.rest()

    games = assert_each_game_counts_once(league)
    assert all(game in games for game in before)
    assert sum(game.kind == pb.GAME_KIND_UNRATED for game in games) == 2
    rows = {row.name: row for row in league.stranger.GetLeaderboard().rows}
    versions = {name: row.version for name, row in rows.items()}
    assert versions == {"Py": 3, "Js": 1, "Cpp": 1, "greedy": 1, "random": 1}
    assert rows["greedy"].rating == 0
    assert all(row.games and not row.provisional for row in rows.values())

    suspended = league["Hostile"].GetVersion(version=1)
    assert suspended.version.status == pb.VERSION_STATUS_SUSPENDED
    assert "hostile crashed" in suspended.failures[0].output
    forfeit = league["Hostile"].games(entrant="Hostile", result=pb.GAME_RESULT_FORFEIT)[0]
    [log] = league["Hostile"].GetGameLog(match_id=forfeit.match_id).logs
    assert "found: [] None" in "".join(move.stderr for move in log.moves)

    league["Py"].ActivateVersion(version=1)
    league.stop()
    league.configure(**SHORT_SEASON, deadline=datetime.now(UTC).isoformat()).start()
    assert "deadline" in submit("Js", tmp_path / "js", status=1)["failures"][0]["problem"]
    with refused("SUBMISSIONS_CLOSED"):
        league["Py"].ActivateVersion(version=3)

    league.organizer.StartFinal(games=12)
    until(lambda: league.stranger.GetFinal().secret_hash)
    league.stop(kill=True)
    league.start()
    final = [
        json.loads(line) for line in azul("league", "final", league.path, "--json").splitlines()
    ]
    assert {(row["name"], row["version"], row["games"]) for row in final} == {
        (name, 1, 8) for name in entries
    }
    azul("tournament", league.path / "final", "--publish", tmp_path / "public")
    azul("tournament", tmp_path / "public", "--verify")

    table = azul("league", "grades", league.path, "--boss", "random", "--games", 2)
    grades = rows_of(table)
    played = {name: row["random games"] for name, row in grades.items()}
    assert played == {
        "Py": "2",
        "Js": "2",
        "C one": "2",
        "C two": "2",
        "Hostile": "2",
        "Broken": "0",
    }
    assert (grades["Hostile"]["random forfeits"], grades["Hostile"]["random score"]) == ("2", "0.0")
    assert grades["Broken"]["remark"] == "no working version"
    league.rest()
    graded = [g for g in assert_each_game_counts_once(league) if g.kind == pb.GAME_KIND_GRADED]
    records = [league.organizer.GetGame(match_id=game.match_id).record for game in graded]
    first_deals = {next(line for line in r.splitlines() if "deal" in line) for r in records}
    assert (len(records), len(first_deals)) == (8, 1)
    assert league.organizer.GetOverview().fault == ""


def test_a_version_that_no_longer_builds_waits_and_holds_up_no_other(league):
    def entry(build):
        return zipped({"bot.toml": f'build = "{build}"\nbot = "bot.py"', "bot.py": PYTHON_BOT})

    # A build sees nothing of this test, but it can tell when the memory limit has been raised.
    league.configure(**SHORTEST_SEASON).start()
    fickle, stamped = league.invite("Fickle", "Stamped")
    assert fickle.hand_in(entry("test $GOMEMLIMIT = 2048MiB")).version.active
    assert stamped.hand_in(entry("date +%s%N > stamp")).version.active
    league.rest()
    league.stop()
    shutil.rmtree(league.path / "private/cache")

    league.configure(**SHORTEST_SEASON, memory_mb=5000).start()
    league.organizer.StartGrading(bosses=["random"], games=2)
    until(lambda: league.organizer.GetGrades().played == 2)
    until(lambda: "version 1 of Fickle passed its check" in league.organizer.GetOverview().fault)
    assert fickle.GetVersion(version=1).version.active
    assert not fickle.games(entrant="Fickle", result=pb.GAME_RESULT_FORFEIT)

    league.organizer.Disqualify(entrant="Fickle")
    grades = rows_of(until(lambda: league.organizer.GetGrades().csv))
    marks = {name: (row["remark"], row["random games"]) for name, row in grades.items()}
    assert marks == {"Fickle": ("disqualified", "0"), "Stamped": ("", "2")}


def test_a_league_in_postgresql_outlives_a_crash_of_the_database(league, run_azul, tmp_path):
    require_postgres()
    with Postgres() as postgres:
        league.configure(**SHORT_SEASON | {"margin": 400}, seats=3, rules="house")
        (tmp_path / "roster.csv").write_text("Name\nAda\n")
        invited = run_azul("league", "invite", league.path, tmp_path / "roster.csv", "--json")
        league.tokens["Ada"] = json.loads(invited.stdout)["token"]
        league.flags = ["--database", postgres.url()]
        league.start()
        assert league["Ada"].hand_in(python_entry("ada")).version.active
        before = until(league.organizer.games)
        league["Ada"].RequestGames(rival="greedy")
        postgres.crash()
        with refused("DATABASE_UNAVAILABLE"):
            league["Ada"].Submit(data=python_entry("never"))
        postgres.start()
        until(lambda: not league.organizer.GetOverview().working)
        league.stop(kill=True)
        league.start().rest()

        games = assert_each_game_counts_once(league)
        assert all(game in games for game in before)
        assert sum(game.kind == pb.GAME_KIND_UNRATED for game in games) == 3
        assert len(league["Ada"].GetEntrant().versions) == 1
        source = league["Ada"].GetSource(version=1, offset=2)
        assert source.size == len(source.data) + 2
        league.stop()
    assert "give --database" in run_azul("league", "serve", league.path, "--port=0").stderr


def test_a_cluster_fetches_each_version_and_outlives_its_workers_and_its_scheduler(
    league, tmp_path
):
    started = []

    def dask(*arguments):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *map(str, arguments), *local]
        started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))
        return started[-1]

    file, caches = tmp_path / "scheduler.json", tmp_path / "workers"
    caches.mkdir()
    try:
        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
        address = json.loads(file.read_text())["address"]
        league.flags = ["--cluster", address, "--worker-cache", str(caches)]
        [ada] = league.configure(**SHORT_SEASON | {"margin": 400}).start().invite("Ada")
        digest = ada.hand_in(python_entry("ada")).version.hash
        assert not ada.games()  # there is no worker yet

        worker = dask("worker", address, "--nthreads", 1, "--no-nanny")
        until(lambda: list(caches.glob(f"*/{digest}/bot.py")))
        worker.kill()
        dask("worker", address, "--nthreads", 1, "--no-nanny")
        until(lambda: ada.games(entrant="Ada"))
        league.rest()
        assert_each_game_counts_once(league)
        assert not ada.games(entrant="Ada", result=pb.GAME_RESULT_FORFEIT)
        [log] = ada.GetGameLog(match_id=ada.games(entrant="Ada")[0].match_id).logs
        assert (log.moves[0].stderr, log.moves[0].note) == ("ada printed\n", "ada noted")

        scheduler.kill()
        scheduler.wait()
        ada.RequestGames(rival="random")
        dask("scheduler", "--port", address.rpartition(":")[2])
        dask("worker", address, "--nthreads", 1, "--no-nanny")
        until(lambda: ada.games(entrant="Ada", kind=pb.GAME_KIND_UNRATED))
        league.stop()
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_entries_may_use_the_packages_that_the_organizer_lists(league, tmp_path):
    (path := tmp_path / "tiles-1.0-py3-none-any.whl").write_bytes(wheel_of("1.0"))
    league.configure(**SHORT_SEASON, packages=[str(path)]).start()
    league.organizer.UpdateLeague(paused=True)
    path.unlink()  # so that it can't be installed a second time
    league.stop()
    [ada] = league.start().invite("Ada")
    assert "tiles==1.0" in ada.GetLeague().packages
    entry = {"bot.py": "import tiles" + PYTHON_BOT, "requirements.txt": "Tiles>=1\nnumpy\n"}
    assert ada.hand_in(zipped(entry)).version.active
    with refused("INVALID_ENTRY", "asks for tiles>1"):
        ada.Submit(data=zipped(entry | {"requirements.txt": "tiles>1"}))


def test_the_best_are_not_chosen_before_every_version_is_placed(league):
    league.configure(**SHORT_SEASON).start().organizer.UpdateLeague(paused=True)
    for entrant in league.invite("Ada", "Bob", "Cy"):
        entrant.Submit(data=python_entry("late"))
    until(lambda: not league.organizer.GetOverview().unchecked)
    league.organizer.UpdateLeague(closed=True)
    with refused("NOT_READY", "still being placed"):
        league.organizer.StartFinal(best=2)
    league.organizer.StartFinal(games=6)
    assert league.stranger.GetFinal().games == 6
