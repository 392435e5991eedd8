"""Any bot as a guest at a server, where it is told of the game by the `Play` stream."""

from azul.match import Answer
from azul.players.seats.seat import Seat, Seating
from azul.rules import Game, Move
from azul.v1 import match_pb2, play_pb2
from azul.wire.results import result_from_proto
from azul.wire.settings import rules_from_proto


class Guest:
    def __init__(self, seat: Seat, startup_seconds: float = 60.0) -> None:
        self._seat = seat
        self._startup_seconds = startup_seconds

    def start(self, start: play_pb2.Start) -> None:
        rules = rules_from_proto(start.rules)
        seating = Seating(start.seat, list(start.players), rules, start.rng_seed)
        self._seat.start(seating, self._startup_seconds)

    def choose(self, turn: play_pb2.Turn) -> Move | Answer:
        seconds = turn.seconds if turn.HasField("seconds") else None
        return self._seat.choose(Game.from_position(turn.state.position), turn.number, seconds)[0]

    def finish(self, result: match_pb2.Result) -> None:
        self._seat.finish(result_from_proto(result))

    def close(self) -> None:
        self._seat.close()
