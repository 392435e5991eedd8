import json
import subprocess
import sys
import time
from itertools import groupby, pairwise

import pandas
import pytest

from azul import Game, Move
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


def test_no_other_file_and_no_other_run_is_written_over(dataset, tmp_path):
    (tmp_path / "mine.jsonl").write_text("{}\n")
    assert "exists" in dataset("mine.jsonl", "random", code=1)
    before = dataset("a.jsonl", "random", "--games", 1, "--seed", 1).read_bytes()
    assert "seed 1, not 2" in dataset("a.jsonl", "random", "--seed", 2, code=1)
    assert (tmp_path / "a.jsonl").read_bytes() == before
