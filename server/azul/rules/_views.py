"""The packed state as things to read: a board, and a move's effect."""

from typing import Final

from mypy_extensions import i64

from azul.rules._bits import CENTER, FLOOR, FLOOR_SPACES, LETTERS, in_lane, lane, letters, smaller
from azul.rules._dealing import factory_text
from azul.rules._move import COLORS, FIRST_PLACEMENT, FIRST_SEND, Move, split_send, split_take
from azul.rules._scoring import apply, best_points
from azul.rules._specials import PIECES, SHIELD, SPLIT, can_catch, find, keeps_leftovers
from azul.rules._state import State
from azul.rules._tableau import Tableau
from azul.rules._values import Board, Color, SpecialEffect, Step

# Those of an `Effect` in order, up to `scoring`.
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
    return [factory_text(state.factory(at)) for at in range(state.factory_count())]


def board_view(state: State, seat: i64) -> Board:
    board = state.board(seat)
    return Board(
        board.score,
        tuple([line_text(board, line) for line in range(i64(5))]),
        tuple([row_text(board, row) for row in range(i64(5))]),
        letters(board.floor),
        state.has_marker(seat),
        board.spaces,
        state.book.floor_cost(board.spaces),
        board.complete_rows(),
        shield_of(state, seat),
    )


def shield_of(state: State, seat: i64) -> str | None:
    return PIECES[state.caught] if state.holder == seat else None


def effect_fields(state: State, move: Move) -> EffectFields:
    """What a legal move would do."""
    index, seat, book = move.index, state.seat, state.book
    board = state.board(seat)
    log: list[Step] = []
    apply(state.copy(), index, log)
    steps = tuple(log)
    if index >= FIRST_SEND:
        return seat, move, COLORS[split_send(index)[0]], 0, 0, 0, 0, "", False, False, 0, 0, steps
    if index >= FIRST_PLACEMENT:
        line = (index - FIRST_PLACEMENT) // 5
        tile = COLORS[board.color(line)]
        points = book.points(board, line, index % 5)
        return seat, move, tile, 0, 0, 0, 0, "", False, False, 0, points, steps

    source, color, line = split_take(index)
    taken = lane(state.tiles(source), color)
    marker = state.marker if source == CENTER else 0
    marker_caught, tile_caught = _caught(state, source, color, line)
    spaces = smaller(board.spaces + marker - marker_caught, FLOOR_SPACES)
    to_line = smaller(taken, board.room(line))
    falling = taken - to_line - tile_caught
    to_floor = smaller(falling, FLOOR_SPACES - spaces)
    fills_line = line != FLOOR and to_line == board.room(line)
    return (
        seat,
        move,
        COLORS[color],
        taken,
        to_line,
        to_floor,
        falling - to_floor,
        "" if keeps_leftovers(state.special(source)) else _leftovers(state, source, color),
        marker != 0,
        fills_line,
        book.floor_cost(spaces + to_floor) - book.floor_cost(board.spaces),
        best_points(book, board, line, color) if fills_line else 0,
        steps,
    )


def special_effect(state: State, index: i64) -> SpecialEffect | None:
    """What special factories add to a legal move."""
    if not state.specials or FIRST_PLACEMENT <= index < FIRST_SEND:
        return None
    if index >= FIRST_SEND:
        sent = lane(state.factory(find(state, SPLIT)), split_send(index)[0])
        return SpecialEffect(to_neighbor=sent)
    source, color, line = split_take(index)
    kind = state.special(source)
    left = _leftovers(state, source, color) if keeps_leftovers(kind) else ""
    marker_caught, tile_caught = _caught(state, source, color, line)
    if left or kind == SHIELD or marker_caught or tile_caught:
        return SpecialEffect(left, kind == SHIELD, tile_caught, marker_caught != 0)
    return None


def _leftovers(state: State, source: i64, color: i64) -> str:
    return factory_text(state.factory(source) & ~in_lane(31, color))


def _caught(state: State, source: i64, color: i64, line: i64) -> tuple[i64, i64]:
    """How many markers, and how many tiles, a take puts on the shield."""
    if not can_catch(state, state.seat) and state.special(source) != SHIELD:
        return 0, 0
    if source == CENTER and state.marker:
        return 1, 0
    return 0, i64(lane(state.tiles(source), color) > state.board(state.seat).room(line))
