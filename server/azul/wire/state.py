"""The public facts of a game as a message.

A server builds one for every turn, and making some 150 submessages from Python would cost more
than the rest of the turn. Serialized messages merge by concatenation, so this joins cached pieces.
"""

from functools import cache, lru_cache

from azul.rules import FLOOR_COSTS, WALL_PATTERN, Board, Game, Move, Phase
from azul.v1 import game_pb2
from azul.wire.moves import move_to_proto, tiles_to_proto

_PHASES = {phase: game_pb2.Phase.Value(f"PHASE_{phase.name}") for phase in Phase}
_COLORS = ("blue", "yellow", "red", "black", "white")


def state_to_proto(game: Game, into: game_pb2.GameState | None = None) -> game_pb2.GameState:
    """Builds the state, in an empty message if one is given."""
    state = game_pb2.GameState() if into is None else into
    pieces = [_table(game.round, game.phase, game.to_move, game.marker_in_center)]
    pieces += map(_factory, game.factories)
    pieces += (_center(game.center), _supply(game.bag, game.lid))
    pieces += map(_board, game.boards)
    state.MergeFromString(b"".join(pieces))
    state.position = game.position()
    return state


def legal_moves_field(game: Game, number: int) -> bytes:
    """The legal moves, serialized as a repeated field with this number, for `MergeFromString`."""
    return b"".join(map(_move_fields(number).__getitem__, game.legal_moves()))


@cache
def layout_to_proto(wall: str) -> game_pb2.Layout:
    """What is printed on a board with this kind of wall. The message is shared."""
    rows = WALL_PATTERN if wall == "colored" else ["....."] * 5
    return game_pb2.Layout(
        wall=[game_pb2.WallRow(spaces=tiles_to_proto(row)) for row in rows],
        floor_costs=FLOOR_COSTS,
    )


def _field(number: int, body: bytes) -> bytes:
    """A length-delimited field. Both numbers fit one byte: no move or board has 128."""
    assert number < 16 and len(body) < 128
    return bytes((number << 3 | 2, len(body))) + body


class _MoveFields(dict[Move, bytes]):
    def __init__(self, number: int) -> None:
        self._number = number

    def __missing__(self, move: Move) -> bytes:
        self[move] = _field(self._number, move_to_proto(move).SerializeToString())
        return self[move]


_move_fields = cache(_MoveFields)


def _board(board: Board) -> bytes:
    body = b"".join(
        (
            _score(board.score),
            *map(_line, board.lines),
            *map(_wall_row, board.wall),
            _floor(board.floor, board.has_marker, board.floor_spaces, board.floor_cost),
        )
    )
    return _field(game_pb2.GameState.BOARDS_FIELD_NUMBER, body)


@lru_cache(maxsize=4096)
def _table(round_: int, phase: Phase, to_move: int, marker_in_center: bool) -> bytes:
    return game_pb2.GameState(
        round=round_, phase=_PHASES[phase], to_move=to_move, marker_in_center=marker_in_center
    ).SerializeToString()


@cache
def _factory(tiles: str) -> bytes:
    factory = game_pb2.Factory(tiles=tiles_to_proto(tiles))
    return game_pb2.GameState(factories=[factory]).SerializeToString()


@lru_cache(maxsize=4096)
def _center(tiles: str) -> bytes:
    return game_pb2.GameState(center=tiles_to_proto(tiles)).SerializeToString()


@lru_cache(maxsize=4096)
def _supply(bag: tuple[int, ...], lid: tuple[int, ...]) -> bytes:
    in_bag, in_lid = (dict(zip(_COLORS, counts, strict=True)) for counts in (bag, lid))
    return game_pb2.GameState(
        bag=game_pb2.TileCounts(**in_bag), lid=game_pb2.TileCounts(**in_lid)
    ).SerializeToString()


@lru_cache(maxsize=512)
def _score(score: int) -> bytes:
    return game_pb2.Board(score=score).SerializeToString()


@cache
def _line(tiles: str) -> bytes:
    line = game_pb2.PatternLine(color=tiles_to_proto(tiles or ".")[0], count=len(tiles))
    return game_pb2.Board(lines=[line]).SerializeToString()


@cache
def _wall_row(spaces: str) -> bytes:
    row = game_pb2.WallRow(spaces=tiles_to_proto(spaces))
    return game_pb2.Board(wall=[row]).SerializeToString()


@cache
def _floor(tiles: str, has_marker: bool, spaces: int, cost: int) -> bytes:
    return game_pb2.Board(
        floor=tiles_to_proto(tiles), has_marker=has_marker, floor_spaces=spaces, floor_cost=cost
    ).SerializeToString()
