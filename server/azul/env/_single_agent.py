"""The Gymnasium environment: one agent, and bots in the other seats."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from azul.env._aec import RENDER_MODES, AzulEnv, Opponent
from azul.rules import Game, Rules

Observation = NDArray[np.uint8]


class SingleAgentEnv(gymnasium.Env[Observation, SupportsIndex]):
    """One agent against `opponents`: a bot, or a list of one to three bots.

    The agent has seat 0, and the first player is drawn for each game unless `first_player` names
    one. An illegal action loses the game, or raises `IllegalMove` if `strict`.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponents: Opponent | Sequence[Opponent] = "greedy",
        *,
        rules: Rules | str = "official",
        first_player: int | None = None,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        many = isinstance(opponents, Sequence) and not isinstance(opponents, str)
        bots: list[Any] = [None, *opponents] if many else [None, opponents]  # type: ignore[misc]
        if None in bots[1:]:
            raise ValueError("an opponent must be a bot, not None")
        self._table = AzulEnv(
            len(bots), rules=rules, bots=bots, first_player=first_player, render_mode=render_mode
        )
        [self._agent] = self._table.possible_agents
        self._loss = -1 / (len(bots) - 1)
        self._strict = strict
        self._playing = False
        self._mask = np.zeros(0, np.bool_)
        self.render_mode = render_mode
        self.action_space = self._table.action_space(self._agent)
        self.observation_space = self._table.observation_space(self._agent)["observation"]

    @property
    def game(self) -> Game:
        """A copy of the position, which does not know the deals to come."""
        return self._table.game

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action. Libraries such as sb3-contrib look for this method."""
        if not self._mask.size:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._mask.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts a game. A seed deals as `Game(seed=seed)`, and fixes the later resets too."""
        seed = None if seed is None else operator.index(seed)
        super().reset(seed=seed)
        self._table.reset(int(self.np_random.integers(1 << 63)) if seed is None else seed)
        self._playing = True
        return self._look()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no game is being played: call reset()")
        index = operator.index(action)
        if not self._strict and not (0 <= index < len(self._mask) and self._mask[index]):
            self._playing = False
            observation, info = self._look()
            return observation, self._loss, True, False, info | {"illegal_action": index}
        self._table.step(index)
        self._playing = not self._table.terminations[self._agent]
        observation, info = self._look()
        return observation, self._table.rewards[self._agent], not self._playing, False, info

    def render(self) -> Any:
        return self._table.render()

    def close(self) -> None:
        self._table.close()

    def _look(self) -> tuple[Observation, dict[str, Any]]:
        seen = self._table.observe(self._agent)
        self._mask = seen["action_mask"].astype(np.bool_)
        info = self._table.infos[self._agent] | {"action_mask": seen["action_mask"]}
        return seen["observation"], info
