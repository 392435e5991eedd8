"""A course's term on a real server: what its staff and its students do off the straight path."""

import json
import shlex
import subprocess
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from azul.v1 import league_pb2 as pb
from tests.league.support import (
    PYTHON_BOT,
    SHORTEST_SEASON,
    Caller,
    League,
    files_holding,
    python_entry,
    rows_of,
    until,
    zipped,
)
from tests.league.test_season import assert_each_game_counts_once
from tests.power_cut import disk  # noqa: F401 (a fixture)
from tests.service.support import refused

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ROSTER = """Name,Email,Student ID,Team
Annika Quill,annika@example.org,880011,
Boris Vane,boris@example.org,880022,Cobalt
Carla Moss,carla@example.org,880033,Cobalt
Dov Idle,dov@example.org,880044,
"""
# It prints who it plays against. Past its check, whose rivals are named Opponent, its random seed
# makes it play an illegal move in a SHARE of its turns.
TELLTALE = """
import json, random, sys

for line in sys.stdin:
    message = json.loads(line)
    if start := message.get("start"):
        print("against", *sorted(start["players"]), file=sys.stderr, flush=True)
        checked = any(name.startswith("Opponent") for name in start["players"])
        rng = random.Random(start["rngSeed"])
        print('{"ready":{"understands":["layout","special_factories"]}}', flush=True)
    elif turn := message.get("turn"):
        errs = rng.random() < SHARE and not checked
        move = {"notation": "9B1"} if errs else {"move": turn["legalMoves"][-1]}
        print(json.dumps({"answer": {"turn": turn["number"], **move}}), flush=True)
"""


def telltale(share):
    return {"bot.toml": 'bot = "cmd:python3 main.py"', "main.py": TELLTALE.replace("SHARE", share)}


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def course(request, league):
    if request.param == "PostgreSQL":
        league.flags = ["--database", request.getfixturevalue("database_url")]
    return league


def invite(league, roster):
    (file := league.path.with_suffix(".csv")).write_text(roster)
    lines = league.azul("invite", file, "--json")[0].splitlines()
    league.tokens |= {line["name"]: line["token"] for line in map(json.loads, lines)}


