"""A game's public facts as a vector of small numbers. docs/training.md gives the layout."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from azul.rules import MOVE_COUNT, Game, Phase

_COLORS = range(5)
_MOST = 255


def highest(players: int) -> NDArray[np.uint8]:
    """The largest value of each entry."""
    table = [4] * 45 + [20] * 15 + [1, _MOST, 1]
    board = [line + 1 for line in range(5) for _ in _COLORS] + [1] * 125 + [7, 1, 1, _MOST]
    return np.array(table + board * players, np.uint8)


def observe(game: Game, seat: int) -> dict[str, Any]:
    """What the environment shows an agent in this seat: `observation` and `action_mask`."""
    if not 0 <= seat < game.players:
        raise IndexError(f"the seats are 0 to {game.players - 1}, not {seat}")
    return {"observation": _observation(game, seat), "action_mask": _action_mask(game, seat)}


def _observation(game: Game, seat: int) -> NDArray[np.uint8]:
    """What `seat` sees: the table, then its own board, then the others in playing order."""
    players, to_move, starter = game.players, game.to_move, game.next_starter
    parts = [_counts(game.source_tiles(source)) for source in range(10)]
    status = game.marker_in_center, min(game.round, _MOST), game.phase is Phase.TILING
    parts.append(bytes(game.bag + game.lid + status))
    for turn in range(players):
        other = (seat + turn) % players
        parts.append(_lines(game.packed_lines(other)))
        parts += [_spaces(game.wall_color_mask(other, color)) for color in _COLORS]
        score = min(game.score(other), _MOST)
        parts.append(bytes((game.floor_spaces(other), other == starter, other == to_move, score)))
    return np.frombuffer(bytearray().join(parts), np.uint8)


def _action_mask(game: Game, seat: int) -> NDArray[np.int8]:
    mask = bytearray(MOVE_COUNT)
    if seat == game.to_move:
        for move in game.legal_moves():
            mask[move.index] = 1
    return np.frombuffer(mask, np.int8)


# Most of a position outlasts a move, so each part is unpacked once.


@lru_cache(maxsize=8192)
def _counts(tiles: int) -> bytes:
    return bytes(tiles >> 12 * color & 0xFFF for color in _COLORS)


@lru_cache(maxsize=8192)
def _lines(packed: int) -> bytes:
    counts = bytearray(25)
    for line in range(5):
        counts[5 * line + (packed >> 20 + 4 * line & 15)] = packed >> 4 * line & 15
    return bytes(counts)


@lru_cache(maxsize=2048)
def _spaces(wall: int) -> bytes:
    return bytes(wall >> space & 1 for space in range(25))
