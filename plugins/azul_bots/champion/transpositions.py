"""What one search has learned about positions that it may reach again."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

SLOTS: Final = 1 << 16
MISSING: Final = -1

# Which side of the true value a stored one is on; both bits if it is the value itself.
AT_LEAST: Final = 1
AT_MOST: Final = 2

# Depths beyond any search's: every line was followed to the end of the round, or of the game.
SOLVED: Final = 4094
EXACT: Final = 4095

_ZERO: Final = 1 << 24


def pack(move: i64, bound: i64, depth: i64, value: i64) -> i64:
    return move | bound << 9 | depth << 11 | (value + _ZERO) << 23


def move_of(entry: i64) -> i64:
    return entry & 511


def bound_of(entry: i64) -> i64:
    return entry >> 9 & 3


def depth_of(entry: i64) -> i64:
    return entry >> 11 & 4095


def value_of(entry: i64) -> i64:
    return (entry >> 23) - _ZERO


@final
class Transpositions:
    def __init__(self) -> None:
        self.slots: Final = vec[i64]([MISSING] * (2 * SLOTS))
        self.epoch: i64 = 0

    def forget(self) -> None:
        """A search that starts from nothing gives the same answer whatever came before it."""
        self.epoch += 1

    def find(self, key: i64) -> i64:
        at = 2 * (key & SLOTS - 1)
        return self.slots[at + 1] if self.slots[at] == key ^ self.epoch << 16 else i64(MISSING)

    def store(self, key: i64, entry: i64) -> None:
        at = 2 * (key & SLOTS - 1)
        self.slots[at] = key ^ self.epoch << 16
        self.slots[at + 1] = entry
