"""One seat's pattern lines, wall, floor and score, packed into integers (see `_bits`)."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from azul.rules._bits import (
    EACH,
    FIRST_COLUMN,
    FLOOR_SPACES,
    WHOLE_WALL,
    column_of,
    count_bits,
    in_lane,
    run_length,
    smaller,
    total,
)

EMPTY_LINES: Final = 0x54321


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Tableau:
    def __init__(self) -> None:
        # Each line's free spaces, and its color: a hex digit for each line, the top line lowest.
        # The floor acts as a sixth line, which never has room.
        self.rooms: i64 = EMPTY_LINES
        self.colors: i64 = 0
        # Lanes: the lines that take each color.
        self.accepts: i64 = EACH * 31
        self.wall: i64 = 0
        # Lanes: the rows (bits 0-4) and the columns (bits 5-9) in which each color stands.
        self.stands: i64 = 0
        # A wall tile's color is a number of three bits, and each bit has a wall of its own.
        # `paint` holds the walls of the two low bits, and `white` that of the high bit.
        self.paint: i64 = 0
        self.white: i64 = 0
        # Lanes: the tiles on the floor. `spaces` counts the marker too.
        self.floor: i64 = 0
        self.spaces: i64 = 0
        self.score: i64 = 0

    def copy_from(self, other: "Tableau") -> None:
        self.rooms = other.rooms
        self.colors = other.colors
        self.accepts = other.accepts
        self.wall = other.wall
        self.stands = other.stands
        self.paint = other.paint
        self.white = other.white
        self.floor = other.floor
        self.spaces = other.spaces
        self.score = other.score

    def room(self, line: i64) -> i64:
        return self.rooms >> 4 * (line & 7) & 7

    def count(self, line: i64) -> i64:
        return line + 1 - self.room(line)

    def color(self, line: i64) -> i64:
        """The color of a line's tiles; 0 for an empty line."""
        return self.colors >> 4 * (line & 7) & 7

    def full_lines(self) -> i64:
        """A 1 in the hex digit of each full line."""
        return ~(self.rooms + 0x77777) >> 3 & 0x11111

    def fill(self, line: i64, color: i64, tiles: i64) -> i64:
        """Put tiles on a line, and return how many did not fit."""
        line &= 7
        digit: i64 = 1 << 4 * line
        room = self.room(line)
        spare = tiles - room
        still_open = spare >> 63
        self.rooms -= (room + (spare & still_open)) * digit
        self.colors |= color * digit & 0xFFFFF
        # The line now refuses every other color, and this one too once it is full.
        self.accepts &= ~((EACH - in_lane(still_open & 1, color)) << line)
        return spare & ~still_open & 31

    def drop(self, color: i64, tiles: i64) -> i64:
        """Put tiles on the floor, and return how many did not fit."""
        dropped = smaller(tiles, FLOOR_SPACES - self.spaces)
        self.spaces += dropped
        self.floor += in_lane(dropped, color)
        return tiles - dropped & 31

    def clear_line(self, line: i64) -> None:
        line &= 7
        digit: i64 = 7 << 4 * line
        self.rooms = self.rooms & ~digit | EMPTY_LINES & digit
        self.colors &= ~digit
        self.accepts |= ~self.stands & EACH << line

    def across(self, row: i64, column: i64) -> i64:
        return run_length(self.wall >> 5 * row, column)

    def down(self, row: i64, column: i64) -> i64:
        return run_length(column_of(self.wall, column), row)

    def set_tile(self, row: i64, column: i64, color: i64) -> None:
        one: i64 = 1
        row &= 7
        column &= 7
        space = one << (5 * row + column & 63)
        self.wall |= space
        self.stands |= in_lane(one << row | one << 5 + column, color)
        self.paint |= (color & 1 | (color & 2) << 24) * space
        self.white |= (color >> 2) * space

    def tile(self, line: i64, column: i64, color: i64, points: i64) -> None:
        """Move a full line's tile to the wall, score it, and empty the line."""
        self.score += points
        self.set_tile(line, column, color)
        self.clear_line(line)

    def pay_floor(self, cost: i64) -> None:
        self.score -= smaller(self.score, cost)
        self.spaces = 0
        self.floor = 0

    def color_at(self, row: i64, column: i64) -> i64:
        paint = self.paint >> 5 * row + column
        return paint & 1 | paint >> 24 & 2 | (self.white >> 5 * row + column & 1) << 2

    def wall_of(self, color: i64) -> i64:
        """The wall's tiles of one color."""
        if color == 4:
            return self.white
        differs = (self.paint ^ -(color & 1)) | (self.paint >> 25 ^ -(color >> 1))
        return self.wall & ~self.white & ~differs & WHOLE_WALL

    def complete_rows(self) -> i64:
        return count_fives(five_in_a_row(self.wall) & FIRST_COLUMN)

    def complete_columns(self) -> i64:
        pairs = self.wall & self.wall >> 5
        return count_bits(pairs & pairs >> 10 & self.wall >> 20)

    def complete_colors(self) -> i64:
        return total(five_in_a_row(self.stands) & EACH)


def first_line(lines: i64) -> i64:
    """The topmost line in a result of `full_lines`."""
    return (lines & -lines) * 0x01234 >> 16 & 7


def five_in_a_row(bits: i64) -> i64:
    """The bits at which a run of five set bits starts."""
    pairs = bits & bits >> 1
    return pairs & pairs >> 2 & bits >> 4


def count_fives(bits: i64) -> i64:
    """How many bits are set, in a wall that has tiles only in its first column."""
    return bits * FIRST_COLUMN >> 20 & 31
