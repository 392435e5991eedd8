"""What a worker has done in its current game, in memory that outlasts it."""

import mmap
from typing import Final, final

from azul.rules import Move

_SEATS: Final = 4
_MAX_MOVES: Final = 2**20  # more than the longest game; pages that are never touched cost nothing
_CELL: Final = 8
_HEAD: Final = _SEATS + 1
JOURNAL_BYTES: Final = _CELL * (_HEAD + 2 * _MAX_MOVES)


@final
class Journal:
    """A deadline a seat; whether seats are starting; each turn's move index plus 1 and seconds."""

    def __init__(self, memory: mmap.mmap) -> None:
        self._memory = memory
        cells = memoryview(self._memory).cast("d")
        self.deadlines = cells[:_SEATS]
        self.starting = cells[_SEATS:_HEAD]
        self._indexes = cells[_HEAD : _HEAD + _MAX_MOVES]
        self._seconds = cells[_HEAD + _MAX_MOVES :]

    def running(self) -> tuple[int, float] | None:
        """The seat whose plugin is running, and its deadline."""
        return next(((seat, when) for seat, when in enumerate(self.deadlines) if when), None)

    def note(self, turn: int, move: Move, seconds: float) -> None:
        self._seconds[turn] = seconds
        self._indexes[turn] = float(move.index + 1)

    def clear(self, turns: int) -> None:
        start = _CELL * _HEAD
        self._memory[start : start + _CELL * turns] = bytes(_CELL * turns)

    def moves(self) -> dict[int, tuple[Move, float]]:
        """The players' moves by turn. Turns that the referee played are missing."""
        used = len(self._indexes.tobytes().rstrip(b"\0")) // _CELL + 1
        return {
            turn: (Move.from_index(int(index) - 1), self._seconds[turn])
            for turn, index in enumerate(self._indexes[:used])
            if index
        }
