"""The game's plain values: colors, phases, and read-only views of a board and of a move."""

import re
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from azul.rules._move import Move


class Color(IntEnum):
    """A tile's color, in the order of the wall's top row."""

    BLUE = 0
    YELLOW = 1
    RED = 2
    BLACK = 3
    WHITE = 4

    @property
    def letter(self) -> str:
        """The color in notation: B, Y, R, K (black) or W."""
        return "BYRKW"[self]


class Phase(Enum):
    """What a game waits for."""

    DEAL = "deal"
    DRAFT = "draft"
    TILING = "tiling"
    OVER = "over"
    SPLIT = "split"


class Ending(Enum):
    """Why a game ended."""

    ROW_COMPLETED = "row_completed"
    NO_TILES = "no_tiles"
    ROUND_LIMIT = "round_limit"


class IllegalMove(ValueError):
    """A move that the rules refuse: `reason` is a stable code, `message` a sentence."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class MalformedMove(IllegalMove):
    """Text or numbers that are no move in any position."""


@dataclass(frozen=True, slots=True)
class Board:
    """One seat's board at one moment. Tiles are letters, and `.` is an empty wall space.

    `shield` is None unless the seat holds it. Then it is what lies on it: a tile, `*` or nothing.
    """

    score: int
    lines: tuple[str, ...]
    wall: tuple[str, ...]
    floor: str
    has_marker: bool
    floor_spaces: int
    floor_cost: int
    complete_rows: int
    shield: str | None = None


@dataclass(frozen=True, slots=True)
class WallTiled:
    """A tile went to the wall. `across` and `down` are the runs through it, itself included."""

    seat: int
    line: int
    column: int
    color: Color
    across: int
    down: int
    points: int
    discarded: int
    score: int


@dataclass(frozen=True, slots=True)
class LineDropped:
    """A full line had no open column, and went to the floor."""

    seat: int
    line: int
    color: Color
    to_floor: int
    discarded: int
    to_shield: int = 0


@dataclass(frozen=True, slots=True)
class LineReturned:
    """A line that was not full was emptied, under `unfinished="return"`."""

    seat: int
    line: int
    color: Color
    tiles: int


@dataclass(frozen=True, slots=True)
class FloorScored:
    """A floor that was not empty was paid for and cleared. `score` stops at 0."""

    seat: int
    spaces: int
    cost: int
    score: int


@dataclass(frozen=True, slots=True)
class RoundEnded:
    """A round is scored. `scores` are before any bonus."""

    round: int
    scores: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class BonusScored:
    """A bonus at the end of the game. `index` is the row, the column or the color."""

    seat: int
    kind: Literal["row", "column", "color"]
    index: int
    points: int
    score: int


Step = WallTiled | LineDropped | LineReturned | FloorScored | RoundEnded | BonusScored


@dataclass(frozen=True, slots=True)
class SpecialEffect:
    """The part of a move that is due to special factories."""

    left_on_factory: str = ""
    takes_shield: bool = False
    to_shield: int = 0
    marker_to_shield: bool = False
    to_neighbor: int = 0


@dataclass(frozen=True, slots=True)
class Effect:
    """What a move does: where its tiles go, and the scoring that it sets off."""

    seat: int
    move: "Move"
    color: Color
    taken: int
    to_line: int
    to_floor: int
    discarded: int
    to_center: str
    takes_marker: bool
    fills_line: bool
    floor_cost: int
    wall_points: int
    scoring: tuple[Step, ...]
    special: SpecialEffect | None = None


Deal = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Forfeit:
    """A seat lost its right to play. `reason` is one lowercase word, such as `timeout`."""

    seat: int
    reason: str

    def __post_init__(self) -> None:
        _check_reason("forfeit", self.reason)


@dataclass(frozen=True, slots=True)
class Warned:
    """A seat was late or wrong, and plays on. The referee made the move that follows."""

    seat: int
    reason: str

    def __post_init__(self) -> None:
        _check_reason("warning", self.reason)


def _check_reason(what: str, reason: str) -> None:
    if not re.fullmatch("[a-z][a-z0-9_-]{0,39}", reason):
        raise ValueError(f"a {what}'s reason is one lowercase word, not {reason!r:.40}")


class RecordError(ValueError):
    """A record that cannot be read or played. `line` counts from 1."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(line, message)
        self.line = line
        self.message = message

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"
