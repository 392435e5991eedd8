"""Which moves are legal, and the reason against each of the others."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from azul.rules._bits import (
    CENTER,
    COLOR_NAMES,
    EACH,
    FLOOR,
    LANE,
    count_bits,
    count_six_bits,
    lane,
    multiply,
    nth_bit,
    total,
)
from azul.rules._move import (
    FIRST_PLACEMENT,
    FIRST_SEND,
    MOVES,
    Move,
    send_index,
    split_send,
    split_take,
)
from azul.rules._specials import SPLIT, find, next_send
from azul.rules._state import DEAL, DRAFT, OVER, SPLITTING, TILING, State
from azul.rules._tableau import Tableau, first_line
from azul.rules._values import IllegalMove

# Finds which bit is set in a power of two: multiplying this number by each such power leaves a
# different value in the top six bits, and that value is then looked up in a table.
_DE_BRUIJN: Final = 0x03F79D71B4CB0A89
_BITS: Final = sorted(range(64), key=lambda bit: _DE_BRUIJN << bit >> 58 & 63)
# For each such value, the take that its bit stands for, as `color * 6 + destination`.
_OFFSETS: Final = bytes([bit // LANE * 6 + bit % LANE for bit in _BITS])
_TAKES: Final = vec[Move](MOVES)


def placements(state: State) -> i64:
    """A bit for each legal placement, at its index less FIRST_PLACEMENT."""
    if state.phase != TILING:
        return 0
    board = state.board(state.seat)
    line = first_line(board.full_lines())
    return state.book.open_columns(board, line, board.color(line)) << 5 * line


def sends(state: State) -> tuple[i64, i64]:
    """The indexes of the two legal moves while the split factory's tiles are sent on."""
    color, lower, higher = next_send(state)
    return send_index(color, lower), send_index(color, higher)


def move_count(state: State) -> i64:
    if state.phase != DRAFT:
        return i64(2) if state.phase == SPLITTING else total(count_bits(placements(state)))
    destinations = state.destinations(state.board(state.seat))
    return total(multiply(count_bits(state.sources()), count_six_bits(destinations)))


def legal_moves(state: State) -> list[Move]:
    if state.phase == SPLITTING:
        lower, higher = sends(state)
        return [MOVES[lower], MOVES[higher]]
    if state.phase != DRAFT:
        spaces = placements(state)
        return [MOVES[FIRST_PLACEMENT + at] for at in range(i64(25)) if spaces >> at & 1]
    moves = [_TAKES[0]] * move_count(state)  # placeholders, which the loop replaces
    sources = state.sources()
    destinations = state.destinations(state.board(state.seat))
    takes, offsets = _TAKES, _OFFSETS
    at: i64 = 0
    stocked = sources | sources >> 2 * LANE | sources >> 4 * LANE
    stocked = (stocked | stocked >> LANE) & 1023
    while stocked:
        source = nth_bit(stocked, 0) & 15
        stocked &= stocked - 1
        # Lanes: the destinations of each color that this source holds.
        choices = (sources >> source & EACH) * 63 & destinations
        while choices:
            offset: i64 = offsets[(choices & -choices) * _DE_BRUIJN >> 58 & 63]
            choices &= choices - 1
            moves[at] = takes[source * 30 + offset]
            at += 1
    return moves


def mark_legal_moves(state: State, mask: vec[u8], at: i64) -> None:
    """Set `mask[at + index]` to 1 for each legal move."""
    if state.phase == SPLITTING:
        lower, higher = sends(state)
        mask[at + lower] = mask[at + higher] = u8(1)
        return
    if state.phase != DRAFT:
        spaces = placements(state)
        for space in range(i64(25)):
            mask[at + FIRST_PLACEMENT + space] = u8(spaces >> space & 1)
        return
    sources = state.sources()
    destinations = state.destinations(state.board(state.seat))
    offsets = _OFFSETS
    for source in range(i64(CENTER + 1)):
        choices = (sources >> source & EACH) * 63 & destinations
        while choices:
            offset: i64 = offsets[(choices & -choices) * _DE_BRUIJN >> 58 & 63]
            choices &= choices - 1
            mask[at + source * 30 + offset] = 1


