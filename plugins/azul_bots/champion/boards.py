"""What the network sees of one board: one feature from each of its groups.

A board is described as it would stand if the round were scored now. On the gray wall that takes a
guess at where each full line's tile will go. Few features name a color, so that what is learned
about one color holds for all.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from azul.rules import Game, Layout
from azul_bots.moves import LANE

# Where each group of features starts, and what a feature of the group stands for. A line's state
# is its length and its count: 15 in all. A row is dead if the gray wall won't let it be completed.
LINES: Final = 0  # state, then the color (or its open columns, on the gray wall) or whether full
WORTH: Final = LINES + 15 * 5  # state, the points of the line's next tile
PROMISE: Final = WORTH + 15 * 11  # state, the tiles in that tile's column, and of its color
ROWS: Final = PROMISE + 15 * 25  # row, dead, its tiles
COLUMNS: Final = ROWS + 5 * 64  # column, its tiles
COLUMN_NEEDS: Final = COLUMNS + 5 * 32  # obstacle, how many tiles it has, how many its lines lack
COLORS: Final = COLUMN_NEEDS + 4 * 6 * 16  # obstacle, the rows that hold a color
COLOR_NEEDS: Final = COLORS + 4 * 32  # as for a column
FLOOR: Final = COLOR_NEEDS + 4 * 6 * 16  # spaces used, a low score (which caps the floor's cost)
SHAPE: Final = FLOOR + 8 * 7  # full lines, unfinished lines
TILES: Final = SHAPE + 6 * 6  # tiles on the wall
STARTED: Final = TILES + 26  # which lines are unfinished
FINISH: Final = STARTED + 32  # the fullest row's tiles, what its line still lacks
BOARD_END: Final = FINISH + 6 * 6

BOARD_FEATURES: Final = 45
ROW_COMPLETE: Final = 5 * 6  # a `finish` from here on ends the game

_BIT_COUNTS: Final = bytes([mask.bit_count() for mask in range(32)])
# The tiles that it takes to fill, from empty, each line that is not in a mask.
_NEEDS: Final = bytes([sum(n + 1 for n in range(5) if not mask >> n & 1) for mask in range(32)])
# What one more tile is worth towards a bonus, in tenths of it, by the tiles that a column, or a
# color, has so far.
_COLUMN_HOPES: Final = (0, 0, 2, 3, 10, 0)
_COLOR_HOPES: Final = (0, 0, 0, 2, 10, 0)
_MOST_WORTH: Final = 10  # the features have no room for a multiplied tile's points
_MOST_REWARD: Final = 31
_PRIZE_CLASSES: Final = bytes([0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 3, 3] + [4] * 20)


@final
class BoardView:
    """`describe` fills `active` with a board's features, and sets the facts after it."""

    def __init__(self, layout: Layout) -> None:
        self.layout: Final = layout
        self.gray: Final = layout.chooses_columns
        self._floor_costs: Final = bytes([sum(layout.floor_costs[:used]) for used in range(8)])
        self._multipliers: Final = bytes([factor for row in layout.multipliers for factor in row])
        # By `5 * line + color`, the columns whose print allows that color.
        self._allowed: Final = layout.column_masks()
        self._row_bonus: Final[i64] = layout.bonuses[0]
        self._column_bonus: Final[i64] = layout.bonuses[1]
        self._color_bonus: Final[i64] = layout.bonuses[2]
        self._column_hopes: Final = bytes([it * layout.bonuses[1] // 10 for it in _COLUMN_HOPES])
        self._color_hopes: Final = bytes([it * layout.bonuses[2] // 10 for it in _COLOR_HOPES])

        self.active: Final = vec[i64]([0] * BOARD_FEATURES)
        self.points: i64 = 0  # the score with bonuses
        self.finish: i64 = 0  # how near the board is to ending the game
        # These have a lane for each color.
        self.lacks: i64 = 0  # the fewest tiles that finish an unfinished line of it, or 0
        self.rooms: i64 = 0  # the longest empty line that takes it, up to 4
        self.prizes: i64 = 0  # of its most rewarding line: the tiles lacking, the reward; or 0

        self._count: i64 = 0
        self._wall: i64 = 0
        self._stands: i64 = 0  # lanes: the rows (bits 0-4) and columns (5-9) that hold a color
        self._full: i64 = 0  # a bit for each full line
        self._started: i64 = 0  # a bit for each unfinished line
        self._live_spaces: i64 = 0  # the wall's spaces that hold a tile, or can still get one
        self._live_rows: i64 = 0  # lanes: the rows that hold a color, or can still get it
        # Lanes for colors, and lanes for columns: the unfinished lines that work towards each
        # (bits 0-4), and the tiles on those lines (from bit 5).
        self._for_colors: i64 = 0
        self._for_columns: i64 = 0
        self._merits: i64 = 0  # lanes: how good the line in `prizes` is

    def describe(self, game: Game, seat: i64) -> None:
        self._count = 0
        self._wall = game.wall_mask(seat)
        self._stands = 0
        for color in range(i64(5)):
            stands = game.color_rows(seat, color) | game.color_columns(seat, color) << 5
            self._stands |= stands << LANE * color
        lines = game.packed_lines(seat)
        self._score_round(lines, game.score(seat), game.floor_spaces(seat))

        self._live_spaces, self._live_rows = self._wall, self._stands
        self._full = self._started = self._for_colors = self._for_columns = self._merits = i64(0)
        self.finish = self.lacks = self.rooms = self.prizes = i64(0)
        for line in range(i64(5)):
            self._add_line(line, count_on(lines, line), color_on(lines, line))
        self._add(SHAPE + bit_count(self._full) * 6 + bit_count(self._started))
        self._add(STARTED + self._started)
        self._add(FINISH + self.finish)
        self._add_bonuses()

    def _add(self, feature: i64) -> None:
        self.active[self._count] = feature
        self._count += 1

    def _open_columns(self, line: i64, color: i64) -> i64:
        """The columns in which this row can still take this color."""
        stands = self._stands >> (LANE * color & 63)
        if stands >> (line & 7) & 1:
            return 0
        allowed: i64 = self._allowed[5 * line + color & 31]
        return allowed & ~(stands >> 5 | self._wall >> (5 * line & 63))

    def _tile_points(self, line: i64, column: i64) -> i64:
        factor: i64 = self._multipliers[5 * line + column & 31]
        return Game.tile_points(self._wall, line, column) * factor

    def _score_round(self, lines: i64, score: i64, floor: i64) -> None:
        for line in range(i64(5)):
            if count_on(lines, line) > line:
                color = color_on(lines, line)
                columns = self._open_columns(line, color)
                if not columns:
                    floor = min(floor + line + 1, i64(7))
                    continue
                below: i64 = 0
                if self.gray and line < 4 and count_on(lines, line + 1):
                    next_color = color_on(lines, line + 1)
                    if next_color != color:
                        below = self._open_columns(line + 1, next_color)
                column = self._likely_column(line, columns, below)
                score += self._tile_points(line, column)
                self._wall |= 1 << 5 * line + column
                self._stands |= (1 << line | 32 << column) << LANE * color
        self.points = max(score - i64(self._floor_costs[floor]), i64(0))
        self._add(FLOOR + floor * 7 + min(self.points, i64(6)))

    def _likely_column(self, line: i64, columns: i64, below: i64) -> i64:
        """Which of `columns` a good player would choose. The next line's tile can go `below`."""
        if columns & columns - 1 == 0:
            return bit_count(columns - 1)
        best: i64 = 0
        while columns:
            column = bit_count((columns & -columns) - 1)
            columns &= columns - 1
            appeal = 4 * self._tile_points(line, column)
            appeal += 3 * bit_count(column_of(self._wall, column))
            appeal += 3 * (below >> (column & 7) & 1) + min(column, 4 - column)
            best = max(best, appeal << 3 | column)
        return best & 7

    def _add_line(self, line: i64, count: i64, own_color: i64) -> None:
        line &= 7
        is_full = count > line
        if is_full:
            self._full |= 1 << line
            count = 0
        row = self._wall >> 5 * line & 31
        reachable = row
        kind = i64(is_full)
        worth: i64 = 0
        promise: i64 = 0
        for color in range(i64(5)):
            columns = self._open_columns(line, color)
            if not columns:
                continue
            lane = LANE * color & 63
            reachable |= columns
            self._live_rows |= 1 << line << lane
            if count and color != own_color:
                continue
            column = self._likely_column(line, columns, 0)
            points = self._tile_points(line, column)
            in_column = bit_count(column_of(self._wall, column))
            of_color = bit_count(self._stands >> lane)
            worth = max(worth, min(points, i64(_MOST_WORTH)))
            promise = max(promise, in_column * 5 + of_color)
            if count:
                kind = bit_count(columns) - 1 if self.gray else color
                self._started |= 1 << line
                self._for_colors += (1 << line | count << 5) << lane
                self._for_columns += (1 << line | count << 5) << (LANE * column & 63)
            if not is_full:
                hope = i64(self._column_hopes[in_column]) + i64(self._color_hopes[of_color])
                self._note_demand(lane, line, count, min(points + hope, i64(_MOST_REWARD)))
        state = (line * (line + 1) >> 1) + count
        self._add(LINES + state * 5 + kind)
        self._add(WORTH + state * 11 + worth)
        self._add(PROMISE + state * 25 + promise)
        self._add(ROWS + line * 64 + (0 if reachable == 31 else 32) + row)
        self._live_spaces |= reachable << 5 * line
        if reachable == 31:
            self.finish = max(self.finish, bit_count(row) * 6 + 4 - line + count)

    def _note_demand(self, lane: i64, line: i64, count: i64, reward: i64) -> None:
        """Note that a line takes the color of `lane`, and that filling it brings `reward`."""
        lacking = line + 1 - count
        if not count:
            self.rooms = with_lane(self.rooms, lane, min(lacking, i64(4)))
        elif not 0 < self.lacks >> lane & 7 <= lacking:
            self.lacks = with_lane(self.lacks, lane, lacking)
        merit = 8 + reward + count - lacking
        if merit > self._merits >> lane & 63:
            self._merits = with_lane(self._merits, lane, merit)
            self.prizes = with_lane(self.prizes, lane, lacking * 5 - i64(_PRIZE_CLASSES[reward]))

    def _add_bonuses(self) -> None:
        tiles: i64 = 0
        for at in range(i64(5)):
            lane = LANE * at & 63
            column, work = column_of(self._wall, at), self._for_columns >> lane
            obstacle = self._obstacle(column, column_of(self._live_spaces, at), work)
            self._add(COLUMNS + at * 32 + column)
            self._add(COLUMN_NEEDS + need(column, obstacle, work))
            rows, work = self._stands >> lane & 31, self._for_colors >> lane
            obstacle = self._obstacle(rows, self._live_rows >> lane & 31, work)
            self._add(COLORS + obstacle * 32 + rows)
            self._add(COLOR_NEEDS + need(rows, obstacle, work))
            tiles += bit_count(column)
            row = self._wall >> 5 * at & 31
            self.points += self._row_bonus * i64(row == 31) + self._color_bonus * i64(rows == 31)
            self.points += self._column_bonus * i64(column == 31)
        self._add(TILES + tiles)

    def _obstacle(self, rows: i64, live_rows: i64, work: i64) -> i64:
        """What keeps a column or color, which has a tile in each of `rows`, from its bonus.

        0 is nothing. 1 is a line that is full for this round, and 2 a line that must first be
        finished for something else. 3 is the gray wall, which has no space left for it.
        """
        if live_rows != 31:
            return 3
        if self._started & ~work & ~rows:
            return 2
        return i64(self._full & ~rows != 0)


def need(rows: i64, obstacle: i64, work: i64) -> i64:
    """How far a column or color is from its bonus, if it has a tile in each of `rows`."""
    return (obstacle * 6 + bit_count(rows)) * 16 + i64(_NEEDS[rows & 31]) - (work >> 5 & 15)


def with_lane(lanes: i64, lane: i64, number: i64) -> i64:
    whole: i64 = 4095
    return lanes & ~(whole << (lane & 63)) | number << (lane & 63)


def count_on(lines: i64, line: i64) -> i64:
    return lines >> (4 * line & 63) & 7


def color_on(lines: i64, line: i64) -> i64:
    return lines >> (20 + 4 * line & 63) & 7


def column_of(wall: i64, column: i64) -> i64:
    """A wall's column as five bits: the product lines them up side by side."""
    return (wall >> (column & 7) & 0x108421) * 0x11111 >> 16 & 31


def bit_count(mask: i64) -> i64:
    """Of the lowest five bits."""
    return _BIT_COUNTS[mask & 31]
