"""The Gymnasium environment."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from azul.env import SingleAgentEnv
from azul.rules import Game, IllegalMove


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("opponents", ["greedy", ["random", "champion:nodes=20"]], ids=str)
def test_it_passes_gymnasium_s_checker(opponents):
    check_env(gymnasium.make("Azul-v0", opponents=opponents).unwrapped)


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
