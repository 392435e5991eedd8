"""The legal moves of a position as indexes, with equivalent ones listed once."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from azul.rules import Game

# What `Game.phase_index` returns.
DEAL: Final = 0
DRAFT: Final = 1
TILING: Final = 2
OVER: Final = 3
SPLIT: Final = 4

# A take's index is (source * 5 + color) * 6 + destination. Placements and sends follow.
CENTER: Final = 9
FIRST_PLACEMENT: Final = 300
MOST_MOVES: Final = FIRST_PLACEMENT + 1  # every take, and a spare place for `distinct_moves`
LONGEST_ROUND: Final = 128  # a take for each tile, 3 sends and 20 placements

# `Game.source_tiles` packs a count for each color into a lane of 12 bits, blue lowest.
LANE: Final = 12
EACH: Final = 0x001_001_001_001_001  # a 1 for each color


def distinct_moves(game: Game, moves: vec[i64], start: i64) -> i64:
    """Write the moves from `moves[start]` on, and return the index after the last.

    Of factories that are alike, only the first is listed.
    """
    end = start
    if game.phase_index() == SPLIT:
        moves[start], moves[start + 1] = game.send_indexes()
        return start + 2
    if game.phase_index() == TILING:
        spaces = game.placement_mask()
        for space in range(i64(25)):
            if spaces >> space & 1:
                moves[end] = FIRST_PLACEMENT + space
                end += 1
        return end
    seat = i64(game.to_move)
    repeats = repeated_factories(game)
    for color in range(i64(5)):
        destinations = game.destination_mask(seat, color)
        sources = game.source_mask(color) & ~repeats
        while sources:
            first = (lowest_bit(sources) * 5 + color) * 6
            sources &= sources - 1
            for destination in range(i64(6)):
                # Written always and kept if legal, which spares a branch.
                moves[end] = first + destination
                end += destinations >> destination & 1
    return end


def repeated_factories(game: Game) -> i64:
    """A bit for each factory that holds the same tiles as an earlier one, and acts alike."""
    repeats: i64 = 0
    for factory in range(i64(1), 2 * i64(game.players) + 1):
        tiles = game.source_tiles(factory)
        if tiles:
            for earlier in range(factory):
                if game.source_tiles(earlier) == tiles:
                    repeats |= 1 << factory
    # Where some are special, a factory's kind and its neighbors matter too.
    return i64(0) if repeats and game.has_specials() else repeats


_LOWEST_BITS: Final = bytes([max(0, (mask & -mask).bit_length() - 1) for mask in range(1024)])


def lowest_bit(mask: i64) -> i64:
    return _LOWEST_BITS[mask & 1023]
