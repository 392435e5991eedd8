import subprocess
import sys
from random import Random

import numpy as np
import pytest
from librt.vecs import vec
from mypy_extensions import i16

from azul import Game, Rules
from azul.rules import COMPILED
from azul_bots import Greedy
from azul_bots.champion import NETWORKS, WEIGHTS, network_name
from azul_bots.champion.boards import BOARD_END
from azul_bots.champion.evaluation import SEAT_FEATURES, TABLE_END, Evaluator
from azul_bots.champion.network import FEATURES, POINT, Network
from azul_bots.training import model, recipe, selfplay
from tests.bots.games import positions

pytestmark = pytest.mark.skipif(not COMPILED, reason="too slow when interpreted")

VARIANTS = [(2, "official"), (3, "gray"), (4, "house")]


@pytest.fixture(scope="module")
def lesson():
    start = model.initial(np.random.default_rng(0))
    network = Network(model.export(start))
    played = selfplay.play(network, range(90), VARIANTS, recipe.QUICK, 0.9)
    sets = selfplay.samples(played, VARIANTS, network, 1, Random(0))
    return start, model.fit(start, sets * 8, 0.008, np.random.default_rng(0)), sets


@pytest.mark.slow
def test_fitting_lowers_the_error_at_every_number_of_seats(lesson):
    start, fitted, sets = lesson
    assert len(sets) == 3
    for samples in sets:
        assert model.error(fitted, samples) < 0.8 * model.error(start, samples)


@pytest.mark.parametrize(("players", "rules"), VARIANTS)
def test_the_cached_integer_network_agrees_with_the_one_that_was_trained(lesson, players, rules):
    network = Network(model.export(lesson[1]))
    evaluator, out = Evaluator(network), vec[i16]([0] * players * (SEAT_FEATURES + 2))
    trained, played = [], []
    for game in positions(Game(players, seed=8, rules=Rules.parse(rules)), [Greedy()] * players):
        evaluator.begin_round(game, network)
        evaluator.describe(game, out)
        table = np.array(list(out)).reshape(1, players, -1)
        sample = model.Samples(table[:, :, :-2], table[:, 0, -2], np.zeros((1, players)))
        trained += list(model.Pass(lesson[1], sample).points[0])
        evaluator.evaluate(game)
        played += [evaluator.scores[seat] / POINT - table[0, seat, -1] for seat in range(players)]
    assert np.std(trained) > 1
    assert played == pytest.approx(trained, abs=0.5)


def test_every_feature_has_a_row(lesson):
    assert max(samples.features.max() for samples in lesson[2]) < BOARD_END + TABLE_END <= FEATURES


def test_each_network_is_trained_on_games_that_it_will_play():
    assert {generation.network for generation in recipe.RECIPE} == set(NETWORKS)
    for name, variants in recipe.VARIANTS.items():
        games = selfplay.new_games(range(len(variants)), variants)
        assert {network_name(game.rules, game.players) for _, game in games} == {name}


@pytest.mark.slow
def test_the_command_resumes_to_the_same_weights(tmp_path):
    def train():
        command = [sys.executable, "-m", "azul_bots.training", tmp_path, "--scale", "0.0002"]
        said = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        return said, [(tmp_path / f"{name}.bin").read_bytes() for name in NETWORKS]

    _, whole = train()
    weights, games = (sorted(tmp_path.glob(f"gray-*-{kind}.npz")) for kind in ("weights", "games"))
    for stale in [*weights[2:], *games[3:]]:
        stale.unlink()
    said, resumed = train()
    assert len(said.splitlines()) == len(weights) - 2
    assert resumed == whole


def test_the_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 4_000_000
