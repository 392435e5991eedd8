"""A game's public facts as a vector of small numbers. docs/bots/training.md gives the layout."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from azul.rules import Game, Rules
from azul.rules._many import observe_seat

_MOST = 255


def highest(players: int, rules: Rules) -> NDArray[np.uint8]:
    """The largest value of each entry."""
    is_special = rules.factories == "special"
    table = [9 if is_special else 4] * 45 + [20] * 15 + [1, _MOST, 1]
    board = [line + 1 for line in range(5) for _color in range(5)] + [1] * 125 + [7, 1, 1, _MOST]
    specials = [1] * (9 * 9 + 1 + 2 * players) if is_special else []
    return np.array(table + board * players + specials, np.uint8)


def observe(game: Game, seat: int) -> dict[str, Any]:
    """What the environment shows an agent in this seat: `observation` and `action_mask`."""
    if not 0 <= seat < game.players:
        raise IndexError(f"the seats are 0 to {game.players - 1}, not {seat}")
    observation, mask = observe_seat(game, int(seat))
    return {"observation": as_array(observation, np.uint8), "action_mask": as_array(mask, np.int8)}


def view_of(vector: Any, kind: DTypeLike) -> NDArray[Any]:
    """One of the kernel's arrays as numpy's, read-only and with no copy."""
    return np.frombuffer(vector, kind)


def as_array(vector: Any, kind: DTypeLike) -> NDArray[Any]:
    """The same as a copy, which its owner may change."""
    return view_of(vector, kind).copy()
