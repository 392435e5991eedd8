"""A game's public views as the fields of `GameState`, `Move` and `Turn`, for either `Writer`.

It reads the views that `Game` gives as integers, which docs/reference/python.md describes. Colors count
from 1 on the wire and from 0 in a game, and so do factories, lines and columns.

This module loads no protobuf, so a bot's process can use it and still start quickly.
"""

from typing import Final

from mypy_extensions import i64

from azul.rules import FLOOR_COSTS, MOVE_COUNT, Game, Move
from azul.wire.writers import BinaryWriter, JsonWriter, Writer

_CENTER: Final = 9
_FLOOR_TOTALS: Final = bytes([sum(FLOOR_COSTS[:spaces]) for spaces in range(len(FLOOR_COSTS) + 1)])
_PHASE_NAMES: Final = [
    b"PHASE_UNSPECIFIED",
    b"PHASE_DEAL",
    b"PHASE_DRAFT",
    b"PHASE_TILING",
    b"PHASE_OVER",
]


def write_turn(out: Writer, game: Game, number: i64, seconds: float | None, match_id: str) -> None:
    """Writes the `PlayResponse` for a turn. A process is told of no match, so its id is empty."""
    turn = out.begin(2, b"turn")
    out.number(1, b"number", number)
    out.number(2, b"seat", game.to_move)
    state = out.begin(3, b"state")
    write_state(out, game)
    out.end(state)
    write_legal_moves(out, 4, game)
    if seconds is not None:
        out.double(5, b"seconds", seconds)
    if match_id:
        out.text(6, b"matchId", match_id)
    out.end(turn)


def write_seat_response(out: BinaryWriter, response: bytes, tag: i64) -> None:
    """Adds to a `PlayManyResponse`. Its items are a serialized `PlayResponse` plus a tag."""
    tagged = BinaryWriter()
    tagged.number(15, b"tag", tag)
    out.serialized(1, response + tagged.finish())


def write_state(out: Writer, game: Game) -> None:
    out.number(1, b"round", game.round)
    out.enum(2, b"phase", game.phase_index() + 1, _PHASE_NAMES)
    out.number(3, b"toMove", game.to_move)
    out.begin_list(b"factories")
    for source in range(i64(2 * game.players + 1)):
        factory = out.begin(4, b"")
        _write_tiles(out, 1, b"tiles", game.source_tiles(source))
        out.end(factory)
    out.end_list()
    _write_tiles(out, 5, b"center", game.source_tiles(_CENTER))
    out.flag(6, b"markerInCenter", game.marker_in_center)
    out.begin_list(b"boards")
    for seat in range(i64(game.players)):
        board = out.begin(7, b"")
        _write_board(out, game, seat)
        out.end(board)
    out.end_list()
    _write_counts(out, 8, b"bag", game.bag)
    _write_counts(out, 9, b"lid", game.lid)
    out.text(10, b"position", game.position())


def write_legal_moves(out: Writer, field: i64, game: Game) -> None:
    out.begin_list(b"legalMoves")
    for move in game.legal_moves():
        out.item(field, _BINARY_MOVES[move.index], _JSON_MOVES[move.index])
    out.end_list()


def write_move(out: Writer, move: Move) -> None:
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


def _write_board(out: Writer, game: Game, seat: i64) -> None:
    out.number(1, b"score", game.score(seat))
    out.begin_list(b"lines")
    lines = game.packed_lines(seat)
    for line in range(i64(5)):
        count, color = lines >> 4 * line & 15, lines >> 20 + 4 * line & 15
        message = out.begin(2, b"")
        out.color(1, b"color", color + 1 if count else 0)
        out.number(2, b"count", count)
        out.end(message)
    out.end_list()
    _write_wall(out, game, seat)
    _write_tiles(out, 4, b"floor", game.floor_tiles(seat))
    out.flag(5, b"hasMarker", not game.marker_in_center and game.next_starter == seat)
    out.number(6, b"floorSpaces", game.floor_spaces(seat))
    out.number(7, b"floorCost", _FLOOR_TOTALS[game.floor_spaces(seat)])


def _write_wall(out: Writer, game: Game, seat: i64) -> None:
    wall = game.wall_mask(seat)
    out.begin_list(b"wall")
    for row in range(i64(5)):
        message = out.begin(3, b"")
        spaces = out.begin_tiles(1, b"spaces")
        for space in range(5 * row, 5 * row + 5):
            out.tile(_color_at(game, seat, space) + 1 if wall >> space & 1 else 0)
        out.end_tiles(spaces)
        out.end(message)
    out.end_list()


def _color_at(game: Game, seat: i64, space: i64) -> i64:
    color: i64 = 0
    while not game.wall_color_mask(seat, color) >> space & 1:
        color += 1
    return color


def _write_tiles(out: Writer, field: i64, name: bytes, counts: i64) -> None:
    """`counts` has 12 bits for each color."""
    tiles = out.begin_tiles(field, name)
    for color in range(i64(5)):
        for _ in range(counts >> 12 * color & 0xFFF):
            out.tile(color + 1)
    out.end_tiles(tiles)


def _write_counts(out: Writer, field: i64, name: bytes, counts: tuple[int, ...]) -> None:
    message = out.begin(field, name)
    out.number(1, b"blue", counts[0])
    out.number(2, b"yellow", counts[1])
    out.number(3, b"red", counts[2])
    out.number(4, b"black", counts[3])
    out.number(5, b"white", counts[4])
    out.end(message)


def _move_written_by(out: Writer, index: int) -> bytes:
    write_move(out, Move.from_index(index))
    return out.finish()


# A turn lists dozens of moves, so each is written once, here.
_BINARY_MOVES: Final = [_move_written_by(BinaryWriter(), index) for index in range(MOVE_COUNT)]
_JSON_MOVES: Final = [_move_written_by(JsonWriter(), index) for index in range(MOVE_COUNT)]
