"""What each seat can expect to score by the end of the game, by the network.

The network runs once for each seat. It sees that seat's board, and 20 features that set the board
against the table and the rivals. A search meets the same few thousand boards again and again, so
the sum of each board's rows is cached, and so are the latest outputs.

Numbers that exist for each color are packed into the lanes of one integer, as the game packs its
tiles. One sum of such integers then gives five features at once.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i16, i64

from azul.rules import Game, Rules
from azul_bots.champion.boards import BOARD_END, BOARD_FEATURES, ROW_COMPLETE, BoardView
from azul_bots.champion.network import POINT, SUMS, WIDTH, Network, add_rows, keep_sum, load_sum
from azul_bots.moves import CENTER, DRAFT, EACH, LANE, OVER, SPLIT, TILING

# Where each group of features starts, counted from BOARD_END, and what a feature stands for.
# A seat's wait is how many seats move before it.
SUPPLY: Final = 0  # for each color: the board's lack and room, the tiles in center and factories
CONTEST: Final = SUPPLY + 25 * 40  # for each color: the lack, waiting, rivals that want it, tiles
PRIZE: Final = CONTEST + 5 * 2 * 3 * 11  # for each color: the prize, waiting, the largest take
TAKES: Final = PRIZE + 26 * 2 * 22  # seats and wait, factories left, colors in the center
LEFT: Final = TAKES + 9 * 6 * 6  # tiles on the table, the marker
ROUND: Final = LEFT + 37 * 2  # round, seats
ENDING: Final = ROUND + 7 * 3  # how near the board is to ending the game, and the nearest rival
OPTIONS: Final = ENDING + 12 * 12  # the rule options, the wait in the next round
TABLE_END: Final = OPTIONS + 8 * 5  # the network needs a row for each feature before this

PACKS: Final = 4  # of five features, for each seat
SEAT_FEATURES: Final = BOARD_FEATURES + 5 * PACKS
LOW_62: Final = (1 << 62) - 1
REGION: Final = SUMS // 4  # each seat has its own part of the cache
ANSWERS: Final = 8192  # how many pairs of a key and the network's output are cached

# Sorts the tiles of a color that the next deal should bring into five classes.
_DEAL_CLASSES: Final = bytes([0, 1, 2, 3, 3, 4, 4])
# Sorts a board's `finish` into 12 classes: finely once a row has four tiles.
_FINISH_CLASSES: Final = bytes(
    [0] * 12 + [1] * 4 + [2] * 2 + [3] * 3 + [4, 5, 5, 6, 7, 8, 9, 10, 10] + [11] * 6
)


@final
class CachedBoard:
    """The facts of a `BoardView`, whose sum of rows is kept at `slot`."""

    def __init__(self, slot: i64) -> None:
        self.slot: Final = slot
        self.key: i64 = -1
        self.points: i64 = 0
        self.finish: i64 = 0
        self.lacks: i64 = 0
        self.rooms: i64 = 0
        self.prizes: i64 = 0

    def remember(self, key: i64, view: BoardView) -> None:
        self.key = key
        self.points = view.points
        self.finish = view.finish
        self.lacks = view.lacks
        self.rooms = view.rooms
        self.prizes = view.prizes

    def wanted(self) -> i64:
        """Lanes: 1 for each color that has an unfinished line."""
        return (self.lacks + 7 * EACH) >> 3 & EACH


@final
class Evaluator:
    def __init__(self, network: Network) -> None:
        self.scores: Final = vec[i64]([0] * 4)  # what `evaluate` found, in POINTs
        self.head: i64 = 0  # the network's head for the position last seen
        self._network = network
        self._view = BoardView(Rules().layout)
        self._work: Final = vec[i16]([0] * WIDTH)
        self._sums: Final = vec[i16]([0] * (SUMS * WIDTH))
        self._cache: Final = vec[CachedBoard]([CachedBoard(slot) for slot in range(SUMS)])
        self._answers: Final = vec[i64]([-1] * (2 * ANSWERS))
        self._epoch: i64 = 0  # in every key, so that changing it empties both caches
        self._options: i64 = 0
        self._last_round: i64 = 0
        self._outlook: i64 = 0  # lanes: the tiles that the next deal should bring, up to 6
        self._outlook_classes: i64 = 0
        # For each seat of the position last seen: its board, and its packs of features.
        self._boards: Final = self._cache[:4]
        self._packs: Final = vec[i64]([0] * (4 * PACKS))

    def begin_round(self, game: Game, network: Network) -> None:
        """Prepare for positions from `game` to the end of its round."""
        rules = game.rules
        if network is not self._network or rules.layout != self._view.layout:
            self._network, self._view = network, BoardView(rules.layout)
            self._epoch += 1
        to_bag = rules.discards == "bag"
        self._options = to_bag + 2 * (rules.unfinished == "return") + 4 * (rules.floor == "forced")
        self._last_round = rules.max_rounds
        dealt = 8 * i64(game.players) + 4
        in_bag: i64 = 0
        for color in range(i64(5)):
            in_bag += game.bag_count(color)
        self._outlook = self._outlook_classes = i64(0)
        for color in range(i64(5)):
            if to_bag:
                expected = dealt // 5
            elif in_bag > dealt:
                expected = (game.bag_count(color) * dealt + in_bag // 2) // in_bag
            else:
                expected = game.bag_count(color) + (dealt - in_bag + 2) // 5
            expected = min(expected, i64(6))
            self._outlook |= expected << LANE * color
            self._outlook_classes |= i64(_DEAL_CLASSES[expected]) << LANE * color

    def evaluate(self, game: Game) -> None:
        """Set `scores`. Only their differences have a meaning."""
        players = i64(game.players)
        if game.phase_index() == OVER:
            for seat in range(players):
                self.scores[seat] = game.score(seat) * POINT
            return
        self._look(game)
        for seat in range(players):
            self.scores[seat] = self._boards[seat].points * POINT + self._to_come(seat)

    def _to_come(self, seat: i64) -> i64:
        """The points that a seat has yet to score, in POINTs.

        They are cached, since a move often changes none of the other seats' features.
        """
        board, packs, answers = self._boards[seat], self._packs, self._answers
        key = scramble(board.key, self.head)
        for pack in range(PACKS * seat, PACKS * seat + PACKS):
            key = scramble(key, packs[pack])
        at = 2 * (key >> 40 & ANSWERS - 1)
        if answers[at] != key:
            load_sum(self._work, self._sums, board.slot)
            for pack in range(PACKS * seat, PACKS * seat + PACKS):
                add_rows(self._work, self._network.rows, BOARD_END, packs[pack])
            answers[at], answers[at + 1] = key, self._network.output(self.head, self._work)
        return answers[at + 1]

    def lead(self, game: Game, seat: i64) -> i64:
        """The lead that a seat can expect in a game of two."""
        self.evaluate(game)
        return self.scores[seat] - self.scores[1 - seat]

    def describe(self, game: Game, out: vec[i16]) -> None:
        """For training: write each seat's SEAT_FEATURES features, then the head and its points."""
        self._look(game)
        at: i64 = 0
        for seat in range(i64(game.players)):
            self._view.describe(game, seat)
            for feature in self._view.active:
                out[at] = i16(feature)
                at += 1
            for pack in range(PACKS * seat, PACKS * seat + PACKS):
                for color in range(i64(5)):
                    out[at] = i16(BOARD_END + (self._packs[pack] >> LANE * color & 4095))
                    at += 1
            out[at], out[at + 1] = i16(self.head), i16(self._view.points)
            at += 2

    def _look(self, game: Game) -> None:
        """Find each seat's board and features, and the head."""
        players = i64(game.players)
        wanted: i64 = 0
        nearest: i64 = 0  # the two highest values of `finish`
        second: i64 = 0
        for seat in range(players):
            board = self._board(game, seat)
            self._boards[seat] = board
            wanted += board.wanted()
            second = max(second, min(nearest, board.finish))
            nearest = max(nearest, board.finish)

        factories, stock, most_on_a_factory = survey_factories(game)
        center = game.source_tiles(CENTER)
        drafting = game.phase_index() == DRAFT or game.phase_index() == SPLIT
        if drafting:
            supplies = at_most(center, 6) * 5 + at_most(stock, 4)
            amounts = at_most(center + stock, 5)
            largest = larger(at_most(center, 4), most_on_a_factory)
            offers = largest * 3 + at_most(center + stock - largest, 2)
        else:
            supplies = self._outlook_classes + 35 * EACH
            amounts = self._outlook_classes + 6 * EACH
            offers = self._outlook + 15 * EACH
        takes = min(factories, i64(5)) * 6 + total(at_most(center, 1))
        marker_is_free = drafting and game.marker_in_center
        left = min(total(center + stock), i64(36)) * 2 + i64(marker_is_free)

        # Placing tiles on the gray wall counts as the pause before the next round.
        number = i64(game.round) + i64(game.phase_index() == TILING)
        is_last = nearest >= ROW_COMPLETE or number + i64(drafting) > self._last_round
        self.head = head_for(number, is_last, drafting, factories < players)
        starter = i64(game.next_starter)
        mover = i64(game.to_move) if drafting else starter
        if game.phase_index() == SPLIT:  # the next seat is the next to take
            mover = (mover + 1) % players
        for seat in range(players):
            board = self._boards[seat]
            wait = seats_between(mover, seat, players)
            waiting = i64(EACH) if wait else i64(0)
            contest = (board.lacks * 2 + waiting) * 3 + at_most(wanted - board.wanted(), 2)
            rival = second if board.finish == nearest else nearest
            ending = i64(_FINISH_CLASSES[board.finish]) * 12 + i64(_FINISH_CLASSES[rival])
            next_wait = i64(4) if marker_is_free else seats_between(starter, seat, players)
            packs, at = self._packs, PACKS * seat
            packs[at] = i64(SUPPLY) * EACH + (board.lacks * 5 + board.rooms) * 40 + supplies
            packs[at + 1] = i64(CONTEST) * EACH + contest * 11 + amounts
            packs[at + 2] = i64(PRIZE) * EACH + (board.prizes * 2 + waiting) * 22 + offers
            packs[at + 3] = (
                TAKES + ((players * (players - 1) >> 1) - 1 + wait) * 36 + takes
                | LEFT + left << LANE
                | ROUND + (min(number, i64(7)) - 1) * 3 + players - 2 << 2 * LANE
                | ENDING + ending << 3 * LANE
                | OPTIONS + self._options * 5 + next_wait << 4 * LANE
            )

    def _board(self, game: Game, seat: i64) -> CachedBoard:
        key = scramble(self._epoch << 25 | game.wall_mask(seat), game.score(seat) << 50)
        if self._view.gray:
            for color in range(i64(4)):
                key = scramble(key, game.wall_color_mask(seat, color))
        key = scramble(key, game.packed_lines(seat) | game.floor_spaces(seat) << 40)
        board = self._cache[seat * REGION + (key >> 40 & REGION - 1)]
        if board.key != key:
            self._view.describe(game, seat)
            board.remember(key, self._view)
            self._network.sum_rows(self._view.active, BOARD_FEATURES, self._work)
            keep_sum(self._work, self._sums, board.slot)
        return board


