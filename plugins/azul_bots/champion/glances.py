"""What each move of a position was worth at a glance.

A search goes over the same moves again each time that it deepens. Finding their values here spares
it both playing them and running the network.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

SLOTS: Final = 1 << 17
UNSEEN: Final = -1

# An entry holds a signed value, the phase after the move, and a check on whose entry it is.
_CHECK: Final = (1 << 39) - 1
_PHASE_SHIFT: Final = 39
_VALUE_SHIFT: Final = 42


def value_of(entry: i64) -> i64:
    return entry >> _VALUE_SHIFT


def phase_of(entry: i64) -> i64:
    return entry >> _PHASE_SHIFT & 7


@final
class Glances:
    """The moves of one position lie side by side, so that they share the processor's cache."""

    def __init__(self) -> None:
        self.slots: Final = vec[i64]([UNSEEN] * SLOTS)
        self.epoch: i64 = 0

    def forget(self) -> None:
        self.epoch += 1

    def find(self, key: i64, move: i64) -> i64:
        entry = self.slots[(key & SLOTS - 1) + move & SLOTS - 1]
        return entry if entry & _CHECK == self._check(key, move) else i64(UNSEEN)

    def store(self, key: i64, move: i64, value: i64, phase: i64) -> None:
        entry = value << _VALUE_SHIFT | phase << _PHASE_SHIFT | self._check(key, move)
        self.slots[(key & SLOTS - 1) + move & SLOTS - 1] = entry

    def _check(self, key: i64, move: i64) -> i64:
        return (key >> 17 ^ self.epoch) + move & _CHECK
