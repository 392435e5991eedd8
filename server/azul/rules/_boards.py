"""What is printed on each board. `wall=NAME` chooses one, and a new board is a new entry here."""

from dataclasses import dataclass

_SINGLE = ((1, 1, 1, 1, 1),) * 5


@dataclass(frozen=True, slots=True)
class Layout:
    """What is printed on a board.

    `wall` has a letter for each space that takes only that color, and `.` for one that takes any.
    A tile's points are multiplied by the entry of its space in `multipliers`. `bonuses` are for a
    complete row, column and color.
    """

    wall: tuple[str, ...]
    multipliers: tuple[tuple[int, ...], ...] = _SINGLE
    floor_costs: tuple[int, ...] = (1, 1, 2, 2, 2, 3, 3)
    bonuses: tuple[int, ...] = (2, 7, 10)

    @property
    def chooses_columns(self) -> bool:
        """Whether each tile's column is its owner's choice, as on any wall with a blank space."""
        return any("." in row for row in self.wall)

    def column_masks(self) -> bytes:
        """By `5 * row + color`: a bit for each column whose print allows that color."""
        return bytes(
            sum(1 << column for column, printed in enumerate(row) if printed in (".", letter))
            for row in self.wall
            for letter in "BYRKW"
        )


BOARDS = {
    "colored": Layout(("BYRKW", "WBYRK", "KWBYR", "RKWBY", "YRKWB")),
    "gray": Layout((".....",) * 5),
    "mosaic1": Layout(
        ("...K.", "W....", "..Y..", "....B", ".R..."),
        multipliers=(
            (1, 1, 1, 2, 1),
            (2, 1, 1, 1, 1),
            (1, 1, 2, 1, 1),
            (1, 1, 1, 1, 2),
            (1, 2, 1, 1, 1),
        ),
    ),
    "mosaic2": Layout((".....", ".B.R.", "..W..", ".K.Y.", "....."), bonuses=(3, 10, 12)),
}

WALL_PATTERN = BOARDS["colored"].wall
FLOOR_COSTS = BOARDS["colored"].floor_costs
