"""The packed state as things to read: a board, a move's effect, and the whole table as text."""

from typing import Final

from mypy_extensions import i64

from azul.rules._bits import (
    CENTER,
    FLOOR,
    FLOOR_SPACES,
    LANE,
    LETTERS,
    floor_cost,
    lane,
    letters,
    smaller,
)
from azul.rules._dealing import FACTORY_TEXTS
from azul.rules._move import COLORS, FIRST_PLACEMENT, Move, split_take
from azul.rules._scoring import apply, best_column, winner_mask
from azul.rules._state import DEAL, DRAFT, OVER, State
from azul.rules._tableau import Tableau
from azul.rules._values import Board, Color, Step

# Those of an `Effect`, in order.
EffectFields = tuple[
    int, Move, Color, int, int, int, int, str, bool, bool, int, int, tuple[Step, ...]
]

_ROWS: Final[dict[int, str]] = {}


def line_text(board: Tableau, line: i64) -> str:
    return LETTERS[board.color(line)] * int(board.count(line))


def row_text(board: Tableau, row: i64) -> str:
    at = 5 * row
    key = (
        board.wall >> at & 31
        | (board.white >> at & 31) << 5
        | (board.paint >> at & 0x3E00001F) << 10
    )
    # There are only 1,546 different rows, and a server writes ten of them a move.
    text = _ROWS.get(key)
    if text is None:
        text = ""
        for column in range(i64(5)):
            text += LETTERS[board.color_at(row, column)] if key >> column & 1 else "."
        _ROWS[key] = text
    return text


def factories(state: State) -> list[str]:
    return [FACTORY_TEXTS[state.factory(at)] for at in range(state.factory_count())]


def board_view(state: State, seat: i64) -> Board:
    board = state.board(seat)
    return Board(
        board.score,
        tuple([line_text(board, line) for line in range(i64(5))]),
        tuple([row_text(board, row) for row in range(i64(5))]),
        letters(board.floor),
        state.has_marker(seat),
        board.spaces,
        floor_cost(board.spaces),
        board.complete_rows(),
    )


def effect_fields(state: State, move: Move) -> EffectFields:
    """What a legal move would do."""
    index, seat = move.index, state.seat
    board = state.board(seat)
    log: list[Step] = []
    apply(state.copy(), index, log)
    steps = tuple(log)
    if index >= FIRST_PLACEMENT:
        line = (index - FIRST_PLACEMENT) // 5
        tile = COLORS[board.color(line)]
        points = board.points(line, index % 5)
        return seat, move, tile, 0, 0, 0, 0, "", False, False, 0, points, steps

    source, color, line = split_take(index)
    taken = lane(state.tiles(source), color)
    marker = state.marker if source == CENTER else 0
    spaces = smaller(board.spaces + marker, FLOOR_SPACES)
    to_line = smaller(taken, board.room(line))
    to_floor = smaller(taken - to_line, FLOOR_SPACES - spaces)
    fills_line = line != FLOOR and to_line == board.room(line)
    column = best_column(state, board, line, color) if fills_line else -1
    return (
        seat,
        move,
        COLORS[color],
        taken,
        to_line,
        to_floor,
        taken - to_line - to_floor,
        "" if source == CENTER else letters(state.tiles(source) - (taken << LANE * color)),
        marker != 0,
        fills_line,
        floor_cost(spaces + to_floor) - floor_cost(board.spaces),
        board.points(line, column) if column >= 0 else 0,
        steps,
    )


def table_text(state: State) -> str:
    """The game as a few lines of plain text."""
    rows = [f"round {state.round}: {_status(state)}"]
    if state.phase == DRAFT:
        numbered = [f"{at + 1}:{tiles or '-'}" for at, tiles in enumerate(factories(state))]
        rows.append("factories " + " ".join(numbered))
        rows.append("center " + ("*" * int(state.marker) + letters(state.center) or "-"))
    boards = [_board_rows(board_view(state, seat), seat) for seat in range(state.players)]
    for at in range(7):
        rows.append("".join([board[at].ljust(20) for board in boards]).rstrip())
    return "\n".join(rows)


def _status(state: State) -> str:
    if state.phase == OVER:
        seats = [str(seat + 1) for seat in range(state.players) if winner_mask(state) >> seat & 1]
        return "game over, won by player " + " and ".join(seats)
    if state.phase == DEAL:
        return "waiting for the deal"
    return f"player {state.seat + 1} to " + ("take" if state.phase == DRAFT else "tile the wall")


def _board_rows(board: Board, seat: i64) -> list[str]:
    rows = [f"player {seat + 1}: {board.score}"]
    for line in range(5):
        rows.append(f"{line + 1} {board.lines[line].rjust(line + 1, '.'):>5} {board.wall[line]}")
    rows.append("floor " + (("*" if board.has_marker else "") + board.floor or "-"))
    return rows