def test_a_term_keeps_each_result_as_it_was_given(course, run_azul, tmp_path):
    league = course.configure(**SHORTEST_SEASON | {"bosses": ["./staff"]})
    (league.path / "staff").mkdir()
    (league.path / "staff/bot.py").write_text(PYTHON_BOT.replace("WORD", "staffs-word"))
    invite(league, ROSTER)
    organizer, annika, cobalt = league.start().organizer, league["Annika Quill"], league["Cobalt"]
    assistant = Caller(league, organizer.SetAssistant(name="Tess").assistant.token)
    annikas = annika.hand_in(python_entry("annikas-word")).version
    cobalt.hand_in(zipped(telltale("0")))
    assert cobalt.RequestGames(rival="Annika Quill").games == 2
    with refused("WRONG_TOKEN"):
        annika.GetSource(entrant="staff", version=1)

    # A late student and a change of team leave the first grading as it was.
    midterm, _ = league.azul("grades", "--name", "midterm", "--boss", "./staff", "--games", 2)
    assert rows_of(midterm)["Dov Idle"]["remark"] == "no working version"
    invite(league, "Name,Email,Team\nDov Idle,dov@example.org,Cobalt\nEve Lat,eve@example.org,")
    league.azul("rename", "eve@example.org", "Eve Late")
    league.tokens["Eve Late"] = league.tokens.pop("Eve Lat")
    again, about = league.azul("grades", "--show", "midterm")
    assert again == midterm
    assert "changed since: Cobalt, Dov Idle, Eve Late" in about
    with refused("NAME_TAKEN"):
        assistant.StartGrading(name="Midterm")

    # An extension is graded on the same deals, in a grading that replaces the first.
    organizer.UpdateLeague(closed=True)
    league.azul("extend", "eve@example.org", "--until", datetime.now(UTC) + timedelta(hours=1))
    with refused("SUBMISSIONS_CLOSED"):
        annika.Submit(data=python_entry("too late"))
    assert league["Eve Late"].hand_in(python_entry("eves-word")).version.active
    assert organizer.Submit(entrant="Eve Late", data=python_entry("mailed")).version.by_organizer
    league["Eve Late"].checked(2)
    assert assistant.StartGrading(corrects="midterm", entrants=["Eve Late"]).name == "midterm-2"
    corrected = rows_of(until(lambda: assistant.GetGrades().csv))
    assert corrected.pop("Eve Late")["version"] == "2"
    assert corrected == rows_of(midterm)
    assert organizer.GetGrades(name="midterm").grading.replaced_by == "midterm-2"
    graded = organizer.games(kind=pb.GAME_KIND_GRADED)
    assert len({organizer.GetGame(match_id=it.match_id).replay.match.secret for it in graded}) == 1
    assert not league["Eve Late"].games(entrant="Eve Late", kind=pb.GAME_KIND_GRADED)
    with refused("NOT_READY", "extension of Eve Late"):
        organizer.StartFinal()
    organizer.Extend(entrant="Eve Late")
    assert league["Eve Late"].games(entrant="Eve Late", kind=pb.GAME_KIND_GRADED)

    # An appeal: the game is run again, and voided.
    appealed = annika.games(entrant="Annika Quill", kind=pb.GAME_KIND_GRADED)[0].match_id
    assert "clock: 60 s a move" in league.azul("appeal", appealed, "--rerun")[0]
    game = annika.GetGame(match_id=appealed)
    assert annika.GetGame(match_id=game.reruns[0].match_id).record == game.record
    for _ in range(2):
        assert organizer.VoidGame(match_id=appealed, reason="a noisy hour").grading == "midterm-3"
    assert until(lambda: organizer.GetGrades().csv) == organizer.GetGrades(name="midterm-2").csv
    league.rest()
    rated = cobalt.games(entrant="Cobalt", kind=pb.GAME_KIND_RATED)[0]
    organizer.VoidGame(match_id=rated.match_id, reason="ask Annika Quill")
    assert sum(bool(game.voided_for) for game in cobalt.games()) == 2

    # A second final, after a disqualification.
    league.azul("final", "--games", 6)
    first = organizer.GetFinal()
    assert [row.rank for row in first.rows] == [1, 1, 3]  # the first two play alike
    organizer.Disqualify(entrant="Eve Late", reason="the same as Annika Quill's")
    assert "Eve Late is disqualified" in league.azul("final", status=1)[1]
    assert "Eve Late" not in league.azul("final", "--again", "--games", 2)[0]
    replaced = organizer.GetFinal(number=1)
    assert [(it.name, it.rating) for it in replaced.rows] == [
        (it.name, it.rating) for it in first.rows
    ]
    assert (replaced.latest, replaced.outdated) == (2, True)
    assert len(annika.games(entrant="Annika Quill", kind=pb.GAME_KIND_FINAL)) == 6

    organizer.SetBoss(name="winner", entrant="Annika Quill")
    league.azul("sources", tmp_path / "sources")
    assert sorted(path.name for path in (tmp_path / "sources").iterdir()) == [
        "Annika Quill",
        "Cobalt",
        "Eve Late",
    ]
    assert "mailed" in (tmp_path / "sources/Eve Late/bot.py").read_text()
    actions = [(it.assistant, it.action) for it in assistant.ListActions().actions]
    assert actions.count(("Tess", "started a grading")) == 1
    assert actions.count(("", "voided a game")) == 2

    # A backup is taken while games are played, and serves the same results and links.
    cobalt.RequestGames(rival="greedy", games=10)
    before = organizer.games()
    league.azul("backup", tmp_path / "copy")
    with League(tmp_path / "copy").start() as copy:
        assert Caller(copy, annika.token).GetVersion(version=1).version.hash == annikas.hash
        assert copy.organizer.GetGrades(name="midterm").csv == midterm
        assert copy.organizer.GetFinal().rows == organizer.GetFinal().rows
        copy.rest()
        assert assert_each_game_counts_once(copy)[-len(before) :] == before

    # Someone is forgotten, and her rivals keep their games.
    league.rest()
    games = len(organizer.games(entrant="Cobalt"))
    traces = "Annika", "annika@example.org", "880011", "annikas-word"
    assert files_holding(league.path, *traces)
    league.azul("forget", "annika@example.org", "--yes")
    assert files_holding(league.path, *traces) == []
    said = [organizer.GetGrades(name="midterm"), organizer.ListActions(), organizer.GetOverview()]
    said += [organizer.GetFinal(), organizer.GetEntrant(entrant="Eve Late")]
    for game in organizer.games():
        calls = organizer.GetGameLog, organizer.Replay
        said += [game, *(call(match_id=game.match_id) for call in calls)]
    said = b"".join(reply.SerializeToString() for reply in said)
    assert b"against Forgotten Cobalt" in said
    assert not any(word.encode() in said for word in traces)
    for entrant in ("Former entrant 1", "Former entrant 2"):  # her entry, and the boss made of it
        with refused("NOT_IN_LEAGUE", "no longer kept"):
            organizer.GetSource(entrant=entrant, version=1)
    with refused("WRONG_TOKEN"):
        annika.GetLeague()
    assert len(organizer.games(entrant="Cobalt")) >= games
    for folder in ("final", "final-1"):
        assert run_azul("tournament", league.path / folder, "--verify").returncode == 0
    league.stop()
    league.start().rest()
    assert_each_game_counts_once(league)
    assert league.organizer.GetOverview().fault == ""


