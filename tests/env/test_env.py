"""The PettingZoo environment."""

import random
import subprocess
import sys

import numpy as np
import pytest

from azul.rules import Game, IllegalMove, Move

pettingzoo_test = pytest.importorskip("pettingzoo.test", reason="needs the extra `env`")
from azul.env import AzulEnv, env, observe  # noqa: E402

SPECIALS = ["extra", *(f"pull_{color}" for color in "BYRKW"), "keep", "split", "shield"]
SETUPS = [
    {"rules": "mosaic2 factories=special"},
    {},
    {"players": 3, "rules": "house", "first_player": None},
    {"players": 4, "rules": "gray", "bots": ["random", None, "greedy", None]},
    {"bots": ["random", None]},
]


# PettingZoo warns of every observation with an action mask that is not from one of its own games.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_it_passes_pettingzoos_api_and_seed_tests(setup):
    pettingzoo_test.api_test(env(**setup), num_cycles=300)
    pettingzoo_test.seed_test(lambda: env(**setup))


def play(environment, choose):
    rewards = {}
    for agent in environment.agent_iter():
        seen, rewards[agent], over, _, _ = environment.last()
        environment.step(None if over else choose(seen))
    return rewards


def test_the_observation_has_the_documented_layout_and_a_seed_the_usual_deals():
    rng, game, environment = random.Random(1), Game(3, seed=7), env(3)
    environment.reset(seed=7)

    def choose(seen):
        vector = seen["observation"]
        sources = [*game.factories, "", "", game.center]
        assert list(vector[:50]) == [tiles.count(c) for tiles in sources for c in "BYRKW"]
        assert tuple(vector[50:63]) == (*game.bag, *game.lid, game.marker_in_center, game.round, 0)
        for turn, own in enumerate(vector[63:].reshape(3, 154)):
            seat = (game.to_move + turn) % 3
            board = game.board(seat)
            assert list(own[:25]) == [line.count(c) for line in board.lines for c in "BYRKW"]
            assert list(own[25:150]) == [t == c for c in "BYRKW" for t in "".join(board.wall)]
            starts = seat == game.next_starter
            assert tuple(own[150:]) == (board.floor_spaces, starts, turn == 0, board.score)
        assert list(np.flatnonzero(seen["action_mask"])) == [m.index for m in game.legal_moves()]
        move = rng.choice(game.legal_moves())
        game.play(move)
        return move.index

    rewards = play(environment, choose)
    won = {1: 1, 2: 0.25, 3: 0}[len(game.winners)]
    assert rewards == {f"player_{s}": won if s in game.winners else -0.5 for s in range(3)}


def test_a_plugin_bot_plays_the_other_seat():
    environment = env(bots=["greedy", None])
    environment.reset(seed=1)
    floor_only = lambda seen: np.flatnonzero(seen["action_mask"])[-1]  # noqa: E731
    assert play(environment, floor_only) == {"player_1": -1}


@pytest.mark.parametrize("rules", ["house", "gray"])
def test_a_policy_sees_the_same_as_a_bot_and_as_an_agent(rules):
    def policy(seen):
        legal = np.flatnonzero(seen["action_mask"])
        return int(legal[int(seen["observation"] @ np.arange(371)) % len(legal)])

    class Trained:
        def choose(self, turn):
            return Move.from_index(policy(observe(turn.game, turn.seat)))

    environments = env(rules=rules), env(rules=rules, bots=[Trained, None])
    for environment in environments:
        environment.reset(seed=3)
        play(environment, policy)
    assert environments[0].unwrapped.game == environments[1].unwrapped.game
    with pytest.raises(IndexError):
        observe(Game(), 2)


def test_an_illegal_action_is_refused_and_changes_nothing():
    environment = env()
    environment.reset(seed=7)
    for action in (Move.parse("1R1").index, -1, 325):
        with pytest.raises(IllegalMove):
            environment.step(action)
    assert (environment.unwrapped.game, environment.agent_selection) == (Game(seed=7), "player_0")


def test_a_seed_fixes_the_later_games_which_all_differ():
    def openings():
        environment = env()
        for seed in (5, None, None):
            environment.reset(seed=seed)
            yield environment.unwrapped.game.factories

    assert list(openings()) == list(openings())
    assert len(set(openings())) == 3


@pytest.mark.parametrize("bots", [["greedy"], ["greedy"] * 2, [None, "nobody"], [None, "bot.py"]])
def test_opponents_that_cannot_be_seated_are_refused_at_once(bots):
    with pytest.raises(ValueError, match="bot"):
        env(bots=bots)


def test_special_factories_add_actions_and_entries_after_the_usual_ones():
    table = AzulEnv(3, rules="mosaic1 factories=special")
    assert table.action_space("player_0").n == 370
    rng, seen = np.random.default_rng(1), set()
    for seed in range(4):
        table.reset(seed)
        while not (game := table.game).is_over:
            view = table.observe(table.agent_selection)
            assert table.observation_space(table.agent_selection).contains(view)
            legal = np.flatnonzero(view["action_mask"])
            assert list(legal) == [move.index for move in game.legal_moves()]
            added = view["observation"][63 + 154 * 3 :]
            kinds = [
                SPECIALS[row.argmax()] if row.any() else None for row in added[:81].reshape(9, 9)
            ]
            assert tuple(kinds[:7]) == game.specials
            assert added[81] == (game.phase.name == "SPLIT")
            shields = [game.shield((game.to_move + turn) % 3) for turn in range(3)]
            assert added[82:].reshape(3, 2).tolist() == [
                [it is not None, bool(it)] for it in shields
            ]
            seen.update([game.phase.name, *shields])
            table.step(rng.choice(legal))
    assert {"SPLIT", "", "B"} <= seen


def test_rgb_array_is_the_picture_as_pixels():
    table = AzulEnv(render_mode="rgb_array")
    table.reset(7)
    first = table.render()
    assert (first.shape[2], first.dtype, tuple(first[0, 0])) == (3, np.uint8, (0xF3, 0xEE, 0xE3))
    table.step(table.game.legal_moves()[0].index)
    assert table.render().shape == first.shape
    assert (table.render() != first).any()


def test_importing_the_package_registers_the_environment():
    script = (
        "import gymnasium, azul.env; gymnasium.make('Azul-v0', render_mode='rgb_array').reset()"
    )
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)
