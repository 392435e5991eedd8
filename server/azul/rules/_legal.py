"""Which moves are legal, and the reason against each of the others."""

from mypy_extensions import i64

from azul.rules._bits import (
    CENTER,
    COLOR_NAMES,
    EACH,
    FLOOR,
    LANE,
    count_bits,
    lane,
    multiply,
    nth_bit,
    total,
)
from azul.rules._move import FIRST_PLACEMENT, MOVES, Move
from azul.rules._state import DEAL, DRAFT, OVER, TILING, State
from azul.rules._tableau import Tableau, first_line
from azul.rules._values import IllegalMove


def placements(state: State) -> i64:
    """A bit for each legal placement, at its index less FIRST_PLACEMENT."""
    if state.phase != TILING:
        return 0
    board = state.board(state.seat)
    line = first_line(board.full_lines())
    return board.open_columns(line, board.color(line)) << 5 * line


def move_count(state: State) -> i64:
    if state.phase != DRAFT:
        return total(count_bits(placements(state)))
    destinations = state.destinations(state.board(state.seat))
    return total(multiply(count_bits(state.sources()), count_bits(destinations)))


def legal_moves(state: State) -> list[Move]:
    if state.phase != DRAFT:
        spaces = placements(state)
        return [MOVES[FIRST_PLACEMENT + at] for at in range(i64(25)) if spaces >> at & 1]
    moves = [MOVES[0]] * int(move_count(state))
    sources = state.sources()
    destinations = state.destinations(state.board(state.seat))
    at: i64 = 0
    for source in range(i64(CENTER + 1)):
        colors = sources >> source & EACH
        while colors:
            color = total((colors & -colors) - 1 & EACH)
            colors &= colors - 1
            lines = destinations >> LANE * color & 63
            while lines:
                moves[at] = MOVES[(source * 5 + color) * 6 + nth_bit(lines, 0)]
                lines &= lines - 1
                at += 1
    return moves


def is_legal(state: State, index: i64) -> bool:
    if index >= FIRST_PLACEMENT:
        return placements(state) >> index - FIRST_PLACEMENT & 1 != 0
    shift = LANE * (index // 6 % 5)
    destinations = state.destinations(state.board(state.seat))
    return state.sources() >> shift + index // 30 & destinations >> shift + index % 6 & 1 != 0


def refusal(state: State, index: i64) -> IllegalMove:
    """Why a move that is not legal is not."""
    board = state.board(state.seat)
    if state.phase == OVER:
        return IllegalMove("GAME_OVER", "the game is over")
    if state.phase == DEAL:
        return IllegalMove("AWAITING_DEAL", f"round {state.round} has not been dealt yet")
    if state.phase == TILING:
        return _placement_refusal(board, index)
    if index >= FIRST_PLACEMENT:
        return IllegalMove("TAKE_EXPECTED", "there are tiles left to take, with a move like 3R2")
    source, color = index // 30, index // 6 % 5
    where = "the center" if source == CENTER else f"factory {source + 1}"
    if source != CENTER and source >= state.factory_count():
        count = state.factory_count()
        return IllegalMove("NO_SUCH_FACTORY", f"there is no {where}: this game has {count}")
    if not state.tiles(source):
        return IllegalMove("SOURCE_EMPTY", f"{where} has no tiles")
    if not lane(state.tiles(source), color):
        return IllegalMove("COLOR_NOT_IN_SOURCE", f"{where} has no {COLOR_NAMES[color]} tile")
    return _destination_refusal(board, color, index % 6)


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


def _placement_refusal(board: Tableau, index: i64) -> IllegalMove:
    line = first_line(board.full_lines())
    if index < FIRST_PLACEMENT:
        example = nth_bit(board.open_columns(line, board.color(line)), 0)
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
    return IllegalMove("WALL_COLUMN_HAS_COLOR", f"column {column + 1} already has {name}")
