"""The Gymnasium environment."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from azul.env import SingleAgentEnv
from azul.rules import Game, IllegalMove


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # of other tests' garbage
@pytest.mark.parametrize("opponents", ["greedy", ["random", "champion:nodes=20"]], ids=str)
def test_it_passes_gymnasium_s_checker(opponents):
    check_env(gymnasium.make("Azul-v0", opponents=opponents).unwrapped)


def test_it_imports_where_discrete_is_not_generic_as_before_gymnasium_1_2_2():
    program = """if True:
        import gymnasium
        gymnasium.spaces.Discrete.__class_getitem__ = None
        from azul.env import SingleAgentEnv, env
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_copy_in_mid_game_plays_on_alike_against_a_searching_opponent():
    def finish(single):
        while not (step := single.step(single.action_masks().argmax()))[2]:
            pass
        return step[4]["scores"]

    single = SingleAgentEnv("champion:nodes=20", rules="max_rounds=2")
    single.reset(seed=7)
    single.step(single.action_masks().argmax())
    copies = copy.deepcopy(single), pickle.loads(pickle.dumps(single))
    assert [finish(twin) for twin in copies] == [finish(single)] * 2


def test_an_agent_that_plays_to_the_floor_loses_to_greedy():
    table, over, rewards = SingleAgentEnv("greedy", first_player=0), False, []
    table.reset(seed=7)
    assert table.game == Game(seed=7)
    while not over:
        legal = np.flatnonzero(table.action_masks())
        assert list(legal) == [move.index for move in table.game.legal_moves()]
        _, reward, over, _, info = table.step(legal[-1])
        rewards.append(reward)
    assert (set(rewards[:-1]), rewards[-1], info["winners"]) == ({0}, -1, [1])
    with pytest.raises(gymnasium.error.ResetNeeded):
        table.step(0)


def test_an_illegal_action_loses_or_if_strict_raises():
    lenient, strict = SingleAgentEnv(), SingleAgentEnv(strict=True)
    lenient.reset(seed=1), strict.reset(seed=1)
    _, reward, over, _, info = lenient.step(324)
    assert (reward, over, info["illegal_action"]) == (-1, True, 324)
    with pytest.raises(IllegalMove):
        strict.step(324)
    assert not strict.step(strict.action_masks().argmax())[2]
