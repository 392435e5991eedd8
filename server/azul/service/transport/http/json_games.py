"""Adds the game to the JSON of a reply that is `LackingGame`."""

from functools import lru_cache

from google.protobuf.json_format import MessageToJson

from azul.rules import ALL_MOVES, Game, Rules
from azul.wire.json_lines import move_json
from azul.wire.state import layout_to_proto, state_json

_MOVES = [move_json(move).decode() for move in ALL_MOVES]
_NOTATIONS = [f'"{move}"' for move in ALL_MOVES]
# No text can hold these, since JSON escapes a text's quotes. Only a `Match` has the second.
_NO_MOVES, _NO_NOTATIONS = '"legalMoves":[]', '"legalNotations":[]'


def with_game(text: str, game: Game) -> str:
    indexes = [move.index for move in game.legal_moves()]
    if _NO_NOTATIONS in text:
        notations = ",".join([_NOTATIONS[index] for index in indexes])
        members = f'"layout":{_layout(game.rules)},"legalNotations":[{notations}]'
        text = text.replace(_NO_NOTATIONS, members)
    moves = ",".join([_MOVES[index] for index in indexes])
    return text.replace(_NO_MOVES, f'"state":{state_json(game).decode()},"legalMoves":[{moves}]')


@lru_cache(maxsize=256)
def _layout(rules: Rules) -> str:
    layout = layout_to_proto(rules)
    return MessageToJson(layout, indent=None, always_print_fields_with_no_presence=True)