def is_legal(state: State, index: i64) -> bool:
    if state.phase == SPLITTING:
        lower, higher = sends(state)
        return index in (lower, higher)
    if index >= FIRST_PLACEMENT:
        return index < FIRST_SEND and placements(state) >> index - FIRST_PLACEMENT & 1 != 0
    source, color, line = split_take(index)
    destinations = state.destinations(state.board(state.seat))
    return lane(state.sources() >> source & destinations >> line, color) & 1 != 0


def refusal(state: State, index: i64) -> IllegalMove:
    """Why a move that is not legal is not."""
    board = state.board(state.seat)
    if state.phase == OVER:
        return IllegalMove("GAME_OVER", "the game is over")
    if state.phase == DEAL:
        return IllegalMove("AWAITING_DEAL", f"round {state.round} has not been dealt yet")
    if state.phase == TILING:
        return _placement_refusal(state, index)
    if state.phase == SPLITTING:
        return _send_refusal(state, index)
    if index >= FIRST_PLACEMENT:
        return IllegalMove("TAKE_EXPECTED", "there are tiles left to take, with a move like 3R2")
    source, color, line = split_take(index)
    where = "the center" if source == CENTER else f"factory {source + 1}"
    if source != CENTER and source >= state.factory_count():
        count = state.factory_count()
        return IllegalMove("NO_SUCH_FACTORY", f"there is no {where}: this game has {count}")
    if not state.tiles(source):
        return IllegalMove("SOURCE_EMPTY", f"{where} has no tiles")
    if not lane(state.tiles(source), color):
        return IllegalMove("COLOR_NOT_IN_SOURCE", f"{where} has no {COLOR_NAMES[color]} tile")
    return _destination_refusal(board, color, line)


def _destination_refusal(board: Tableau, color: i64, line: i64) -> IllegalMove:
    name = COLOR_NAMES[color]
    if line == FLOOR:
        line = nth_bit(lane(board.accepts, color), 0)
        return IllegalMove(
            "FLOOR_NOT_ALLOWED",
            f"the floor is a last resort here, and line {line + 1} takes {name}",
        )
    if not board.room(line):
        return IllegalMove("LINE_FULL", f"line {line + 1} is full")
    if board.count(line) and board.color(line) != color:
        held = COLOR_NAMES[board.color(line)]
        return IllegalMove("LINE_HOLDS_OTHER_COLOR", f"line {line + 1} already holds {held}")
    return IllegalMove("WALL_ROW_HAS_COLOR", f"row {line + 1} of the wall already has {name}")


def _send_refusal(state: State, index: i64) -> IllegalMove:
    color, lower, higher = next_send(state)
    name, split = COLOR_NAMES[color], find(state, SPLIT) + 1
    choice = " or ".join([str(move) for move in legal_moves(state)])
    if index < FIRST_SEND:
        return IllegalMove(
            "SEND_EXPECTED",
            f"the {name} left on factory {split} goes to a neighbor first: {choice}",
        )
    if split_send(index)[0] != color:
        return IllegalMove("WRONG_COLOR", f"{name} is the next color to be sent: {choice}")
    return IllegalMove(
        "NOT_A_NEIGHBOR", f"the neighbors of factory {split} are {lower + 1} and {higher + 1}"
    )


def _placement_refusal(state: State, index: i64) -> IllegalMove:
    board = state.board(state.seat)
    line = first_line(board.full_lines())
    if not FIRST_PLACEMENT <= index < FIRST_SEND:
        example = nth_bit(placements(state) >> 5 * line, 0)
        return IllegalMove(
            "PLACEMENT_EXPECTED",
            f"line {line + 1} needs a wall column, with a move like {line + 1}@{example + 1}",
        )
    if (index - FIRST_PLACEMENT) // 5 != line:
        return IllegalMove("WRONG_LINE", f"line {line + 1} is the next to be tiled")
    column = index % 5
    if board.wall >> 5 * line + column & 1:
        return IllegalMove(
            "WALL_SPACE_TAKEN", f"row {line + 1} already has a tile in column {column + 1}"
        )
    name = COLOR_NAMES[board.color(line)]
    if not state.book.allowed_columns(line, board.color(line)) >> column & 1:
        return IllegalMove(
            "WALL_SPACE_HAS_OTHER_COLOR",
            f"row {line + 1}, column {column + 1} is printed with another color than {name}",
        )
    return IllegalMove("WALL_COLUMN_HAS_COLOR", f"column {column + 1} already has {name}")
