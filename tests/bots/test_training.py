import subprocess
import sys

import numpy as np
import pytest

from azul import Game, Rules
from azul.rules import COMPILED
from azul_bots import Greedy
from azul_bots.champion import NETWORKS, WEIGHTS
from azul_bots.champion.evaluation import Evaluator, describe
from azul_bots.champion.features import Features
from azul_bots.champion.network import POINT, Network
from azul_bots.training import model, recipe, selfplay
from tests.bots.games import positions

pytestmark = pytest.mark.skipif(not COMPILED, reason="too slow when interpreted")


@pytest.fixture(scope="module")
def lesson():
    start = model.initial(np.random.default_rng(0))
    games = selfplay.play(Network(model.export(start)), range(120), recipe.GENERAL, 40)
    samples = selfplay.samples(list(games), 0.9)
    return start, model.fit(start, samples, 14, 0.004, np.random.default_rng(0)), samples


def test_fitting_lowers_the_error(lesson):
    start, fitted, samples = lesson
    assert model.error(fitted, samples) < 0.8 * model.error(start, samples)


@pytest.mark.parametrize(("players", "rules"), [(2, "official"), (3, "gray"), (4, "house")])
def test_the_cached_integer_network_agrees_with_the_one_that_was_trained(lesson, players, rules):
    network = Network(model.export(lesson[1]))
    evaluator, features = Evaluator(network), Features()
    trained, played = [], []
    for game in positions(Game(players, seed=8, rules=Rules.parse(rules)), [Greedy()] * players):
        seats = game.to_move, (game.to_move + 1) % players
        head, margin = describe(features, game, *seats)
        forward = model.Pass(lesson[1], np.array([list(features.active)]), np.array([head]))
        trained.append(forward.points[0])
        evaluator.begin_round(game, network)
        played.append(evaluator.evaluate(game, *seats) / POINT - margin)
    assert np.std(trained) > 1
    assert played == pytest.approx(trained, abs=0.5)


def test_the_command_resumes_to_the_same_weights(tmp_path):
    def train():
        command = [sys.executable, "-m", "azul_bots.training", tmp_path, "--scale", "0.0002"]
        said = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        return said, [(tmp_path / f"{name}.bin").read_bytes() for name in NETWORKS]

    _, whole = train()
    for stale in [*sorted(tmp_path.glob("weights-*"))[4:], *sorted(tmp_path.glob("games-*"))[5:]]:
        stale.unlink()
    said, resumed = train()
    assert said.startswith("generation 5 ")
    assert resumed == whole


def test_the_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 2_000_000