def test_warnings_seeds_and_clocks_are_evidence_on_any_board(league, run_azul, tmp_path):
    terms = SHORTEST_SEASON | {"rules": "wall=mosaic1 factories=special", "warnings": 1}
    [ada] = league.configure(**terms, analyzed_moves_a_day=1).start().invite("Ada")
    for name, text in telltale("0.3").items():
        (tmp_path / name).write_text(text)
    assert ada.hand_in(zipped(telltale("0.3"))).version.active
    lost = until(lambda: ada.games(entrant="Ada", result=pb.GAME_RESULT_FORFEIT))[0].match_id
    [log] = ada.GetGameLog(match_id=lost).logs
    game = ada.GetGame(match_id=lost)
    assert (len(log.warnings), game.record.count("warning ")) == (1, 1)
    for failure in (log.warnings[0], log.forfeit):
        at_home = run_azul(*shlex.split(failure.command)[1:], cwd=tmp_path)
        assert (at_home.returncode, "illegal" in at_home.stdout) == (1, True)

    frames = game.replay.frames
    at = next(index for index, frame in enumerate(frames) if frame.event.HasField("moved"))
    asked = {"position": frames[at - 1].state.position, "move": frames[at].event.moved.move}
    assert ada.ReviewGameMove(match_id=lost, **asked).review.candidates
    with refused("DAILY_LIMIT"):
        ada.ReviewGameMove(match_id=lost, **asked)

    # Another clock has ratings of its own, and the old one's come back with it.
    league.rest()
    league.organizer.UpdateLeague(paused=True)
    league.organizer.StartGrading(bosses=["random"], games=2)
    games = ada.GetLeaderboard().games
    league.stop()
    league.configure(**terms | {"seconds": 30}).start()
    assert ada.GetLeaderboard().games == 0
    assert "The clock or the limits have changed" in ada.GetLeague().announcements[0].text
    league.organizer.UpdateLeague(paused=False)
    until(lambda: league.organizer.GetGrades().csv and ada.GetLeaderboard().games)
    graded = ada.games(entrant="Ada", kind=pb.GAME_KIND_GRADED)[0]
    assert ada.GetGame(match_id=graded.match_id).replay.match.clock.move_seconds == 60
    league.stop()
    league.configure(**terms).start()
    assert ada.GetLeaderboard().games >= games


