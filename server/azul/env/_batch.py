"""Many games that are stepped together, each step in compiled code."""

import operator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azul.env._observation import as_array, highest, view_of
from azul.rules import Game, IllegalMove, Move, Rules, _many

MAX_GAMES = 1_000_000
_GAMES_A_CALL = 128


class BatchView(NamedTuple):
    """A batch after a step, with a row for each game.

    `observation` and `action_mask` are what `observe` gives the seat `to_move`. Where `done`, they
    are of the new game, while `rewards` and `scores`, which have a column for each seat, are of the
    game that ended.
    """

    observation: NDArray[np.uint8]
    action_mask: NDArray[np.int8]
    to_move: NDArray[np.int64]
    rewards: NDArray[np.float32]
    done: NDArray[np.bool_]
    scores: NDArray[np.int32]


class Batch:
    """`size` games, in which the caller plays every seat. A game that ends starts anew.

    `first_player=None` draws the first player of each game.
    """

    def __init__(
        self,
        size: int,
        players: int = 2,
        *,
        seed: int | None = None,
        rules: Rules | str = "official",
        first_player: int | None = 0,
    ) -> None:
        self._size = operator.index(size)
        if not 1 <= self._size <= MAX_GAMES:
            raise ValueError(f"a batch has from 1 to {MAX_GAMES:,} games, not {size}")
        rules = Rules.parse(rules) if isinstance(rules, str) else rules
        first, self._draw_first = first_player or 0, first_player is None
        self._opening = Game(players, rules=rules, first_player=first, manual_deals=True)
        self._rewards_by_winners = _reward_table(self._opening.players)
        self._width, self._actions = len(highest(self._opening.players, rules)), rules.action_count
        self._rng = Random(None if seed is None else operator.index(seed))
        self._games: list[Game] = []

    def __len__(self) -> int:
        return self._size

    def reset(self, seed: int | None = None) -> BatchView:
        """Starts every game anew. With a seed, the batch is like a new one with that seed."""
        if seed is not None:
            self._rng.seed(operator.index(seed))
        self._games = [
            self._opening.public_copy(self._rng.getrandbits(60)) for _ in range(len(self))
        ]
        for game in self._games:
            _many.restart(game, self._opening, self._draw_first)
        scores = np.zeros((self._size, self._opening.players), np.int32)
        return self._view(np.zeros(self._size, np.uint8), scores)

    def step(self, actions: ArrayLike) -> BatchView:
        """Plays one `Move.index` in each game, or raises `IllegalMove` and changes no game."""
        games, given = self._started(), np.asarray(actions)
        if given.shape != (self._size,):
            raise ValueError(f"actions must have the shape ({self._size},), not {given.shape}")
        if given.dtype.kind not in "iu":
            raise TypeError(f"actions must be integers, not {given.dtype}")
        packed = given.astype("<i8", copy=False).tobytes()
        if (row := _many.first_illegal(games, packed)) >= 0:
            try:
                games[row].preview(Move.from_index(given[row]))
            except IllegalMove as error:
                message = f"game {row}, action {given[row]}: {error}"
                raise type(error)(error.reason, message) from None
        winners, scores = _many.step_games(games, packed, self._opening, self._draw_first)
        return self._view(
            as_array(winners, np.uint8), as_array(scores, np.int32).reshape(self._size, -1)
        )

    def game(self, index: int) -> Game:
        """A copy of one game, which does not know the deals to come."""
        return self._started()[index].public_copy()

    def _started(self) -> list[Game]:
        if not self._games:
            raise RuntimeError("call reset() first")
        return self._games

    def _view(self, winners: NDArray[np.uint8], scores: NDArray[np.int32]) -> BatchView:
        observation, action_mask, to_move = _observe_all(self._games, self._width, self._actions)
        return BatchView(
            observation,
            action_mask,
            to_move,
            self._rewards_by_winners.take(winners, axis=0),
            winners != 0,
            scores,
        )


def _observe_all(
    games: list[Game], width: int, actions: int
) -> tuple[NDArray[np.uint8], NDArray[np.int8], NDArray[np.int64]]:
    """Each game's observation, action mask and seat to move.

    Fresh memory from the system costs more than the observing does. So the kernel's own arrays are
    kept small, and the two large results share one block, which the allocator can use again.
    """
    count = len(games)
    block = np.empty(count * (width + actions), np.uint8)
    observations = block[: count * width].reshape(count, width)
    masks = block[count * width :].view(np.int8).reshape(count, actions)
    seats = np.empty(count, np.int64)
    for start in range(0, count, _GAMES_A_CALL):
        rows = slice(start, start + _GAMES_A_CALL)
        seen, legal, movers = _many.observe_games(games[rows])
        observations[rows] = view_of(seen, np.uint8).reshape(-1, width)
        masks[rows] = view_of(legal, np.int8).reshape(-1, actions)
        seats[rows] = view_of(movers, np.uint8)
    return observations, masks, seats


def _reward_table(players: int) -> NDArray[np.float32]:
    """Each seat's reward, in the row whose number has a bit set for each winner."""
    won = np.arange(1 << players)[:, None] >> np.arange(players) & 1
    table = np.zeros(won.shape, np.float32)
    table[1:] = (players * won[1:] / won[1:].sum(axis=1, keepdims=True) - 1) / (players - 1)
    return table
