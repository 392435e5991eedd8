"""Uniformly random play, with no list of moves and no allocation."""

from mypy_extensions import i64

from azul.rules import _specials
from azul.rules._bits import (
    CENTER,
    EACH,
    FLOOR_SPACES,
    LANE,
    NTH_BITS,
    center_bits,
    count_bits,
    count_six_bits,
    lane,
    lanes_above,
    multiply,
    nth_bit,
    running_totals,
    smaller,
    total,
)
from azul.rules._chance import FRACTION, FRACTION_BITS, advance, fraction
from azul.rules._dealing import deal_at_random
from azul.rules._move import FIRST_PLACEMENT, send_index
from azul.rules._scoring import end_draft, place
from azul.rules._state import DEAL, DRAFT, OVER, SPLITTING, TILING, State
from azul.rules._tableau import first_line


def playout(state: State, generator: i64) -> i64:
    """Play to the end of the game, and return the number of moves."""
    moves: i64 = 0
    while state.phase != OVER:
        if state.phase == DEAL:
            generator = deal_at_random(state, generator)
        if state.phase != TILING:
            if state.specials:
                generator, drafted = _draft_with_specials(state, generator)
            else:
                generator, drafted = _draft(state, generator)
            moves += drafted
            end_draft(state, None)
        else:
            generator = advance(generator)
            line, column = _random_placement(state, fraction(generator))
            place(state, line, column, None)
            moves += 1
    return moves


def _draft(state: State, generator: i64) -> tuple[i64, i64]:
    """Take until the table is empty. Returns the generator and the number of moves.

    This does what `State.take` does, in a loop, but skips what nobody can see before the round
    ends. A factory that is taken from is only removed from `held`, the factories that hold each
    color, and tiles that reach the floor are discarded at once. It counts on a round with no
    special factories, in which none holds more than four tiles.
    """
    nth_bits = NTH_BITS
    held = state.ones | state.twos | state.fours
    # `held` stands for a factory's first tile of a color. These count the others, in binary.
    extra_ones = held & ~state.ones
    extra_twos = state.ones & state.twos | state.fours
    factory_counts = count_bits(held)
    center = state.center
    discarded: i64 = 0
    moves: i64 = 0
    while held | center:
        board = state.board(state.seat)
        destinations = state.destinations(board)
        destination_counts = count_six_bits(destinations)
        in_center = center_bits(center)
        source_counts = factory_counts + (in_center >> CENTER)

        # Picks a color in proportion to its moves, then one of its sources and destinations.
        generator = advance(generator)
        totals = running_totals(multiply(source_counts, destination_counts))
        chance = fraction(generator) * (totals >> 4 * LANE)
        color = 5 - total(lanes_above(totals, chance >> FRACTION_BITS)) & 7
        shift = LANE * color & 63
        chance = (chance & FRACTION) * (source_counts >> shift & 15)
        source: i64 = nth_bits[((held | in_center) >> shift & 1023) << 4 | chance >> FRACTION_BITS]
        chance = (chance & FRACTION) * (destination_counts >> shift & 7)
        line: i64 = nth_bits[(destinations >> shift & 63) << 4 | chance >> FRACTION_BITS]
        source &= 15

        colors = held >> source & EACH
        held -= colors << source
        factory_counts -= colors
        from_center = (CENTER - 1 - source) >> 63
        in_factory = colors + (extra_ones >> source & EACH) + (extra_twos >> source & EACH) * 2
        taken = (in_factory | center & from_center) >> shift & 31
        center += in_factory - (taken << shift)
        dropped = board.fill(line, color, taken)
        discarded += dropped << shift
        board.spaces += dropped + state.claim_marker(from_center)
        state.seat = state.seat_after(state.seat)
        moves += 1

    state.ones = state.twos = state.fours = state.center = 0
    state.discard(discarded)
    for seat in range(state.players):
        board = state.board(seat)
        board.spaces = smaller(board.spaces, FLOOR_SPACES)
    return generator, moves


def _draft_with_specials(state: State, generator: i64) -> tuple[i64, i64]:
    """`_draft`, by the moves that `Game.play` makes."""
    moves: i64 = 0
    while state.sources():
        generator = advance(generator)
        if state.phase == SPLITTING:
            color, neighbor = _random_send(state, fraction(generator))
            _specials.send(state, color, neighbor)
        else:
            source, color, line = _random_take(state, fraction(generator))
            _specials.take(state, source, color, line)
        moves += 1
    return generator, moves


def random_index(state: State, chance: i64) -> i64:
    """The index of a uniformly random legal move, or -1 if there is none."""
    if state.phase == DRAFT:
        source, color, line = _random_take(state, chance)
        return (source * 5 + color) * 6 + line
    if state.phase == TILING:
        line, column = _random_placement(state, chance)
        return FIRST_PLACEMENT + line * 5 + column
    if state.phase == SPLITTING:
        color, neighbor = _random_send(state, chance)
        return send_index(color, neighbor)
    return -1


def _random_placement(state: State, chance: i64) -> tuple[i64, i64]:
    board = state.board(state.seat)
    line = first_line(board.full_lines())
    columns = state.book.open_columns(board, line, board.color(line))
    return line, nth_bit(columns, chance * count_bits(columns) >> FRACTION_BITS)


def _random_send(state: State, chance: i64) -> tuple[i64, i64]:
    color, lower, higher = _specials.next_send(state)
    return color, higher if chance * 2 >> FRACTION_BITS else lower


def _random_take(state: State, chance: i64) -> tuple[i64, i64, i64]:
    sources, destinations = state.sources(), state.destinations(state.board(state.seat))
    source_counts, destination_counts = count_bits(sources), count_six_bits(destinations)
    totals = running_totals(multiply(source_counts, destination_counts))
    chance *= totals >> 4 * LANE
    color = 5 - total(lanes_above(totals, chance >> FRACTION_BITS))
    chance = (chance & FRACTION) * lane(source_counts, color)
    source = nth_bit(lane(sources, color), chance >> FRACTION_BITS)
    chance = (chance & FRACTION) * lane(destination_counts, color)
    return source, color, nth_bit(lane(destinations, color), chance >> FRACTION_BITS)
