"""The expected final lead of a seat, by the network.

A search meets the same few thousand boards and tables again and again in new combinations. So the
sum of rows for each is cached, and most evaluations only add three sums and ten crossed rows.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i16, i64

from azul.rules import Game
from azul_bots.champion.features import (
    BOARD_FEATURES,
    TABLE_FEATURES,
    Features,
    marker_of,
)
from azul_bots.champion.network import POINT, SUMS, WIDTH, Network, add_rows, keep_sum, load_sums
from azul_bots.moves import CENTER, DRAFT

# The network's heads.
LAST_ROUND: Final = 0
BETWEEN_ROUNDS: Final = 1
EARLY_DRAFT: Final = 2
LATE_DRAFT: Final = 3

# The cache has a region for each role of a board, and one for the table.
REGION: Final = SUMS // 4
TABLES: Final = SUMS // 2  # where that region starts, and its size
ENTRY: Final = 4  # beside each sum: its key, and three facts
LOW_62: Final = (1 << 62) - 1


def scramble(key: i64, more: i64) -> i64:
    key = (key ^ more) * 0x2545F4914F6CDD1D & LOW_62
    return key ^ key >> 32


@final
class Evaluator:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.features: Final = Features()
        self.work: Final = vec[i16]([0] * WIDTH)
        self.sums: Final = vec[i16]([0] * (SUMS * WIDTH))
        self.entries: Final = vec[i64]([-1] * (SUMS * ENTRY))
        self.epoch: i64 = 0  # in every key, so that changing it empties the cache

    def begin_round(self, game: Game, network: Network) -> None:
        """Prepare for positions from `game` to the end of its round."""
        variant = self.features.variant
        self.features.begin_round(game, game.rules)
        if network is not self.network or variant != self.features.variant:
            self.network = network
            self.epoch += 1

    def lead(self, game: Game, seat: i64) -> i64:
        """Mostly the lead over the best rival, but the others may catch up."""
        players = i64(game.players)
        if players == 2:
            return self.lead_over(game, seat, 1 - seat)
        least: i64 = LOW_62
        total: i64 = 0
        for rival in range(players):
            if rival != seat:
                lead = self.lead_over(game, seat, rival)
                least = min(least, lead)
                total += lead
        return (3 * least + total // (players - 1)) >> 2

    def lead_over(self, game: Game, seat: i64, rival: i64) -> i64:
        if moves_sooner(game, seat, rival):
            return self.evaluate(game, seat, rival)
        return -self.evaluate(game, rival, seat)

    def evaluate(self, game: Game, sooner: i64, later: i64) -> i64:
        first, second = self.board_slot(game, sooner, 0), self.board_slot(game, later, 1)
        return self.run_network(first, second, self.table_slot(game))

    def run_network(self, first: i64, second: i64, table: i64) -> i64:
        entries = self.entries
        supplies = entries[table * ENTRY + 2]
        load_sums(self.work, self.sums, first, second, table)
        add_rows(self.work, self.network.rows, entries[first * ENTRY + 2] + supplies)
        add_rows(self.work, self.network.rows, entries[second * ENTRY + 2] + supplies)
        ends = entries[first * ENTRY + 3] | entries[second * ENTRY + 3]
        head = i64(LAST_ROUND) if ends else entries[table * ENTRY + 3]
        margin = entries[first * ENTRY + 1] - entries[second * ENTRY + 1]
        return margin * POINT + self.network.output(head, self.work)

    def board_slot(self, game: Game, seat: i64, role: i64) -> i64:
        floor = game.floor_spaces(seat) | marker_of(game, seat) << 3
        key = scramble(self.epoch << 25 | game.wall_mask(seat), game.score(seat) << 50)
        if self.features.gray:
            for color in range(i64(4)):
                key = scramble(key, game.wall_color_mask(seat, color))
        key = scramble(key, game.packed_lines(seat) | floor << 40)
        slot = role * REGION + (key >> 40 & REGION - 1)
        if self.entries[slot * ENTRY] != key:
            self.features.count = 0
            points, demands, ends = self.features.add_board(game, seat, role)
            self.keep(slot, BOARD_FEATURES, key, points, demands, 1 if ends else 0)
        return slot

    def table_slot(self, game: Game) -> i64:
        stock, factories = stock_of(game)
        stage = game.phase_index() | (4 if game.marker_in_center else 0) | factories << 3
        stage |= self.features.outlook << 7 | i64(game.players) << 27
        key = scramble(self.epoch << 40 | min(i64(game.round), i64(7)) << 30, stage)
        key = scramble(scramble(key, stock), game.source_tiles(CENTER))
        slot = TABLES + (key >> 40 & TABLES - 1)
        if self.entries[slot * ENTRY] != key:
            self.features.count = 0
            supplies = self.features.add_table(game, stock, factories)
            self.keep(slot, TABLE_FEATURES, key, 0, supplies, head_for(game, factories))
        return slot

    def keep(self, slot: i64, count: i64, key: i64, points: i64, classes: i64, stage: i64) -> None:
        self.network.sum_rows(self.features.active, count, self.work)
        keep_sum(self.work, self.sums, slot)
        self.entries[slot * ENTRY] = key
        self.entries[slot * ENTRY + 1] = points
        self.entries[slot * ENTRY + 2] = classes
        self.entries[slot * ENTRY + 3] = stage


def describe(features: Features, game: Game, sooner: i64, later: i64) -> tuple[i64, i64]:
    """Collect all that `evaluate` would sum, for training. Returns the head and the margin."""
    features.begin_round(game, game.rules)
    features.count = 0
    stock, factories = stock_of(game)
    supplies = features.add_table(game, stock, factories)
    points, demands, ends = features.add_board(game, sooner, 0)
    features.add_crossed(demands + supplies)
    rival_points, demands, rival_ends = features.add_board(game, later, 1)
    features.add_crossed(demands + supplies)
    head = i64(LAST_ROUND) if ends or rival_ends else head_for(game, factories)
    return head, points - rival_points


def moves_sooner(game: Game, seat: i64, rival: i64) -> bool:
    return (seat - i64(game.to_move)) & 7 < (rival - i64(game.to_move)) & 7


def stock_of(game: Game) -> tuple[i64, i64]:
    """All tiles on factories, packed, and how many factories hold any."""
    stock: i64 = 0
    factories: i64 = 0
    for factory in range(2 * i64(game.players) + 1):
        tiles = game.source_tiles(factory)
        stock += tiles
        factories += -tiles >> 63 & 1
    return stock, factories


def head_for(game: Game, factories: i64) -> i64:
    if game.phase_index() != DRAFT:
        return BETWEEN_ROUNDS
    return EARLY_DRAFT if factories >= 2 else LATE_DRAFT
