"""Guesses what a move gains, from what the same tiles on the same line gained elsewhere."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from azul.rules import Game
from azul_bots.champion.network import POINT
from azul_bots.moves import CENTER, FIRST_PLACEMENT, LONGEST_ROUND, MOST_MOVES, distinct_moves

# A listed move is one integer that sorts by its guess: guess, then kind, then index.
KIND_SHIFT: Final = 9
GUESS_SHIFT: Final = 23
KINDS: Final = 4 * 5 * 6 * 5 * 8 * 2  # seat, color, destination, its tiles, tiles taken, center
LARGEST_GAIN: Final = 30 * POINT
UNTRIED: Final = 2 * LARGEST_GAIN  # so that each kind is tried once before it can be pruned
FIRST: Final = 3 * LARGEST_GAIN


def index_of(listed: i64) -> i64:
    return listed & (1 << KIND_SHIFT) - 1


def guess_of(listed: i64) -> i64:
    return listed >> GUESS_SHIFT


@final
class Ordering:
    """A list of moves for each ply, at `ply * MOST_MOVES`."""

    def __init__(self) -> None:
        self.moves: Final = vec[i64]([0] * (LONGEST_ROUND * MOST_MOVES))
        self.untried: Final = vec[i64]([UNTRIED] * (KINDS + 25))
        self.gains = self.untried[:]

    def forget(self) -> None:
        self.gains = self.untried[:]

    def list_moves(self, game: Game, start: i64) -> i64:
        """Returns the index after the last move."""
        moves, gains = self.moves, self.gains
        end = distinct_moves(game, moves, start)
        for at in range(start, end):
            kind = kind_of(game, moves[at])
            moves[at] |= gains[kind] << GUESS_SHIFT | kind << KIND_SHIFT
        return end

    def take_best(self, at: i64, end: i64) -> i64:
        """Remove the most promising of the moves from `at` on, leaving the rest after `at`."""
        moves = self.moves
        best = moves[at]
        for other in range(at + 1, end):
            listed = moves[other]
            moves[other] = min(listed, best)
            best = max(listed, best)
        return best

    def learn(self, listed: i64, gain: i64) -> None:
        kind = (listed & (1 << GUESS_SHIFT) - 1) >> KIND_SHIFT
        gain = max(i64(-LARGEST_GAIN), min(gain, i64(LARGEST_GAIN)))
        known = self.gains[kind]
        self.gains[kind] = gain if known == UNTRIED else known + ((gain - known) >> 2)


def kind_of(game: Game, index: i64) -> i64:
    if index >= FIRST_PLACEMENT:
        return KINDS + index - FIRST_PLACEMENT
    seat = i64(game.to_move)
    source, color, destination = index // 30, index // 6 % 5, index % 6
    held = game.packed_lines(seat) >> 4 * destination & 7 if destination < 5 else 0
    taken = min(game.source_count(source, color), i64(8)) - 1
    kind = (((seat * 5 + color) * 6 + destination) * 5 + held) * 8 + taken
    return kind * 2 + (1 if source == CENTER else 0)
