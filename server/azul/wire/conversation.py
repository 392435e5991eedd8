"""What the referee says to a bot, whether over the `Play` stream or on a process's stdin."""

from azul.match import Match
from azul.rules import Rules, bot_seed
from azul.v1 import play_pb2
from azul.wire.results import result_to_proto
from azul.wire.settings import rules_to_proto
from azul.wire.state import layout_to_proto


def start_message(match: Match, seat: int, match_id: str = "") -> play_pb2.PlayResponse:
    seed = bot_seed(match.settings.secret, seat)
    return start_of(seat, match.names, match.game.rules, seed, match_id)


def start_of(
    seat: int, players: list[str], rules: Rules, rng_seed: int, match_id: str = ""
) -> play_pb2.PlayResponse:
    start = play_pb2.Start(
        match_id=match_id,
        seat=seat,
        players=players,
        rules=rules_to_proto(rules),
        rng_seed=rng_seed,
        layout=layout_to_proto(rules),
    )
    return play_pb2.PlayResponse(start=start)


def over_message(match: Match) -> play_pb2.PlayResponse:
    return play_pb2.PlayResponse(over=play_pb2.Over(result=result_to_proto(match)))
