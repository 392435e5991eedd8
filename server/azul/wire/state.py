"""The public facts of a game as a message.

Each part of the position's text names one cached piece, so a state holds nothing but what the
position does. docs/rules.md describes that text.
"""

from functools import cache

from azul.rules import FLOOR_COSTS, WALL_PATTERN, Game, Move
from azul.v1.game_pb2 import (
    Board,
    Factory,
    GameState,
    Layout,
    PatternLine,
    Phase,
    TileCounts,
    WallRow,
)
from azul.wire.moves import move_to_proto, tiles_to_proto
from azul.wire.pieces import Pieces, field

_COLORS = ("blue", "yellow", "red", "black", "white")
_BOARD_FIELD = GameState.BOARDS_FIELD_NUMBER
_POSITION_FIELD = GameState.POSITION_FIELD_NUMBER


def state_to_proto(game: Game, into: GameState | None = None) -> GameState:
    """Builds the state, in an empty message if one is given."""
    state = GameState() if into is None else into
    state.MergeFromString(state_bytes(game))
    return state


def state_bytes(game: Game) -> bytes:
    """The state, serialized."""
    position = game.position()
    _, _, round_, phase, to_move, _, factories, center, bag, lid, *boards = position.split(" ")
    pieces = [_TURNS[round_, phase, to_move], *map(_FACTORIES.__getitem__, factories.split("/"))]
    pieces += (_CENTERS[center], _BAGS[bag], _LIDS[lid], *map(_BOARDS.__getitem__, boards))
    pieces.append(field(_POSITION_FIELD, position.encode()))
    return b"".join(pieces)


def legal_moves_field(game: Game, number: int) -> bytes:
    """The legal moves, serialized as a repeated field with this number, for `MergeFromString`."""
    return b"".join(map(_move_fields(number).__getitem__, game.legal_moves()))


@cache
def layout_to_proto(wall: str) -> Layout:
    """What is printed on a board with this kind of wall. The message is shared."""
    rows = WALL_PATTERN if wall == "colored" else ["....."] * 5
    return Layout(
        wall=[WallRow(spaces=tiles_to_proto(row)) for row in rows], floor_costs=FLOOR_COSTS
    )


@cache
def _move_fields(number: int) -> Pieces[Move]:
    return Pieces(lambda move: field(number, move_to_proto(move).SerializeToString()))


def _turn(key: tuple[str, str, str]) -> bytes:
    round_, phase, to_move = key
    number = Phase.Value(f"PHASE_{phase.upper()}")
    return GameState(round=int(round_), phase=number, to_move=int(to_move) - 1).SerializeToString()


def _factory(text: str) -> bytes:
    return GameState(factories=[Factory(tiles=tiles_to_proto(text.strip("-")))]).SerializeToString()


def _center(text: str) -> bytes:
    tiles = tiles_to_proto(text.strip("*-"))
    return GameState(center=tiles, marker_in_center="*" in text).SerializeToString()


def _counts(text: str) -> TileCounts:
    return TileCounts(**dict(zip(_COLORS, map(int, text.split(",")), strict=True)))


def _board(text: str) -> bytes:
    score, lines, wall, floor = text.split(":")
    lined = map(_LINES.__getitem__, lines.split("/"))
    return field(_BOARD_FIELD, b"".join((_SCORES[score], *lined, _WALLS[wall], _FLOORS[floor])))


def _line(text: str) -> bytes:
    tiles = tiles_to_proto(text.strip("-"))
    line = PatternLine(color=tiles[0], count=len(tiles)) if tiles else PatternLine()
    return Board(lines=[line]).SerializeToString()


def _floor(text: str) -> bytes:
    spaces = min(len(text.strip("-")), len(FLOOR_COSTS))  # a marker that finds none takes none
    return Board(
        floor=tiles_to_proto(text.strip("*-")),
        has_marker="*" in text,
        floor_spaces=spaces,
        floor_cost=sum(FLOOR_COSTS[:spaces]),
    ).SerializeToString()


_TURNS = Pieces(_turn)
_FACTORIES = Pieces(_factory)
_CENTERS = Pieces(_center)
_BAGS = Pieces[str](lambda text: GameState(bag=_counts(text)).SerializeToString())
_LIDS = Pieces[str](lambda text: GameState(lid=_counts(text)).SerializeToString())
_BOARDS = Pieces(_board)
_SCORES = Pieces[str](lambda text: Board(score=int(text)).SerializeToString())
_LINES = Pieces(_line)
_ROWS = Pieces[str](
    lambda text: Board(wall=[WallRow(spaces=tiles_to_proto(text))]).SerializeToString()
)
_WALLS = Pieces[str](lambda text: b"".join(map(_ROWS.__getitem__, text.split("/"))))
_FLOORS = Pieces(_floor)
