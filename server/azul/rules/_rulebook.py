"""A rule set as the numbers and tables that the kernel computes with."""

from functools import lru_cache
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from azul.rules._bits import lane, nth_bit, tile_points
from azul.rules._chance import generator_from
from azul.rules._options import Rules
from azul.rules._tableau import Tableau

# The options as bits.
TO_BAG: Final = 1
RETURN_LINES: Final = 2
FORCED_FLOOR: Final = 4
CHOOSES_COLUMNS: Final = 8
SPECIAL_FACTORIES: Final = 16


@final
@mypyc_attr(acyclic=True)
class Rulebook:
    def __init__(self, rules: Rules) -> None:
        layout = rules.layout
        self.rules: Final = rules
        self.text: Final = str(rules).replace(" ", ",")  # as a position has it
        self.key: Final[i64] = generator_from(int.from_bytes(self.text.encode(), "big"))
        self.max_rounds: Final[i64] = rules.max_rounds
        self.action_count: Final[i64] = rules.action_count
        self.options: Final[i64] = (
            TO_BAG * (rules.discards == "bag")
            | RETURN_LINES * (rules.unfinished == "return")
            | FORCED_FLOOR * (rules.floor == "forced")
            | CHOOSES_COLUMNS * layout.chooses_columns
            | SPECIAL_FACTORIES * (rules.factories == "special")
        )
        self.row_bonus: Final[i64] = layout.bonuses[0]
        self.column_bonus: Final[i64] = layout.bonuses[1]
        self.color_bonus: Final[i64] = layout.bonuses[2]
        # A byte for each number of floor spaces: what they cost together.
        totals = bytes([sum(layout.floor_costs[:spaces]) for spaces in range(8)])
        self._floor_costs: Final[i64] = int.from_bytes(totals, "little")
        self._multipliers: Final = bytes([factor for row in layout.multipliers for factor in row])
        self._multiplies: Final = max(self._multipliers) > 1
        # By `5 * row + color`: the columns whose print allows that color, and the first of them.
        self._columns: Final = layout.column_masks()
        self._first_columns: Final = bytes([nth_bit(columns, 0) for columns in self._columns])

    def floor_cost(self, spaces: i64) -> i64:
        """What the first `spaces` floor spaces cost together."""
        return self._floor_costs >> 8 * (spaces & 7) & 63

    def allowed_columns(self, row: i64, color: i64) -> i64:
        """A bit for each space of a row that is blank, or printed with this color."""
        return self._columns[5 * row + color & 31]

    def printed_column(self, row: i64, color: i64) -> i64:
        """Where a wall with no blank space has this color in this row."""
        return self._first_columns[5 * row + color & 31]

    def open_columns(self, board: Tableau, row: i64, color: i64) -> i64:
        """A bit for each space of a row on which a tile of this color may be placed now."""
        blocked = board.wall >> (5 * row & 63) | lane(board.stands, color) >> 5
        return self.allowed_columns(row, color) & ~blocked

    def multiplier(self, row: i64, column: i64) -> i64:
        return self._multipliers[5 * row + column & 31]

    def points(self, board: Tableau, row: i64, column: i64) -> i64:
        """What a tile scores on this space."""
        points = tile_points(board.wall, row, column)
        return points * self.multiplier(row, column) if self._multiplies else points

    def bonus(self, board: Tableau) -> i64:
        return (
            self.row_bonus * board.complete_rows()
            + self.column_bonus * board.complete_columns()
            + self.color_bonus * board.complete_colors()
        )


@lru_cache(maxsize=256)
def rulebook_for(rules: Rules) -> Rulebook:
    return Rulebook(rules)
