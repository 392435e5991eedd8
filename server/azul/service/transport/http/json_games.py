"""Adds the game to the JSON of a reply that is `LackingGame`."""

from functools import lru_cache

from google.protobuf.json_format import MessageToJson

from azul.rules import Game, Rules
from azul.wire.state import layout_to_proto
from azul.wire.views import write_game
from azul.wire.writers import JsonWriter

# No text can hold these, since JSON escapes a text's quotes.
_NO_MOVES, _NO_NOTATIONS = b'"legalMoves":[]', b'"legalNotations":[]'


def with_game(text: bytes, game: Game) -> bytes:
    """The layout takes the place of one empty list, and the rest of the game that of the other."""
    out = JsonWriter()
    write_game(out, game, with_moves=True)
    members = out.finish()[1:-1]  # without the braces
    return text.replace(_NO_NOTATIONS, _layout(game.rules)).replace(_NO_MOVES, members)


@lru_cache(maxsize=256)
def _layout(rules: Rules) -> bytes:
    layout = layout_to_proto(rules)
    text = MessageToJson(layout, indent=None, always_print_fields_with_no_presence=True)
    return f'"layout":{text}'.encode()
