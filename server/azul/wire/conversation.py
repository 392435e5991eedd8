"""What the referee says to a bot, whether over the `Play` stream or on a process's stdin."""

from azul.match import Match
from azul.rules import Game, bot_seed
from azul.v1 import play_pb2
from azul.wire.pieces import Pieces, field
from azul.wire.results import result_to_proto
from azul.wire.settings import rules_to_proto
from azul.wire.state import layout_to_proto, legal_moves_field, state_bytes

_TURN_FIELD = play_pb2.PlayResponse.TURN_FIELD_NUMBER
_STATE_FIELD = play_pb2.Turn.STATE_FIELD_NUMBER
_MOVES_FIELD = play_pb2.Turn.LEGAL_MOVES_FIELD_NUMBER
_NUMBERS = Pieces[tuple[int, int]](
    lambda key: play_pb2.Turn(number=key[0], seat=key[1]).SerializeToString()
)


def start_message(match: Match, seat: int, match_id: str = "") -> play_pb2.PlayResponse:
    rules = match.game.rules
    start = play_pb2.Start(
        match_id=match_id,
        seat=seat,
        players=match.names,
        rules=rules_to_proto(rules),
        rng_seed=bot_seed(match.settings.secret, seat),
        layout=layout_to_proto(rules.wall),
    )
    return play_pb2.PlayResponse(start=start)


def turn_message(game: Game, number: int, seconds: float | None) -> play_pb2.PlayResponse:
    return play_pb2.PlayResponse.FromString(turn_bytes(game, number, seconds))


def turn_bytes(game: Game, number: int, seconds: float | None) -> bytes:
    """`turn_message`, serialized."""
    pieces = [
        _NUMBERS[number, game.to_move],
        field(_STATE_FIELD, state_bytes(game)),
        legal_moves_field(game, _MOVES_FIELD),
    ]
    if seconds is not None:
        pieces.append(play_pb2.Turn(seconds=seconds).SerializeToString())
    return field(_TURN_FIELD, b"".join(pieces))


def over_message(match: Match) -> play_pb2.PlayResponse:
    return play_pb2.PlayResponse(over=play_pb2.Over(result=result_to_proto(match)))
