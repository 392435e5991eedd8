"""The public facts of a game as a message."""

from functools import lru_cache

from azul.rules import Game, Rules
from azul.v1.game_pb2 import GameState, Layout, Multiplier, WallRow
from azul.wire.moves import tiles_to_proto
from azul.wire.settings import bonuses_to_proto
from azul.wire.views import write_legal_moves, write_state
from azul.wire.writers import BinaryWriter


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


def legal_moves_field(game: Game, number: int) -> bytes:
    """The legal moves, serialized as a repeated field with this number, for `MergeFromString`."""
    out = BinaryWriter()
    write_legal_moves(out, number, game)
    return out.finish()


@lru_cache(maxsize=256)
def layout_to_proto(rules: Rules) -> Layout:
    """What is printed on each board. The message is shared."""
    layout = rules.layout
    return Layout(
        wall=[WallRow(spaces=tiles_to_proto(row)) for row in layout.wall],
        floor_costs=layout.floor_costs,
        multipliers=[
            Multiplier(row=row, column=column, factor=factor)
            for row, factors in enumerate(layout.multipliers, 1)
            for column, factor in enumerate(factors, 1)
            if factor != 1
        ],
        bonuses=bonuses_to_proto(layout.bonuses),
        chooses_columns=layout.chooses_columns,
    )
