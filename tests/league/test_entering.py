"""What a league refuses at once, and what it tells an entrant."""

import re
import shlex
from importlib.resources import files
from pathlib import Path

import pytest

from azul.league.errors import CODES
from azul.v1 import league_pb2 as pb
from tests.league.support import (
    PYTHON_BOT,
    SHORT_SEASON,
    Caller,
    League,
    crashing_entry,
    python_entry,
    until,
    zipped,
)
from tests.service.support import refused


@pytest.fixture(scope="module")
def cup(tmp_path_factory, sandbox):
    with League(tmp_path_factory.mktemp("league") / "cup").from_sample() as league:
        with (league.path / "league.toml").open("a") as settings:
            settings.write("archive_mb = 1\nunpacked_mb = 2\nsubmissions_a_day = 2\n")
            settings.write("unrated_games_a_day = 20")
        yield league.start()


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"data": b"PK", "size": 2**21, "request_id": "r"}, "the limit is 1 MB"),
        ({"data": zipped({"bot.py": "", "zeros": bytes(2**22)})}, "unpacks to 4.0 MB"),
        ({"data": zipped({"bot.py": "", "../outside.py": ""})}, "reaches outside"),
        ({"data": zipped({"bot.py": "", "requirements.txt": "torch"})}, "asks for torch"),
        ({"data": zipped({"bot.py": "", "Requirements.txt": "grpcio"})}, "asks for grpcio"),
        ({"data": zipped({"mine.py": PYTHON_BOT, "old/bot.py": ""})}, "holds several bots"),
        ({"data": zipped({"bot.py": PYTHON_BOT, "starter/bot.toml": ""})}, "holds several bots"),
        ({"data": b"print()", "filename": "bot.txt"}, "not a zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_its_cause_and_makes_no_version(cup, request_, cause):
    with refused("INVALID_ENTRY", cause):
        cup["Rival"].Submit(**request_)
    assert len(cup["Rival"].GetEntrant().versions) == 1


def test_an_archive_comes_in_parts_and_submissions_a_day_are_limited(cup):
    [entrant] = cup.invite("Busy")
    archive = zipped({"hand-in/bot.toml": 'bot = "champion"', "__MACOSX/._bot.toml": ""})
    whole = {"size": len(archive), "request_id": "r"}
    with refused("INVALID_FIELD", "parts before this one are missing"):
        entrant.Submit(data=archive[50:], offset=50, **whole)
    assert not entrant.Submit(data=archive[:50], **whole).HasField("version")
    for _ in range(2):
        assert entrant.Submit(data=archive[50:], offset=50, **whole).version.number == 1
    assert "must bring its own code" in entrant.checked(1).failures[0].problem

    outside = zipped({"bot.toml": 'bot = "../elsewhere/bot.py"'})
    assert "outside the entry's folder" in entrant.hand_in(outside).failures[0].problem
    with refused("DAILY_LIMIT", "try again in 24.0 hours"):
        entrant.Submit(data=archive)


def test_one_signs_up_with_the_code_under_a_free_name(cup):
    with refused("WRONG_TOKEN"):
        cup.stranger.SignUp(code="open barley", name="New")
    for taken in ("OWNER", "Gre\u200bedy"):
        with refused("NAME_TAKEN"):
            cup.stranger.SignUp(code="open sesame", name=taken)
    for _ in range(2):
        made = cup.stranger.SignUp(code=" Open Sesame", name=" New ", token="a" * 16)
    assert Caller(cup, made.token).GetLeague().entrant == "New"
    # Whoever signed up under a student's name does not get the student's entry.
    assert cup.organizer.Invite(roster=b"Name\nNew").members[0].entrant == "New (2)"


def test_an_entrant_goes_back_only_to_a_version_that_passed(cup):
    owner = cup["Owner"]
    with refused("NOT_READY", "has not passed"):
        owner.ActivateVersion(version=2)
    owner.ActivateVersion(version=1)
    newest, _, first = owner.GetEntrant().versions
    assert (first.active, newest.active, newest.compared_with) == (True, False, 1)
    assert [v.number for v in cup["Rival"].GetEntrant(entrant="Owner").versions] == [3, 1]


def test_unrated_games_a_day_are_limited(cup):
    with refused("DAILY_LIMIT", "the limit is 20 unrated games a day"):
        cup["Rival"].RequestGames(rival="greedy", games=21)
    assert cup["Rival"].RequestGames(rival="GREEDY", games=3).games == 4
    assert cup["Rival"].GetEntrant().desk.games_waiting == 4


def test_a_disqualified_entrant_leaves_the_ladder_and_hands_in_nothing(cup):
    cup.organizer.Disqualify(entrant="Rival", reason="copied")
    assert "Rival" not in [row.name for row in cup["Rival"].GetLeaderboard().rows]
    assert cup["Rival"].GetEntrant().desk.disqualified_for == "copied"
    with refused("DISQUALIFIED"):
        cup["Rival"].Submit(data=python_entry("late"))
    cup.organizer.Disqualify(entrant="Rival", undo=True)
    assert "Rival" in [row.name for row in cup["Rival"].GetLeaderboard().rows]


def test_games_are_filtered_by_rival_and_result(cup):
    until(lambda: len(cup.organizer.games()) == len(cup.expected["games"]))
    every = cup.organizer.games(entrant="Owner")
    against = [game for game in every if "Rival" in [seat.name for seat in game.seats]]
    assert 0 < len(against) < len(every)
    assert cup["Owner"].games(entrant="Owner", rival="Rival") == against
    assert cup["Owner"].games(entrant="Owner", rival="Rival", result=pb.GAME_RESULT_WIN) == against
    assert not cup["Owner"].games(entrant="Owner", rival="Rival", result=pb.GAME_RESULT_LOSS)


@pytest.mark.slow
def test_the_command_of_a_failure_repeats_it_at_home(cup, run_azul, tmp_path):
    [entrant] = cup.invite("Careless")
    source = PYTHON_BOT.replace("return azul", "assert turn.game.round < 3\n        return azul")
    failure = entrant.hand_in(zipped({"bot.py": source})).failures[-1]
    (tmp_path / "bot.py").write_text(source)
    home = run_azul(*shlex.split(failure.command)[1:], cwd=tmp_path)
    assert home.returncode == 1
    assert "AssertionError" in failure.output
    assert "AssertionError" in home.stdout


@pytest.mark.slow
def test_a_build_has_one_core_and_is_refused_if_it_leaves_what_cannot_be_read(cup):
    [entrant] = cup.invite("Deep")
    dig = "import os\nfor _ in range(30): os.mkdir('d' * 200); os.chdir('d' * 200)"
    entry = {"bot.toml": 'build = "python3 dig.py"\nbot = "bot.py"', "bot.py": PYTHON_BOT}
    [failure] = entrant.hand_in(zipped(entry | {"dig.py": dig})).failures
    assert "a file that can't be read: File name too long" in failure.problem
    count = "import os\nraise SystemExit(f'{len(os.sched_getaffinity(0))} cores')"
    assert entrant.hand_in(zipped(entry | {"dig.py": count})).failures[0].output == "1 cores\n"


@pytest.mark.slow
def test_the_organizer_is_told_of_copied_weights_and_of_twins(league):
    league.configure(**SHORT_SEASON | {"margin": 1000}).start()
    first, second, other = league.invite("First", "Second", "Other")
    weights = min(Path(str(files("azul_bots"))).rglob("*.bin"), key=lambda p: p.stat().st_size)
    first.hand_in(python_entry("first"))
    second.hand_in(zipped({"bot.py": PYTHON_BOT, "data/mine.dat": weights.read_bytes()}))
    second.hand_in(python_entry("second"))
    other.hand_in(crashing_entry("other"))
    league.rest()
    found = {
        (s.entrant, s.weights_file or s.resembles)
        for s in league.organizer.GetOverview().suspicions
    }
    assert found == {("Second", "data/mine.dat"), ("First", "Second"), ("Second", "First")}


def test_each_reason_has_the_code_that_the_contract_gives():
    contract = (Path(__file__).parents[2] / "proto/azul/v1/league.proto").read_text()
    promised = re.findall(r"// (\w+): .*\n +LEAGUE_REASON_(\w+)", contract)
    assert [(code.name, reason) for reason, code in CODES.items()] == promised
