"""Uniformly random play, with no list of moves and no allocation."""

from mypy_extensions import i64

from azul.rules._bits import (
    LANE,
    count_bits,
    lane,
    lanes_above,
    multiply,
    nth_bit,
    running_totals,
    total,
)
from azul.rules._chance import FRACTION, FRACTION_BITS, advance, fraction
from azul.rules._dealing import deal_at_random
from azul.rules._move import FIRST_PLACEMENT
from azul.rules._scoring import end_draft, place
from azul.rules._state import DEAL, DRAFT, OVER, State
from azul.rules._tableau import Tableau, first_line


def _random_take(sources: i64, destinations: i64, chance: i64) -> tuple[i64, i64, i64]:
    """Pick a color in proportion to its moves, then one of its sources and destinations."""
    source_counts = count_bits(sources)
    destination_counts = count_bits(destinations)
    totals = running_totals(multiply(source_counts, destination_counts))
    chance *= totals >> 4 * LANE
    color = 5 - total(lanes_above(totals, chance >> FRACTION_BITS))
    chance = (chance & FRACTION) * lane(source_counts, color)
    source = nth_bit(lane(sources, color), chance >> FRACTION_BITS)
    chance = (chance & FRACTION) * lane(destination_counts, color)
    return source, color, nth_bit(lane(destinations, color), chance >> FRACTION_BITS)


def _random_placement(board: Tableau, chance: i64) -> tuple[i64, i64]:
    line = first_line(board.full_lines())
    columns = board.open_columns(line, board.color(line))
    return line, nth_bit(columns, chance * count_bits(columns) >> FRACTION_BITS)


def random_index(state: State, chance: i64) -> i64:
    """The index of a uniformly random legal move, or -1 if there is none."""
    board = state.board(state.seat)
    if state.phase == DEAL or state.phase == OVER:
        return -1
    if state.phase == DRAFT:
        source, color, line = _random_take(state.sources(), state.destinations(board), chance)
        return (source * 5 + color) * 6 + line
    line, column = _random_placement(board, chance)
    return FIRST_PLACEMENT + line * 5 + column


def playout(state: State, generator: i64) -> i64:
    """Play to the end of the game, and return the number of moves."""
    moves: i64 = 0
    while state.phase != OVER:
        if state.phase == DEAL:
            generator = deal_at_random(state, generator)
        if state.phase == DRAFT:
            sources = state.sources()
            while sources:
                generator = advance(generator)
                board = state.board(state.seat)
                destinations = state.destinations(board)
                source, color, line = _random_take(sources, destinations, fraction(generator))
                state.take(board, source, color, line)
                sources = state.sources()
                moves += 1
            end_draft(state, None)
        else:
            generator = advance(generator)
            line, column = _random_placement(state.board(state.seat), fraction(generator))
            place(state, line, column, None)
            moves += 1
    return moves
