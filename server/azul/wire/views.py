"""A game's public views as fields of `GameState`, `Turn` and `Match`, for either `Writer`.

Colors count from 1 on the wire and from 0 in a game, and so do factories, lines and columns.
"""

from typing import Final

from mypy_extensions import i64

from azul.rules import ALL_MOVES, Game, Move
from azul.v1 import game_pb2, match_pb2, play_pb2
from azul.wire.json_lines import move_json
from azul.wire.moves import move_to_proto
from azul.wire.writers import BinaryWriter, Field, JsonWriter, Writer, fields_of

_RESPONSE: Final = fields_of(play_pb2.PlayResponse)
_RESPONSES: Final = fields_of(play_pb2.PlayManyResponse)["responses"]
_TAG: Final = fields_of(play_pb2.SeatResponse)["tag"]
_TURN: Final = fields_of(play_pb2.Turn)
_MATCH: Final = fields_of(match_pb2.Match)
_STATE: Final = fields_of(game_pb2.GameState)
_FACTORY: Final = fields_of(game_pb2.Factory)
_BOARD: Final = fields_of(game_pb2.Board)
_LINE: Final = fields_of(game_pb2.PatternLine)
_SPACES: Final = fields_of(game_pb2.WallRow)["spaces"]
_SHIELD: Final = fields_of(game_pb2.Shield)
_COUNTS: Final = list(fields_of(game_pb2.TileCounts).values())  # in the order of the colors

_CENTER: Final = 9
# A turn lists dozens of moves, so each is written once, here.
BINARY_MOVES: Final = [move_to_proto(move).SerializeToString() for move in ALL_MOVES]
_JSON_MOVES: Final = [move_json(move) for move in ALL_MOVES]
_NOTATIONS: Final = [str(move) for move in ALL_MOVES]
_BINARY_NOTATIONS: Final = [text.encode() for text in _NOTATIONS]
_JSON_NOTATIONS: Final = [f'"{text}"'.encode() for text in _NOTATIONS]


def turn_bytes(game: Game, number: i64, seconds: float | None, match_id: str = "") -> bytes:
    """The `PlayResponse` that asks for a move. A process is told of no match's id."""
    out = BinaryWriter()
    _write_turn(out, game, number, seconds, match_id)
    return out.finish()


def turn_json(game: Game, number: i64, seconds: float | None, match_id: str = "") -> bytes:
    out = JsonWriter()
    _write_turn(out, game, number, seconds, match_id)
    return out.finish()


def write_game(out: Writer, game: Game, with_moves: bool) -> None:
    """The fields of a `Match` that change with its game."""
    state = out.begin(_MATCH["state"])
    write_state(out, game)
    out.end(state)
    if with_moves:
        moves = game.legal_moves()
        _write_moves(out, _MATCH["legal_moves"], moves, BINARY_MOVES, _JSON_MOVES)
        _write_moves(out, _MATCH["legal_notations"], moves, _BINARY_NOTATIONS, _JSON_NOTATIONS)


def _write_moves(
    out: Writer, field: Field, moves: list[Move], binary: list[bytes], json: list[bytes]
) -> None:
    out.begin_list(field)
    for move in moves:
        out.item(field, binary[move.index], json[move.index])
    out.end_list()


def _write_turn(out: Writer, game: Game, number: i64, seconds: float | None, match_id: str) -> None:
    turn = out.begin(_RESPONSE["turn"])
    out.number(_TURN["number"], number)
    out.number(_TURN["seat"], game.to_move)
    state = out.begin(_TURN["state"])
    write_state(out, game)
    out.end(state)
    _write_moves(out, _TURN["legal_moves"], game.legal_moves(), BINARY_MOVES, _JSON_MOVES)
    if seconds is not None:
        out.double(_TURN["seconds"], seconds)
    if match_id:
        out.text(_TURN["match_id"], match_id)
    out.end(turn)


def write_legal_moves(out: BinaryWriter, number: i64, game: Game) -> None:
    """Writes them as the repeated field with this number."""
    for move in game.legal_moves():
        out.serialized(number, BINARY_MOVES[move.index])


