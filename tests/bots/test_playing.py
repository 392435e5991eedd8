import subprocess
import sys

import pytest

from azul import Game, Rules
from azul.rules import COMPILED, Ending
from azul_bots import Champion, Greedy, Mcts, Random
from azul_bots.champion.boards import BoardView
from tests.bots.games import choose, positions, share
from tests.rules.helpers import ALL_RULES, board, game_at

needs_speed = pytest.mark.skipif(not COMPILED, reason="too slow when interpreted")


@needs_speed
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_every_bot_plays_legal_moves_to_the_end_under_every_rule_set(rules, players):
    bots = [Champion(nodes=300), Mcts(nodes=40), Champion(level=2), Greedy()]
    for table in (bots[:players], bots[-players:]):
        game = Game(players, seed=players, rules=rules)
        list(positions(game, table))
        assert game.ending is Ending.ROW_COMPLETED


@pytest.mark.parametrize("kind", [Champion, Mcts])
def test_a_budget_of_one_position_still_gives_a_legal_move(kind):
    game = Game(4, seed=1)
    assert choose(kind(nodes=1), game) in game.legal_moves()
    assert choose(kind(), game, seconds=1e-9) in game.legal_moves()


@needs_speed
@pytest.mark.parametrize("kind", [Champion, Mcts])
def test_on_nodes_a_move_depends_on_nothing_that_came_before(kind):
    veteran = kind(nodes=700)
    for players, rules in [(2, "official"), (3, "gray"), (2, "house"), (2, "official")]:
        game = Game(players, seed=5, rules=Rules.parse(rules))
        for position in list(positions(game, [Greedy()] * players))[::7]:
            assert choose(veteran, position) == choose(kind(nodes=700), position)


@pytest.mark.parametrize(
    "options",
    [{"level": 0}, {"level": 11}, {"nodes": 0}, {"seconds": 0}, {"seconds": float("nan")}],
)
def test_an_impossible_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Champion(**options)


@needs_speed
@pytest.mark.parametrize(
    ("strong", "weak"),
    [
        (Greedy(), Random()),
        pytest.param(Mcts(nodes=8000), Greedy(), marks=pytest.mark.slow),
        (Champion(level=7), Champion(level=3)),
        (Champion(nodes=3000), Mcts(nodes=500)),
    ],
    ids=["greedy", "mcts", "levels", "champion"],
)
def test_the_ladder_is_in_order(strong, weak):
    assert share(strong, weak, 8) >= 0.7


@needs_speed
@pytest.mark.parametrize(
    ("players", "rules", "least"),
    [
        (2, "official", 0.875),
        (2, "house", 0.875),
        (2, "gray", 0.875),
        pytest.param(3, "official", 0.75, marks=pytest.mark.slow),
        pytest.param(4, "official", 0.75, marks=pytest.mark.slow),
        pytest.param(4, "gray", 0.75, marks=pytest.mark.slow),
    ],
)
def test_the_champion_beats_greedy(players, rules, least):
    games = 12 if players == 2 else 120  # a full table needs many, or luck would decide
    assert share(Champion(nodes=2000), Greedy(), games, players, rules=Rules.parse(rules)) >= least


@needs_speed
@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_level_1_loses_to_greedy_and_every_second_level_beats_the_one_below(players):
    assert share(Champion(level=1), Greedy(), 48, players) < 1 / players
    for level in (1, 3, 5):
        assert share(Champion(level=level + 2), Champion(level=level), 96, players) > 1 / players


@needs_speed
@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 4])
def test_more_search_wins_more_at_a_full_table(players):
    assert share(Champion(nodes=3000), Champion(nodes=150), 96, players) >= 1.3 / players


PREFER_SOURCE = """
import sys
from importlib.machinery import FileFinder, SourceFileLoader

class PreferSource:
    def find_spec(self, name, path, target=None):
        if name.startswith(("azul.rules.", "azul_bots.")):
            return FileFinder(path[0], (SourceFileLoader, [".py"])).find_spec(name)

sys.meta_path.insert(0, PreferSource())
"""
TRANSCRIPT = """
import random
from azul import Game, Rules, Turn
from azul_bots import Champion, Greedy, Mcts, budget

print(budget.__file__.endswith(".py"))
champion = Champion()
for players, rules in [(2, "official"), (3, "house wall=gray")]:
    game, rng = Game(players, seed=2, rules=Rules.parse(rules)), random.Random(1)
    while not game.is_over:
        turn = Turn(game.public_copy(1), game.to_move, 0, None, rng)
        if rng.random() < 0.1:
            print(champion.analyze(game, nodes=150), Mcts(nodes=12).choose(turn))
        game.play(Greedy().choose(turn))
"""
ON_THE_CLOCK = """
import itertools, random
from azul import Game, Turn
from azul_bots import Champion, Mcts, budget

for bot, players in [(Champion(10, 1000), 2), (Champion(10, 1000), 4), (Mcts(seconds=1000), 4)]:
    looks = itertools.count()
    budget.perf_counter = looks.__next__
    bot.choose(Turn(Game(players, seed=1), 0, 0, 10, random.Random(1)))
    print(next(looks), budget.Budget(None, None, None).between_looks)
"""


def run(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()


@pytest.mark.slow
@pytest.mark.skipif(not COMPILED, reason="there is no compiled build to compare with")
def test_compiled_and_interpreted_searches_agree():
    compiled, interpreted = run(TRANSCRIPT), run(PREFER_SOURCE + TRANSCRIPT)
    assert (compiled[0], interpreted[0]) == ("False", "True")
    assert len(compiled) > 10
    assert compiled[1:] == interpreted[1:]


def test_interpreted_a_search_looks_at_every_position_and_stops_at_half_the_clock():
    """Here each look at the clock takes a second, of the ten that the referee gives."""
    assert run(PREFER_SOURCE + ON_THE_CLOCK) == ["6 0"] * 3


@pytest.mark.parametrize(
    ("rules", "own", "points"),
    [
        (
            "floor_costs=9000000,bonuses=20/0/0",
            board("W", "BYRK.", "KK", score=10),
            10 + 5 - 9 + 20,
        ),
        ("mosaic1", board("K", "BYR.W"), 2 * 5 + 2),
        ("mosaic2", board("K", "BYR.W"), 5 + 3),
    ],
)
def test_the_champion_values_a_board_by_its_own_numbers(rules, own, points):
    game = game_at(own, rules=rules, factories="B")
    view = BoardView(game.rules.layout)
    view.describe(game, 0)
    assert view.points == points
