"""The public facts of a game as a message, in binary or as JSON."""

from functools import cache

from azul.rules import FLOOR_COSTS, WALL_PATTERN, Game
from azul.v1.game_pb2 import GameState, Layout, WallRow
from azul.wire.moves import tiles_to_proto
from azul.wire.views import write_legal_moves, write_state
from azul.wire.writers import BinaryWriter, JsonWriter


def state_to_proto(game: Game, into: GameState | None = None) -> GameState:
    """Builds the state, in an empty message if one is given."""
    state = GameState() if into is None else into
    state.MergeFromString(state_bytes(game))
    return state


def state_bytes(game: Game) -> bytes:
    """The state, serialized."""
    out = BinaryWriter()
    write_state(out, game)
    return out.finish()


def state_json(game: Game) -> bytes:
    """The state as canonical JSON, with its default values."""
    out = JsonWriter()
    write_state(out, game)
    return out.finish()


def legal_moves_field(game: Game, number: int) -> bytes:
    """The legal moves, serialized as a repeated field with this number, for `MergeFromString`."""
    out = BinaryWriter()
    write_legal_moves(out, number, game)
    return out.finish()


@cache
def layout_to_proto(wall: str) -> Layout:
    """What is printed on a board with this kind of wall. The message is shared."""
    rows = WALL_PATTERN if wall == "colored" else ["....."] * 5
    return Layout(
        wall=[WallRow(spaces=tiles_to_proto(row)) for row in rows], floor_costs=FLOOR_COSTS
    )
