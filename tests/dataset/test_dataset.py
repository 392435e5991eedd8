import json
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import groupby, pairwise

import pandas
import pytest

from azul import Game, Move
from azul.dataset.output import DatasetError, Output
from azul.rules import Forfeit
from tests.rules.helpers import played_record


@pytest.fixture
def dataset(run_azul, tmp_path):
    def write(name, *arguments, code=0):
        done = run_azul("dataset", "--out", tmp_path / name, "--workers", 1, *arguments)
        assert done.returncode == code, done.stderr
        return done.stderr if code else tmp_path / name

    return write


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_bot_that_never_varies_plays_distinct_games_whose_rows_replay(dataset):
    rows = rows_of(dataset("a.jsonl", "champion:nodes=20", "--games", 3, "--nodes", 500))
    games = [list(moves) for _, moves in groupby(rows, lambda row: row["game"])]
    assert len({moves[0]["position"] for moves in games}) == 3
    for row, following in pairwise(games[0]):
        game = Game.from_position(row["position"])
        assert row["legal_moves"] == list(map(str, game.legal_moves()))
        assert len(row["values"]) == len(row["legal_moves"])
        assert None not in row["values"]
        game.play(Move.from_index(row["action"]))
        assert game.position() == following["position"] or not game.legal_moves()
    last = games[0][-1]
    end = Game.from_position(last["position"])
    end.play(last["move"])
    for row in games[0]:
        assert row["scores"] == end.scores
        assert (row["outcome"] > 0) == (row["seat"] in end.winners)


def test_a_killed_run_on_two_cores_resumes_to_the_bytes_of_a_whole_one(dataset, tmp_path):
    arguments = "random", "--seed", "5", "--players", "3"
    cut = tmp_path / "cut.jsonl"
    command = [sys.executable, "-m", "azul", "dataset", *arguments, "--out", cut, "--workers", "2"]
    with subprocess.Popen([*command, "--games", "100000"]) as run:
        while not (cut.exists() and cut.stat().st_size > 100_000):
            assert run.poll() is None
            time.sleep(0.01)
        run.kill()
    games = json.loads((tmp_path / "cut.jsonl.json").read_text())["games"] + 5
    dataset("cut.jsonl", *arguments, "--games", games)
    assert cut.read_bytes() == dataset("whole.jsonl", *arguments, "--games", games).read_bytes()


@pytest.mark.slow
def test_parquet_holds_the_same_rows_also_when_it_is_extended(dataset):
    dataset("a.parquet", "random", "--games", 2, "--seed", 1)
    frame = pandas.read_parquet(dataset("a.parquet", "random", "--games", 3))
    rows = rows_of(dataset("a.jsonl", "random", "--games", 3, "--seed", 1))
    assert json.loads(frame.to_json(orient="records")) == rows


def test_records_are_converted_and_a_game_cut_short_has_no_outcome(dataset, tmp_path):
    whole, cut = played_record(players=2, seed=1), played_record(players=2, seed=2)
    cut.entries = [*cut.entries[:4], Forfeit(1, "timeout")]
    (tmp_path / "games.azul").write_text(f"{whole}\n{cut}")
    rows = rows_of(dataset("a.jsonl", "--records", tmp_path / "games.azul"))
    moves = [str(it) for record in (whole, cut) for it in record.entries if isinstance(it, Move)]
    assert [row["move"] for row in rows] == moves
    assert {(row["game"], row["outcome"] is None) for row in rows} == {(1, False), (2, True)}


@pytest.mark.parametrize("option", ["--seed=1", "--players=2", "--rules=house"])
def test_what_chooses_new_games_is_refused_with_records(dataset, tmp_path, option):
    (tmp_path / "games.azul").write_text(str(played_record(players=2, seed=1)))
    said = dataset("a.jsonl", "--records", tmp_path / "games.azul", option, code=2)
    assert f"{option.partition('=')[0]} is for games that BOT plays" in said


def write_games(path, last, fails=False, seed=1):
    """Goes on up to game `last`, with a row for each."""
    output = Output(path, {"values": None, "seed": seed})

    def games():
        yield from (b'{"game": %d}\n' % game for game in range(output.games + 1, last + 1))
        if fails:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        output.extend(games())


@pytest.mark.parametrize("deleted", [None, "a.parquet", "a.parquet.partial"])
def test_parquet_has_each_game_once_whatever_is_left_of_an_interrupted_run(tmp_path, deleted):
    path = tmp_path / "a.parquet"
    write_games(path, 2)
    write_games(path, 4, fails=True)
    if deleted:
        (tmp_path / deleted).unlink()
    for _ in range(2):
        write_games(path, 5)
        assert list(pandas.read_parquet(path)["game"]) == [1, 2, 3, 4, 5]


def test_a_failed_run_keeps_its_games_and_with_none_binds_to_no_settings(tmp_path):
    write_games(path := tmp_path / "a.jsonl", 0, fails=True, seed=2)
    write_games(path, 3, fails=True)
    assert Output(path, {"seed": 1}).games == 3


def test_rows_that_were_added_to_a_finished_file_are_not_cut_off(tmp_path):
    write_games(path := tmp_path / "a.jsonl", 2)
    path.write_bytes(path.read_bytes() * 2)
    with pytest.raises(DatasetError, match="has changed"):
        write_games(path, 3)


SLEEPER = """
import pathlib, time, azul

class Sleeper:
    def choose(self, turn):
        if pathlib.Path("sleep").exists():
            pathlib.Path("asleep").touch()
            time.sleep(60)
        return turn.rng.choice(turn.game.legal_moves())

@azul.hookimpl
def azul_bots():
    return {"sleeper": Sleeper}
"""


@pytest.mark.slow
def test_a_bot_that_was_edited_adds_no_games_to_those_of_the_old_one(dataset, tmp_path):
    (bot := tmp_path / "bot.py").write_text(SLEEPER)
    for games in (1, 2):
        dataset("a.jsonl", bot, "--games", games)
    bot.write_text(SLEEPER + "# better")
    assert "bot.py" in dataset("a.jsonl", bot, "--games", 3, code=1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_an_interrupt_does_not_wait_for_slow_games(tmp_path, interruptible):
    (tmp_path / "bot.py").write_text(SLEEPER)
    (tmp_path / "sleep").touch()
    command = [sys.executable, "-m", "azul", "dataset", "./bot.py", "--out=a.jsonl", "--workers=2"]
    with subprocess.Popen(command, cwd=tmp_path) as run:
        try:
            while not (tmp_path / "asleep").exists():
                assert run.poll() is None
                time.sleep(0.05)
            run.send_signal(signal.SIGINT)
            assert run.wait(20) == 1
        finally:
            run.kill()


def test_no_other_file_and_no_other_run_is_written_over(dataset, tmp_path):
    (tmp_path / "mine.jsonl").write_text("{}\n")
    assert "exists" in dataset("mine.jsonl", "random", code=1)
    before = dataset("a.jsonl", "random", "--games", 1, "--seed", 1).read_bytes()
    assert "seed 1, not 2" in dataset("a.jsonl", "random", "--seed", 2, code=1)
    assert (tmp_path / "a.jsonl").read_bytes() == before
