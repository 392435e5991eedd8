"""A game's state and legal moves as JSON, written from its position.

They are some 150 small messages in every turn, which protobuf-py takes several times as long to
read and write. The rows for WebSockets and JSON in bench/server.py show the gain.
"""

from collections.abc import Callable
from typing import Any

from azul.rules import ALL_MOVES, Game
from azul.wire.json_lines import move_json
from azul.wire.state import state_json

# The replies that are sent at every move, and their field that holds a state with its legal moves.
HOLDERS = {"PlayResponse": "turn", "SubmitMoveResponse": "match", "GetMatchResponse": "match"}

_MOVES = [move_json(move).decode() for move in ALL_MOVES]
_NO_MOVES = '"legalMoves":[]'  # no text can hold this, since JSON escapes a text's quotes


def text_with_game(reply: Any, holder: Any, text_of: Callable[[bytes], str]) -> str:
    """`text_of` the reply, which is spent. `holder` is its part that has the legal moves."""
    game = Game.from_position(holder.state.position)
    holder.ClearField("state")
    holder.ClearField("legal_moves")
    moves = ",".join([_MOVES[move.index] for move in game.legal_moves()])
    members = f'"state":{state_json(game).decode()},"legalMoves":[{moves}]'
    return text_of(reply.SerializeToString()).replace(_NO_MOVES, members, 1)
