"""Guesses what a move gains, from what the same tiles on the same line gained elsewhere."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from azul.rules import ALL_MOVES, Game
from azul_bots.champion.network import POINT
from azul_bots.moves import (
    CENTER,
    DRAFT,
    FIRST_PLACEMENT,
    LONGEST_ROUND,
    MOST_MOVES,
    distinct_moves,
    lowest_bit,
    repeated_factories,
)

# A listed move is one integer that sorts by its guess: guess, then kind, then index.
KIND_SHIFT: Final = 9
GUESS_SHIFT: Final = 23
KINDS: Final = 4 * 5 * 8 * 2 * 6 * 5  # seat, color, tiles taken, center, destination, its tiles
ALL_KINDS: Final = KINDS + len(ALL_MOVES) - FIRST_PLACEMENT  # each other move is a kind of its own
LARGEST_GAIN: Final = 30 * POINT
KILLER_GAIN: Final = 5 * POINT // 8
UNTRIED: Final = 2 * LARGEST_GAIN  # so that each kind is tried once before it can be pruned


def index_of(listed: i64) -> i64:
    return listed & (1 << KIND_SHIFT) - 1


def guess_of(listed: i64) -> i64:
    return listed >> GUESS_SHIFT


def rules_of_thumb() -> vec[i64]:
    """A hopeful guess for each kind, for a search that can't afford to try them all."""
    guesses = vec[i64]([POINT] * ALL_KINDS)
    for kind in range(i64(KINDS)):
        line, taken = kind // 5 % 6, kind // 60 % 8 + 1
        room = max(line + 1 - kind % 5, i64(0)) if line < 5 else i64(0)
        placed = min(taken, room)
        guess = 2 + 2 * placed - (room - placed) - 6 * (taken - placed)
        guesses[kind] = (guess + (4 if 0 < room <= taken else 0)) * POINT >> 3
    return guesses


def no_guesses() -> vec[i64]:
    return vec[i64]([UNTRIED] * ALL_KINDS)


@final
class Ordering:
    """A list of moves for each ply, at `ply * MOST_MOVES`.

    `untried` has the guess for each kind of move, until the search has tried one of that kind.
    """

    def __init__(self, untried: vec[i64]) -> None:
        self.moves: Final = vec[i64]([0] * (LONGEST_ROUND * MOST_MOVES))
        self.untried: Final = untried
        self.gains = untried[:]
        self.pruned = False

    def forget(self) -> None:
        self.gains = self.untried[:]

    def list_moves(self, game: Game, start: i64, width: i64, killer: i64 = -1) -> i64:
        """List the distinct moves, and return the index after the last.

        Those guessed to be more than `width` worse than the best are left out; `pruned` says so.
        `killer` is a move that was good in a similar position.
        """
        moves, gains = self.moves, self.gains
        self.pruned = False
        if game.phase_index() != DRAFT:
            end = distinct_moves(game, moves, start)
            for at in range(start, end):
                kind = KINDS + moves[at] - FIRST_PLACEMENT
                moves[at] |= gains[kind] << GUESS_SHIFT | kind << KIND_SHIFT
            return end
        seat = i64(game.to_move)
        counts = game.packed_lines(seat) & 0xFFFFF
        distinct = ~repeated_factories(game)
        best: i64 = -LARGEST_GAIN
        end = start
        for color in range(i64(5)):
            sources = game.source_mask(color) & distinct
            destinations = game.destination_mask(seat, color) if sources else i64(0)
            while sources:
                source = lowest_bit(sources)
                sources &= sources - 1
                taken = min(game.source_count(source, color), i64(8)) - 1
                take = (((seat * 5 + color) * 8 + taken) * 2 + source // CENTER) * 30
                rest = destinations
                while rest:
                    to = lowest_bit(rest)
                    rest &= rest - 1
                    kind = take + to * 5 + (counts >> 4 * to & 7)
                    gain = gains[kind]
                    best = max(best, gain if gain != UNTRIED else best)
                    index = source * 30 + color * 6 + to
                    gain += i64(KILLER_GAIN) if index == killer else i64(0)
                    moves[end] = gain << GUESS_SHIFT | kind << KIND_SHIFT | index
                    end += 1
        kept = start
        for at in range(start, end):
            listed = moves[at]
            moves[kept] = listed
            kept += (best - width - 1 - guess_of(listed)) >> 63 & 1
        self.pruned = kept < end
        return kept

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
        self.gains[kind] = gain if known == self.untried[kind] else known + ((gain - known) >> 2)
