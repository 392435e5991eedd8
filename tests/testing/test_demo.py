import json
import os

import pytest

BROKEN = """
import azul

class Broken:
    def choose(self, turn):
        print("thinking")
        return "9B1"

@azul.hookimpl
def azul_bots():
    return {"broken": Broken}
"""


def test_the_demo_plays_over_grpc_the_game_that_a_local_match_plays(run_azul):
    game = ["greedy", "random", "--seed", 7, "--rules", "house gray", "--json"]
    demo, match = (json.loads(run_azul(name, *game).stdout) for name in ("demo", "match"))
    assert (demo["scores"], demo["winners"]) == (match["scores"], match["winners"])


@pytest.mark.slow
def test_with_no_terminal_the_default_demo_shows_its_boards_and_never_waits(run_azul):
    run = run_azul("demo", "--delay", 60, "--rules", "max_rounds=2")
    assert run.returncode == 0, run.stderr
    assert "The game is over after round 2" in run.stdout and "\x1b" not in run.stdout
    assert "champion" in run.stdout.splitlines()[-1]


@pytest.mark.slow
def test_on_a_terminal_the_boards_are_redrawn_in_place(run_azul):
    terminal = {**os.environ, "TTY_COMPATIBLE": "1", "TERM": "xterm"}
    run = run_azul(
        "demo", "random", "random", "--delay", 0, "--rules", "max_rounds=1", env=terminal
    )
    assert run.stdout.count("Round 1. To move") > 5 and "\x1b[1A" in run.stdout


def test_a_bots_illegal_move_ends_the_demo_with_one_line(run_azul, tmp_path):
    (tmp_path / "broken.py").write_text(BROKEN)
    run = run_azul("demo", tmp_path / "broken.py", "random", "--json")
    assert (run.returncode, run.stdout) == (1, "")
    assert "NO_SUCH_FACTORY" in run.stderr.splitlines()[-1] and "Traceback" not in run.stderr
