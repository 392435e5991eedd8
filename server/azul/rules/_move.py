"""Moves and their notation. Every possible move exists once, in a table."""

import unicodedata
from typing import Final, SupportsIndex, final

from mypy_extensions import i64, mypyc_attr

from azul.rules._bits import CENTER, FLOOR, LETTERS, as_int
from azul.rules._values import Color, MalformedMove

# A take's index is (source * 5 + color) * 6 + destination, a placement's 300 + line * 5 + column,
# and a send's 325 + color * 9 + factory.
FIRST_PLACEMENT: Final = 300
FIRST_SEND: Final = 325
_END: Final = 370
MOVE_COUNT: Final = FIRST_SEND  # with no special factories
COLORS: Final[tuple[Color, ...]] = tuple(Color)

_BY_TEXT: Final[dict[str, "Move"]] = {}


@final
@mypyc_attr(acyclic=True)
class Move:
    """A take such as `3R2`, a placement such as `2@4`, or a send such as `R>1`."""

    def __init__(self, index: i64) -> None:
        if len(_BY_TEXT) == _END:
            raise TypeError("use Move.parse, Move.take, Move.place, Move.send or Move.from_index")
        factory: int | None = None
        color: Color | None = None
        line: int | None = None
        column: int | None = None
        if index >= FIRST_SEND:
            kind = "send"
            color, factory = COLORS[(index - FIRST_SEND) // 9], int((index - FIRST_SEND) % 9)
            text = f"{LETTERS[color]}>{factory + 1}"
        elif index >= FIRST_PLACEMENT:
            kind = "place"
            line, column = divmod(index - FIRST_PLACEMENT, 5)
            text = f"{line + 1}@{column + 1}"
        else:
            kind = "take"
            factory = None if index // 30 == CENTER else int(index // 30)
            color = COLORS[index // 6 % 5]
            line = None if index % 6 == FLOOR else int(index % 6)
            text = "123456789C"[index // 30] + LETTERS[color] + "12345F"[index % 6]
        self.index: Final = index
        self.kind: Final[str] = kind
        self.factory: Final[int | None] = factory
        self.color: Final[Color | None] = color
        self.line: Final[int | None] = line
        self.column: Final[int | None] = column
        self._text: Final = text

    @staticmethod
    def parse(text: str) -> "Move":
        """The move that `text` names, in any letter case."""
        move = _BY_TEXT.get(text)
        if move is None and len(text) < 100:
            move = _BY_TEXT.get("".join(unicodedata.normalize("NFKC", text).upper().split()))
        if move is None:
            shown = text if len(text) <= 20 else text[:20] + "..."
            raise _malformed(
                f"{shown!r} is not a move: write the source (1-9 or C), the color (B, Y, R, K or "
                "W) and the line (1-5 or F), as in 3R2; or line@column to place a tile; or "
                "color>factory to send on the split factory's tiles"
            )
        return move

    @staticmethod
    def take(
        factory: SupportsIndex | None, color: SupportsIndex, line: SupportsIndex | None
    ) -> "Move":
        """Take `color` from a factory (None: the center) to a line (None: the floor)."""
        source = CENTER if factory is None else _checked("factory", factory, 9)
        destination = FLOOR if line is None else _checked("line", line, 5)
        return MOVES[(source * 5 + _checked("color", color, 5)) * 6 + destination]

    @staticmethod
    def place(line: SupportsIndex, column: SupportsIndex) -> "Move":
        """Tile a full line to a column of the wall."""
        offset = _checked("line", line, 5) * 5 + _checked("column", column, 5)
        return MOVES[FIRST_PLACEMENT + offset]

    @staticmethod
    def send(color: SupportsIndex, factory: SupportsIndex) -> "Move":
        """Send a color that is left on the split factory to one of its neighbors."""
        offset = _checked("color", color, 5) * 9 + _checked("factory", factory, 9)
        return MOVES[FIRST_SEND + offset]

    @staticmethod
    def from_index(index: SupportsIndex) -> "Move":
        """The move whose `index` this is."""
        number = as_int(index)
        if not 0 <= number < _END:
            raise _malformed(f"a move's index is from 0 to {_END - 1}, not {number}")
        return MOVES[number]

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Move.parse({self._text!r})"

    def __hash__(self) -> int:
        # The default hash is the address, which would order a set of moves anew in each process.
        return self.index

    def __eq__(self, other: object) -> bool:
        return self is other

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self._text,)


def split_take(index: i64) -> tuple[i64, i64, i64]:
    """A take's source, color and destination."""
    index &= 511
    return index // 30 & 15, index // 6 % 5, index % 6


def split_send(index: i64) -> tuple[i64, i64]:
    """A send's color and factory."""
    offset = index - FIRST_SEND & 63
    return offset // 9, offset % 9


def send_index(color: i64, factory: i64) -> i64:
    return FIRST_SEND + color * 9 + factory


def _malformed(message: str) -> MalformedMove:
    return MalformedMove("MALFORMED_MOVE", message)


def _checked(what: str, given: SupportsIndex, count: int) -> int:
    index = as_int(given)
    if not 0 <= index < count:
        raise _malformed(f"there is no {what} {index + 1}: they go from 1 to {count}")
    return index


def _unpickle(text: str) -> Move:
    return Move.parse(text)


MOVES: Final = [Move(index) for index in range(_END)]
ALL_MOVES: Final[tuple[Move, ...]] = tuple(MOVES)
_BY_TEXT.update({str(move): move for move in MOVES})
