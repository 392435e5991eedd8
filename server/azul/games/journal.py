"""What a worker has done in its current game, in memory that outlasts it."""

import mmap
from typing import Final, final

from azul.players.seats.watch import WATCH_CELLS, Watch
from azul.rules import Move

_MAX_MOVES: Final = 2**20  # more than the longest game; pages that are never touched cost nothing
_CELL: Final = 8
_HEAD: Final = WATCH_CELLS + 1
JOURNAL_BYTES: Final = _CELL * (_HEAD + 2 * _MAX_MOVES)


@final
class Journal:
    """Cells of one number each, in this order.

    First come the plugins' deadlines, and one cell that says whether the seats are starting. Then
    each turn has a cell for its move's index plus 1, and further on a cell for its seconds.
    """

    def __init__(self, memory: mmap.mmap) -> None:
        self._memory = memory
        cells = memoryview(memory).cast("d")
        self.watch = Watch(cells[:WATCH_CELLS])
        self.starting = cells[WATCH_CELLS:_HEAD]
        self._indexes = cells[_HEAD : _HEAD + _MAX_MOVES]
        self._seconds = cells[_HEAD + _MAX_MOVES :]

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