def write_seat_response(out: BinaryWriter, response: bytes, tag: i64) -> None:
    """Adds to a `PlayManyResponse`. Its items are a serialized `PlayResponse` plus a tag."""
    tagged = BinaryWriter()
    tagged.number(_TAG, tag)
    out.serialized(_RESPONSES.number, response + tagged.finish())


def write_state(out: Writer, game: Game) -> None:
    out.number(_STATE["round"], game.round)
    out.enum(_STATE["phase"], game.phase_index() + 1)
    out.number(_STATE["to_move"], game.to_move)
    factories, tiles = _STATE["factories"], _FACTORY["tiles"]
    out.begin_list(factories)
    for source in range(i64(2 * game.players + 1)):
        factory = out.begin_item(factories)
        _write_source(out, tiles, game, source)
        special = game.special(source)
        if special is not None:
            write_special(out, special)
        out.end(factory)
    out.end_list()
    _write_source(out, _STATE["center"], game, _CENTER)
    out.flag(_STATE["marker_in_center"], game.marker_in_center)
    boards = _STATE["boards"]
    out.begin_list(boards)
    for seat in range(i64(game.players)):
        board = out.begin_item(boards)
        _write_board(out, game, seat)
        out.end(board)
    out.end_list()
    _write_counts(out, _STATE["bag"], game.bag)
    _write_counts(out, _STATE["lid"], game.lid)
    out.text(_STATE["position"], game.position())


def write_special(out: Writer, special: str) -> None:
    """The fields of a `Factory` that say what it does, from a name such as `pull_Y`."""
    kind, _, pulled = special.partition("_")
    out.enum(_FACTORY["special"], game_pb2.Special.Value(f"SPECIAL_{kind.upper()}"))
    if pulled:
        out.enum(_FACTORY["pull_color"], color_number(pulled))


def color_number(letter: str) -> i64:
    """A letter as a value of `Color`, which is 0 for anything but a tile."""
    return "BYRKW".find(letter) + 1 if letter else 0


def _write_source(out: Writer, field: Field, game: Game, source: i64) -> None:
    tiles = out.begin_tiles(field)
    for color in range(i64(5)):
        for _ in range(game.source_count(source, color)):
            out.tile(field, color + 1)
    out.end_tiles(tiles)


def _write_board(out: Writer, game: Game, seat: i64) -> None:
    out.number(_BOARD["score"], game.score(seat))
    _write_lines(out, game, seat)
    _write_wall(out, game, seat)
    floor = _BOARD["floor"]
    tiles = out.begin_tiles(floor)
    for color in range(i64(5)):
        for _ in range(game.floor_count(seat, color)):
            out.tile(floor, color + 1)
    out.end_tiles(tiles)
    out.flag(_BOARD["has_marker"], not game.marker_in_center and game.next_starter == seat)
    out.number(_BOARD["floor_spaces"], game.floor_spaces(seat))
    out.number(_BOARD["floor_cost"], game.floor_cost(seat))
    caught = game.shield(seat)
    if caught is not None:
        shield = out.begin(_BOARD["shield"])
        out.enum(_SHIELD["tile"], color_number(caught))
        out.flag(_SHIELD["marker"], caught == "*")
        out.end(shield)


def _write_lines(out: Writer, game: Game, seat: i64) -> None:
    lines, color, count = _BOARD["lines"], _LINE["color"], _LINE["count"]
    out.begin_list(lines)
    for line in range(i64(5)):
        message = out.begin_item(lines)
        out.enum(color, game.line_color(seat, line) + 1)
        out.number(count, game.line_count(seat, line))
        out.end(message)
    out.end_list()


def _write_wall(out: Writer, game: Game, seat: i64) -> None:
    wall = _BOARD["wall"]
    out.begin_list(wall)
    for row in range(i64(5)):
        message = out.begin_item(wall)
        spaces = out.begin_tiles(_SPACES)
        for column in range(i64(5)):
            out.tile(_SPACES, game.wall_color(seat, row, column) + 1)
        out.end_tiles(spaces)
        out.end(message)
    out.end_list()


def _write_counts(out: Writer, field: Field, counts: tuple[int, ...]) -> None:
    message = out.begin(field)
    for color in range(5):
        out.number(_COUNTS[color], counts[color])
    out.end(message)
