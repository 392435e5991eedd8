"""The turn-by-turn (AEC) environment: agents in some seats, and bots in the others."""

import operator
from collections.abc import Callable, Sequence
from io import BytesIO
from random import Random
from typing import Any, ClassVar, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from azul.drawing import render_svg
from azul.env._observation import highest, observe
from azul.match import Answer, Result
from azul.match.result import ranks_of
from azul.players.loader import load_seat
from azul.players.plugins.bot import Bot
from azul.players.seats.seat import Seating
from azul.rules import Game, Move, Rules, bot_seed, render_text, secret_from_seed

Opponent = str | Callable[[], Bot]
RENDER_MODES = ["ansi", "human", "rgb_array"]


class AzulEnv(AECEnv):  # type: ignore[misc]
    """Azul for 2 to 4 seats. An action is a `Move.index`, and the only reward comes at the end.

    `bots` has an entry for each seat: None for an agent, or else a bot in any form, or its class.
    `first_player=None` draws the first player at each reset.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "azul_v0",
        "render_modes": RENDER_MODES,
        "render_fps": 1,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        players: int = 2,
        *,
        rules: Rules | str = "official",
        bots: Sequence[Opponent | None] | None = None,
        first_player: int | None = 0,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        rules = Rules.parse(rules) if isinstance(rules, str) else rules
        self._game = Game(players, rules=rules, first_player=first_player or 0, manual_deals=True)
        bots = [None] * players if bots is None else bots
        if isinstance(bots, str) or len(bots) != players or None not in bots:
            raise ValueError(f"bots needs {players} entries, with None for each agent's seat")
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(
                f"render_mode must be {', '.join(RENDER_MODES)} or None, not {render_mode!r}"
            )
        self.render_mode = render_mode
        self._first_player = first_player
        self._bots = {seat: load_seat(bot) for seat, bot in enumerate(bots) if bot is not None}
        self._names = [f"player_{seat}" for seat in range(players)]
        self._seats = {name: seat for seat, name in enumerate(self._names) if bots[seat] is None}
        self._rng = Random()
        self._moves = 0
        self.possible_agents = list(self._seats)
        self.action_spaces = {agent: spaces.Discrete(rules.action_count) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, highest(players, rules), dtype=np.uint8),
                action_mask=spaces.Box(0, 1, (rules.action_count,), np.int8),
            )
            for agent in self._seats
        }

    @property
    def game(self) -> Game:
        """A copy of the position, which does not know the deals to come."""
        return self._game.public_copy()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    # In quotes, because `Discrete` is not generic before gymnasium 1.2.2.
    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. A seed deals as `Game(seed=seed)`, and fixes the later resets too."""
        if seed is None:
            secret = self._rng.randbytes(32)
        else:
            secret = secret_from_seed(operator.index(seed))
            self._rng.seed(operator.index(seed))
        players, rules = self._game.players, self._game.rules
        first = self._rng.randrange(players) if self._first_player is None else self._first_player
        self._game = Game(players, secret=secret, rules=rules, first_player=first)
        for seat, bot in self._bots.items():
            bot.start(Seating(seat, self._names, rules, bot_seed(secret, seat)), seconds=60)
        self._moves = 0
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._pass_turn()

    def observe(self, agent: str) -> dict[str, Any]:
        return observe(self._game, self._seats[agent])

    def step(self, action: SupportsIndex | None) -> None:
        """Play a move, or raise `IllegalMove` and change nothing."""
        if self._game.is_over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError("None is an action only once the game is over")
        self._game.play(Move.from_index(operator.index(action)))
        self._moves += 1
        self._pass_turn()

    def render(self) -> str | NDArray[np.uint8] | None:
        if self.render_mode == "rgb_array":
            return _pixels(render_svg(self._game, players=self._names))
        text = render_text(self._game, players=self._names)
        if self.render_mode == "human":
            print(text, end="\n\n")
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        for bot in self._bots.values():
            bot.close()

    def _pass_turn(self) -> None:
        """Let the bots move until it is an agent's turn, or the game is over."""
        game = self._game
        while not game.is_over and game.to_move in self._bots:
            answer, _ = self._bots[game.to_move].choose(game, self._moves, None)
            game.play(answer.move if isinstance(answer, Answer) else answer)
            self._moves += 1
        if game.ending is None:
            self.agent_selection = self._names[game.to_move]
        else:
            self._finish(
                Result(game.ending.value, game.scores, game.winners, ranks_of(game, ()), {})
            )
        if self.render_mode == "human":
            self.render()

    def _finish(self, result: Result) -> None:
        players = self._game.players
        for agent, seat in self._seats.items():
            share = (seat in result.winners) / len(result.winners)
            self.rewards[agent] = (players * share - 1) / (players - 1)
            self.terminations[agent] = True
            self.infos[agent] = {"scores": list(result.scores), "winners": list(result.winners)}
        self._accumulate_rewards()
        self.agent_selection = self.agents[0]
        for bot in self._bots.values():
            bot.finish(result)


def _pixels(svg: str) -> NDArray[np.uint8]:
    from PIL import Image
    from resvg_py import svg_to_bytes

    return np.array(Image.open(BytesIO(svg_to_bytes(svg))).convert("RGB"))


def env(players: int = 2, **options: Any) -> AECEnv:
    """`AzulEnv` in PettingZoo's wrapper that refuses calls out of order."""
    return OrderEnforcingWrapper(AzulEnv(players, **options))
