import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from azul import Game, Rules
from azul.players.plugins.python_bot import SeatedBot
from azul.players.plugins.registry import load
from azul.players.plugins.spec import SpecError, parse_spec

PLUGIN = """
from __future__ import annotations
import azul

class Bot:
    def __init__(self, depth: int = 1, seconds: float | None = None, loud=False):
        if depth < 1:
            raise ValueError("depth starts at 1")
        self.options = depth, seconds, loud

@azul.hookimpl
def azul_bots():
    print("loading")
    return {"NAME": Bot}
"""


def listed(run_azul, **kwargs):
    done = run_azul("bots", "--json", **kwargs)
    assert done.returncode == 0
    return {bot["name"]: bot for bot in map(json.loads, done.stdout.splitlines())}, done.stderr


@pytest.fixture
def plugin_file(tmp_path):
    (tmp_path / "random.py").write_text(PLUGIN)
    return tmp_path / "random.py"


def test_a_broken_plugin_and_a_name_clash_are_reported_and_the_others_still_load(install, run_azul):
    install("aa_raises", "raise RuntimeError('boom')")
    install("ab_exits", "import sys; sys.exit(3)")
    install("ac_no_hook", "def azul_bots(): return {}")
    install("ad_clashes", PLUGIN.replace("NAME", "greedy"))
    install("zz_sound", PLUGIN.replace("NAME", "sound"))
    bots, said = listed(run_azul)
    assert bots["sound"]["source"] == "zz_sound"
    assert bots["greedy"]["source"] == "azul-arena"
    for problem in ("boom", "ab_exits failed", "@azul.hookimpl", "both azul-arena and ad_clashes"):
        assert problem in said


def test_options_take_the_type_of_their_annotation_or_default(plugin_file):
    bot = load(parse_spec(f"{plugin_file}:depth=3,seconds=2,loud=Yes"))()
    assert bot.options == (3, 2.0, True)


@pytest.mark.parametrize(
    ("suffix", "said"),
    [
        (":dept=3", "its options are depth, seconds, loud"),
        (":depth=1.5", "a whole number"),
        (":seconds=nan", "a number"),
        (":depth=0", "depth starts at 1"),
        (":nam", "did you mean name"),
    ],
)
def test_a_wrong_option_or_name_is_refused_with_the_cause(plugin_file, suffix, said):
    with pytest.raises(SpecError, match=said):
        load(parse_spec(f"{plugin_file}{suffix}"))()


@pytest.mark.slow
def test_the_example_package_installs_and_plays(tmp_path, run_azul):
    source = shutil.copytree(Path(__file__).parents[3] / "plugins/example", tmp_path / "example")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", source], check=True)
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    assert listed(run_azul, env=env)[0]["tidy"]["source"] == "azul-example-bot"
    done = run_azul("match", "tidy:care=2", "random", "--seed", 7, "--json", env=env)
    assert json.loads(done.stdout)["winners"] == [0]


@pytest.mark.parametrize("rules", ["official", "house", "gray", "house wall=gray"])
@pytest.mark.parametrize("players", [2, 4])
def test_greedy_beats_random_under_every_rule_set(rules, players):
    wins = 0
    for seed in range(10):
        game = Game(players, seed=seed, rules=Rules.parse(rules))
        names = ["random"] * (players - 1) + ["greedy"]
        bots = [
            SeatedBot(load(parse_spec(name)), seat, names, game.rules, seed * 4 + seat)
            for seat, name in enumerate(names)
        ]
        while not game.is_over:
            game.play(bots[game.to_move].choose(game, 0, None))
        wins += game.winners == [players - 1]
    assert wins >= 9
