"""What the network sees of two rival boards and the table: one feature from each of its groups.

A board is described as it would stand if the round were scored now. Of the two, the one whose seat
moves sooner has role 0, and the other role 1. A board's demand for each color is also crossed with
the table's supply of it, since a sum of rows is slow to learn that the two belong together.
Demands and supplies are packed 12 bits a color, so that their sum is those five features.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from azul.rules import Game, Rules
from azul_bots.moves import CENTER, DRAFT, LANE

# Where each group of a board's features starts.
ROWS: Final = 0  # row, its tiles
COLUMNS: Final = ROWS + 5 * 32  # column, its tiles
COLORS: Final = COLUMNS + 5 * 32  # the rows that hold a color
LINES: Final = COLORS + 32  # line and count, color
WORTH: Final = LINES + 15 * 5  # line and count, the points of its next tile
DEMAND: Final = WORTH + 15 * 11  # color, demand
FLOOR: Final = DEMAND + 5 * 25  # spaces used, a low score (which caps the floor's cost)
SHAPE: Final = FLOOR + 8 * 7  # full lines, unfinished lines
TILES: Final = SHAPE + 6 * 6  # tiles on the wall
MARKER: Final = TILES + 26
FINISH: Final = MARKER + 2  # the fullest row's tiles, what its line still lacks
BOARD_SIZE: Final = FINISH + 6 * 6

# The table's.
IN_CENTER: Final = 2 * BOARD_SIZE  # color, count
IN_FACTORIES: Final = IN_CENTER + 5 * 8  # color, count
NEXT_DEAL: Final = IN_FACTORIES + 5 * 8  # color, expected count
TAKES: Final = NEXT_DEAL + 5 * 9  # factories left, colors in the center, marker
LEFT: Final = TAKES + 10 * 6 * 2  # tiles on the table
ROUND: Final = LEFT + 37
VARIANT: Final = ROUND + 7  # the rule options
SEATS: Final = VARIANT + 16

SUPPLIES: Final = 40
CROSSED: Final = SEATS + 3  # role, demand, supply

BOARD_FEATURES: Final = 35
TABLE_FEATURES: Final = 20

_BIT_COUNTS: Final = bytes([mask.bit_count() for mask in range(32)])
_DEAL_CLASSES: Final = bytes([0, 1, 2, 3, 3, 4, 4, 4, 4])


@final
class Features:
    """Collects feature numbers in `active`."""

    def __init__(self) -> None:
        self.active: Final = vec[i64]([0] * (2 * BOARD_FEATURES + TABLE_FEATURES + 10))
        self.count: i64 = 0
        self.gray = False
        self.variant: i64 = 0
        self.outlook: i64 = 0  # a hex digit a color: how many tiles the next deal should bring

    def begin_round(self, game: Game, rules: Rules) -> None:
        """Note what no move of this round changes."""
        self.gray = rules.wall == "gray"
        options = [rules.discards == "bag", rules.unfinished == "return", rules.floor == "forced"]
        self.variant = options[0] + 2 * options[1] + 4 * options[2] + 8 * self.gray
        dealt = 8 * i64(game.players) + 4
        in_bag: i64 = 0
        for color in range(i64(5)):
            in_bag += game.bag_count(color)
        self.outlook = 0
        for color in range(i64(5)):
            if options[0]:
                expected = dealt // 5
            elif in_bag > dealt:
                expected = (game.bag_count(color) * dealt + in_bag // 2) // in_bag
            else:
                expected = game.bag_count(color) + (dealt - in_bag + 2) // 5
            self.outlook |= min(expected, i64(8)) << 4 * color

    def add(self, feature: i64) -> None:
        self.active[self.count] = feature
        self.count += 1

    def add_board(self, game: Game, seat: i64, role: i64) -> tuple[i64, i64, bool]:
        """Returns the board's points, its demands, and whether it ends the game."""
        base = role * BOARD_SIZE
        wall, score, bonus = game.projection(seat)
        lines = game.packed_lines(seat)
        full: i64 = 0
        unfinished: i64 = 0
        tiles: i64 = 0
        finish: i64 = 0
        gained: i64 = 0  # a byte a color: the rows that it is about to enter
        for line in range(i64(5)):
            count, color = lines >> 4 * line & 7, lines >> 20 + 4 * line & 7
            row = wall >> 5 * line & 31
            state = line * (line + 1) >> 1
            lacking = line + 1
            if 0 < count <= line:
                unfinished += 1
                state += count
                lacking -= count
                columns = self.columns_for(game, seat, line, color) & ~row
                self.add(base + LINES + state * 5 + color)
            else:
                is_full = i64(1) if count else i64(0)
                full += is_full
                gained |= is_full << 8 * color + line
                columns = ~row & 31
                self.add(base + LINES + state * 5 + is_full)
            self.add(base + WORTH + state * 11 + best_points(wall, line, columns))
            self.add(base + ROWS + line * 32 + row)
            self.add(base + COLUMNS + line * 32 + column_of(wall, line))
            tiles += bit_count(row)
            finish = max(finish, bit_count(row) * 6 + 5 - lacking)
        demands: i64 = 0
        for color in range(i64(5)):
            rows = game.color_rows(seat, color)
            wanted = demand(lines, color, rows)
            demands |= CROSSED + (role * 25 + wanted) * SUPPLIES << LANE * color
            self.add(base + COLORS + (rows | gained >> 8 * color & 31))
            self.add(base + DEMAND + color * 25 + wanted)
        self.add(base + FLOOR + game.floor_spaces(seat) * 7 + min(score, i64(6)))
        self.add(base + SHAPE + full * 6 + unfinished)
        self.add(base + TILES + tiles)
        self.add(base + MARKER + marker_of(game, seat))
        self.add(base + FINISH + finish)
        return score + bonus, demands, finish >= 5 * 6

    def columns_for(self, game: Game, seat: i64, line: i64, color: i64) -> i64:
        if self.gray:
            return ~game.color_columns(seat, color) & 31
        return 1 << (line + color) % 5

    def add_table(self, game: Game, stock: i64, factories: i64) -> i64:
        """`stock` is all tiles on factories. Returns the supplies."""
        center = game.source_tiles(CENTER)
        supplies: i64 = 0
        colors: i64 = 0
        tiles: i64 = 0
        for color in range(i64(5)):
            loose, stocked = center >> LANE * color & 63, stock >> LANE * color & 63
            expected = self.outlook >> 4 * color & 15
            self.add(IN_CENTER + color * 8 + min(loose, i64(7)))
            self.add(IN_FACTORIES + color * 8 + min(stocked, i64(7)))
            self.add(NEXT_DEAL + color * 9 + expected)
            if game.phase_index() == DRAFT:
                supply = min(loose, i64(6)) * 5 + min(stocked, i64(4))
            else:
                supply = 35 + i64(_DEAL_CLASSES[expected])
            supplies |= supply << LANE * color
            colors += min(loose, i64(1))
            tiles += loose + stocked
        self.add(TAKES + (factories * 6 + colors) * 2 + (i64(game.marker_in_center)))
        self.add(LEFT + min(tiles, i64(36)))
        self.add(ROUND + min(i64(game.round), i64(7)) - 1)
        self.add(VARIANT + self.variant)
        self.add(SEATS + i64(game.players) - 2)
        return supplies

    def add_crossed(self, five: i64) -> None:
        for color in range(i64(5)):
            self.add(five >> LANE * color & 4095)


def demand(lines: i64, color: i64, rows: i64) -> i64:
    """The fewest tiles that finish a line of this color, and the longest empty line open to it."""
    lacking: i64 = 0
    room: i64 = 0
    for line in range(i64(5)):
        count = lines >> 4 * line & 7
        if count == 0:
            if not rows >> line & 1:
                room = min(line + 1, i64(4))
        elif count <= line and lines >> 20 + 4 * line & 7 == color:
            lacking = line + 1 - count if lacking == 0 else min(lacking, line + 1 - count)
    return lacking * 5 + room


def best_points(wall: i64, row: i64, columns: i64) -> i64:
    best: i64 = 0
    for column in range(i64(5)):
        if columns >> column & 1:
            best = max(best, Game.tile_points(wall, row, column))
    return best


def marker_of(game: Game, seat: i64) -> i64:
    return 1 if not game.marker_in_center and i64(game.next_starter) == seat else 0


def column_of(wall: i64, column: i64) -> i64:
    return (wall >> column & 0x108421) * 0x11111 >> 16 & 31


def bit_count(mask: i64) -> i64:
    return _BIT_COUNTS[mask & 31]