def test_an_upload_that_began_in_time_counts_and_a_grading_waits_for_it(league):
    [ada] = league.configure(**SHORTEST_SEASON).start().invite("Ada")
    data = python_entry("ada")
    ada.Submit(data=data[:50], size=len(data), request_id="a")
    league.organizer.UpdateLeague(closed=True, paused=True)
    with refused("NOT_READY", "still being sent"):
        league.organizer.StartGrading()
    for request_id in ("a", "b"):  # neither a new upload, nor another start for this one
        with refused("SUBMISSIONS_CLOSED"):
            ada.Submit(data=data, size=len(data), request_id=request_id)
    assert ada.Submit(data=data[50:], offset=50, size=len(data), request_id="a").version.number == 1
    assert ada.checked(1).version.active
    assert "paused" in league.azul("grades", status=1)[1]


def test_a_power_cut_loses_nothing_that_a_league_has_confirmed(disk, sandbox, tmp_path):  # noqa: F811
    with League(disk.path / "cup").configure(**SHORTEST_SEASON).start() as league:
        [ada] = league.invite("Ada")
        version = ada.hand_in(python_entry("ada")).version
        league.organizer.StartGrading(name="quiz", bosses=["random"], games=2)
        grades = until(lambda: league.organizer.GetGrades().csv)
        token = league.organizer.ReplaceOrganizerToken().token
        ada.RequestGames(rival="greedy", games=6)
        ada.Submit(data=python_entry("last"))
        games = league.organizer.games()
        league.stop(kill=True)
    with League(disk.cut_power() / "cup") as rebooted:
        rebooted.configure(**SHORTEST_SEASON).start()  # the test wrote that file, with no flush
        ada = Caller(rebooted, ada.token)
        assert rebooted.organizer.token == token
        assert rebooted.organizer.GetGrades(name="quiz").csv == grades
        assert ada.GetVersion(version=1).version.hash == version.hash
        assert ada.checked(2).version.active
        rebooted.rest()
        assert assert_each_game_counts_once(rebooted)[-len(games) :] == games
        assert len(ada.games(entrant="Ada", kind=pb.GAME_KIND_UNRATED)) == 6
        assert not ada.games(entrant="Ada", result=pb.GAME_RESULT_FORFEIT)


@pytest.fixture
def small_disk(tmp_path):
    (path := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", path]).returncode:
        pytest.skip("mounting a disk needs root")
    yield path
    subprocess.run(["umount", "--lazy", path], check=True)


def test_a_full_disk_at_a_random_moment_changes_no_grade(league, small_disk):
    seed = Random().randrange(2**32)
    print("seed", seed)
    build = {"bot.toml": 'build = "head -c 3000000 /dev/zero > table"\nbot = "bot.py"'}
    entries = python_entry("plain"), zipped(build | {"bot.py": PYTHON_BOT.replace("max(", "min(")})
    league.configure(**SHORTEST_SEASON).start().organizer.UpdateLeague(paused=True)
    for entrant, entry in zip(league.invite("Ada", "Bob"), entries, strict=True):
        entrant.hand_in(entry)
    league.organizer.StartGrading(games=4)
    league.azul("backup", small_disk / "cup")  # with no cache, so that each version is built again
    league.organizer.UpdateLeague(paused=False)
    began, healthy = time.monotonic(), until(lambda: league.organizer.GetGrades().csv)
    took = time.monotonic() - began
    league.stop()

    with League(small_disk / "cup") as troubled:
        troubled.log = league.log
        troubled.start().organizer.UpdateLeague(paused=False)
        time.sleep(Random(seed).uniform(0, took / 2))
        with (small_disk / "filler").open("wb", buffering=0) as filler:
            while not troubled.organizer.GetOverview().fault:
                with suppress(OSError):
                    while filler.write(bytes(2**16)):
                        pass
                if troubled.organizer.GetGrades().csv:
                    break  # the moment was too late
        (small_disk / "filler").unlink()
        assert until(lambda: troubled.organizer.GetGrades().csv) == healthy
        troubled.rest()
        games = assert_each_game_counts_once(troubled)
        assert not any(seat.result == pb.GAME_RESULT_FORFEIT for it in games for seat in it.seats)
