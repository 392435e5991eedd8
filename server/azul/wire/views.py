"""A game's public views as the fields of `GameState`, `Move` and `Turn`, for either `Writer`.

This module loads no protobuf, so a bot's process can use it and still start quickly.
"""

from typing import Final

from mypy_extensions import i64

from azul.rules import Board, Game, Move
from azul.wire.writers import Writer, color_number

_PHASE_NAMES: Final = [
    b"PHASE_UNSPECIFIED",
    b"PHASE_DEAL",
    b"PHASE_DRAFT",
    b"PHASE_TILING",
    b"PHASE_OVER",
]


def write_turn(out: Writer, field: i64, game: Game, number: i64, seconds: float | None) -> None:
    """Writes a `Turn` as the field `turn`."""
    turn = out.begin(field, b"turn")
    out.number(1, b"number", number)
    out.number(2, b"seat", game.to_move)
    state = out.begin(3, b"state")
    write_state(out, game)
    out.end(state)
    write_legal_moves(out, 4, game)
    if seconds is not None:
        out.double(5, b"seconds", seconds)
    out.end(turn)


def write_state(out: Writer, game: Game) -> None:
    out.number(1, b"round", game.round)
    out.enum(2, b"phase", game.phase_index() + 1, _PHASE_NAMES)
    out.number(3, b"toMove", game.to_move)
    out.begin_list(b"factories")
    for tiles in game.factories:
        factory = out.begin(4, b"")
        out.tiles(1, b"tiles", tiles)
        out.end(factory)
    out.end_list()
    out.tiles(5, b"center", game.center)
    out.flag(6, b"markerInCenter", game.marker_in_center)
    out.begin_list(b"boards")
    for seat in range(game.players):
        board = out.begin(7, b"")
        _write_board(out, game.board(seat))
        out.end(board)
    out.end_list()
    _write_counts(out, 8, b"bag", game.bag)
    _write_counts(out, 9, b"lid", game.lid)
    out.text(10, b"position", game.position())


def write_legal_moves(out: Writer, field: i64, game: Game) -> None:
    out.begin_list(b"legalMoves")
    for move in game.legal_moves():
        item = out.begin(field, b"")
        write_move(out, move)
        out.end(item)
    out.end_list()


def write_move(out: Writer, move: Move) -> None:
    """Factories, lines, columns and colors count from 1 on the wire, and from 0 in a `Move`."""
    factory, color, line, column = move.factory, move.color, move.line, move.column
    if color is None:
        assert line is not None and column is not None
        kind = out.begin(2, b"place")
        out.number(1, b"line", line + 1)
        out.number(2, b"column", column + 1)
    else:
        kind = out.begin(1, b"take")
        if factory is None:
            out.flag(2, b"center", True)
        else:
            out.number(1, b"factory", factory + 1)
        out.color(3, b"color", color + 1)
        if line is None:
            out.flag(5, b"floor", True)
        else:
            out.number(4, b"line", line + 1)
    out.end(kind)


def _write_board(out: Writer, board: Board) -> None:
    out.number(1, b"score", board.score)
    out.begin_list(b"lines")
    for tiles in board.lines:
        line = out.begin(2, b"")
        out.color(1, b"color", color_number(tiles, 0) if tiles else 0)
        out.number(2, b"count", len(tiles))
        out.end(line)
    out.end_list()
    out.begin_list(b"wall")
    for spaces in board.wall:
        row = out.begin(3, b"")
        out.tiles(1, b"spaces", spaces)
        out.end(row)
    out.end_list()
    out.tiles(4, b"floor", board.floor)
    out.flag(5, b"hasMarker", board.has_marker)
    out.number(6, b"floorSpaces", board.floor_spaces)
    out.number(7, b"floorCost", board.floor_cost)


def _write_counts(out: Writer, field: i64, name: bytes, counts: tuple[int, ...]) -> None:
    message = out.begin(field, name)
    out.number(1, b"blue", counts[0])
    out.number(2, b"yellow", counts[1])
    out.number(3, b"red", counts[2])
    out.number(4, b"black", counts[3])
    out.number(5, b"white", counts[4])
    out.end(message)