def survey_factories(game: Game) -> tuple[i64, i64, i64]:
    """How many factories hold tiles. Then in lanes: all their tiles, and the most on one (to 3)."""
    factories: i64 = 0
    stock: i64 = 0
    # In each lane, bit 4 of a sum says whether the count has reached 2, or 3.
    two: i64 = 0
    three: i64 = 0
    for factory in range(2 * i64(game.players) + 1):
        tiles = game.source_tiles(factory)
        factories += -tiles >> 63 & 1
        stock += tiles
        two |= tiles + 14 * EACH
        three |= tiles + 13 * EACH
    return factories, stock, at_most(stock, 1) + (two >> 4 & EACH) + (three >> 4 & EACH)


def head_for(number: i64, is_last: bool, drafting: bool, is_late: bool) -> i64:
    """Two heads for the last round, four for the pauses, and two for each of five rounds."""
    if is_last:
        return i64(is_late)
    if not drafting:
        return max(min(number, i64(5)), i64(2))
    return 4 + 2 * min(number, i64(5)) + i64(is_late)


def seats_between(first: i64, seat: i64, players: i64) -> i64:
    return seat - first if seat >= first else seat - first + players


def scramble(key: i64, more: i64) -> i64:
    key = (key ^ more) * 0x2545F4914F6CDD1D & LOW_62
    return key ^ key >> 32


def at_most(counts: i64, limit: i64) -> i64:
    """Cap the count in each lane. Adding to a count above the limit carries into its bit 11."""
    over = ((counts + (2047 - limit) * EACH) >> 11 & EACH) * 4095
    return counts & ~over | limit * EACH & over


def larger(these: i64, those: i64) -> i64:
    """The larger count in each lane, for counts below 8."""
    surplus = those + 8 * EACH - these
    return these + (surplus & (surplus >> 3 & EACH) * 7)


def total(counts: i64) -> i64:
    """The sum of the five lanes."""
    return (counts + (counts >> 12) + (counts >> 24) + (counts >> 36) + (counts >> 48)) & 4095
