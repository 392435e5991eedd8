"""`azul duel`."""

import json
import tempfile
from pathlib import Path

import pytest

from azul.stats.sprt import Sprt
from tests.arena.conftest import PATIENT, results


@pytest.fixture
def duel(azul):
    return lambda *args: json.loads(azul("duel", *PATIENT, "--json", "--seed", 7, *args).stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "old", "verdict"),
    [("greedy", "random", "pass"), ("random", "greedy", "fail"), ("greedy", "greedy", "fail")],
)
def test_a_duel_stops_at_the_first_pair_that_decides(duel, new, old, verdict):
    summary = duel(new, old, "--out", "out")
    assert summary["verdict"] == verdict
    pairs, verdicts, games = [0] * 5, [], results()
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert (first["deal"], first["entrants"]) == (second["deal"], second["entrants"][::-1])
        lead = first["ranks"][1] - first["ranks"][0] + second["ranks"][0] - second["ranks"][1]
        pairs[2 + lead] += 1
        verdicts.append(Sprt().verdict(pairs))
    assert verdicts == [None] * (len(verdicts) - 1) + [verdict]
    assert (summary["pairs"], summary["games"]) == (pairs, len(games))
    assert duel(new, old, "--out", "out") == summary
    assert f"Sequential test: {verdict}" in Path("out/report.html").read_text()


def test_games_count_in_scheduled_order_though_later_ones_finish_first(duel, script, tmp_path):
    """Whichever game starts first is held until ten others have been played."""
    hold = f"""
        try:
            os.mkdir('{tmp_path}/held')
            while os.path.getsize('{tmp_path}/log') < 10:
                time.sleep(0.02)
        except FileExistsError:
            pass
    """
    (tmp_path / "log").touch()
    bot = script(start=hold, over=f"with open('{tmp_path}/log', 'a') as log: log.write('x')")
    flags = (bot, "random", "--elo1", 150)
    assert duel(*flags, "--workers", 2, "--out", "two") == duel(
        *flags, "--workers", 1, "--out", "one"
    )
    assert Path("two/games.azul").read_text() == Path("one/games.azul").read_text()


def test_a_duel_ends_undecided_at_its_cap_and_leaves_no_folder(azul, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    done = azul("duel", "random", "random", *PATIENT, "--max-games", 6, "--workers", 1)
    assert done.stdout.splitlines()[1].startswith("6 games")
    assert done.stdout.splitlines()[-1].startswith("Undecided")
    assert list(tmp_path.iterdir()) == []


def test_a_fixed_number_of_games_runs_no_test_and_a_perfect_score_stays_finite(duel):
    summary = duel("greedy", "random", "--games", 2, "--workers", 1)
    assert (summary["wins"], summary["score"], "verdict" in summary) == (2, 1.0, False)
    assert summary["elo_low"] < 0 < summary["elo"] < 1000


def test_a_broken_bot_is_named_at_its_first_forfeit_and_the_verdict_has_a_warning(azul):
    done = azul("duel", "greedy", "cmd:./absent", *PATIENT, "--games", 2, "--out", "out")
    [first] = [line for line in done.stderr.splitlines() if line.startswith("game ")]
    assert first.startswith("game 1: absent forfeited (failed_to_start)")
    assert "cannot run ./absent" in first
    assert "a forfeit decided 2 of the 2 games" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("random --elo0 30", "elo0 must be below elo1"),
        ("random --alpha nan", "alpha and beta"),
        ("random --games 10 --elo1 5", "--games runs no test"),
        ("remote:Ada", "two bots on this machine"),
    ],
)
def test_a_mistake_gets_one_line(refusal, line, says):
    assert says in refusal("duel", "greedy", *line.split())
