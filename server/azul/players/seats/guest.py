"""Any entrant as a guest at a server, where it is told of the game by the `Play` stream."""

from azul.match import SeatFailure
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.python_bot import SeatedBot
from azul.players.plugins.registry import load
from azul.players.plugins.spec import CommandSpec
from azul.players.seats.process import ProcessSeat
from azul.rules import Game, Move
from azul.v1 import match_pb2, play_pb2
from azul.wire.json_lines import line_of
from azul.wire.results import result_from_proto
from azul.wire.settings import rules_from_proto


class PythonGuest:
    """Loads the bot at once, so that a mistake shows before a seat is taken."""

    def __init__(self, entrant: Entrant) -> None:
        spec = entrant.anchored
        assert not isinstance(spec, CommandSpec)
        self._make = load(spec)
        self._make()
        self._bot: SeatedBot | None = None

    def start(self, start: play_pb2.Start) -> None:
        rules = rules_from_proto(start.rules)
        self._bot = SeatedBot(self._make, start.seat, list(start.players), rules, start.rng_seed)

    def choose(self, turn: play_pb2.Turn) -> Move:
        assert self._bot is not None
        return self._bot.choose(*_question(turn))

    def finish(self, result: match_pb2.Result) -> None:
        bot, self._bot = self._bot, None
        if bot is not None:
            bot.finish(result_from_proto(result))

    def close(self) -> None:
        self._bot = None


class ProcessGuest:
    """The process starts before a seat is taken, since a server's clock does not wait for it."""

    def __init__(self, entrant: Entrant, startup_seconds: float) -> None:
        self._seat = ProcessSeat(entrant, echo=True)
        self._seat.launch()
        self._startup_seconds = startup_seconds
        self._playing = False

    def start(self, start: play_pb2.Start) -> None:
        try:
            self._seat.greet(line_of(play_pb2.PlayResponse(start=start)), self._startup_seconds)
        except SeatFailure as failure:
            raise SeatFailure("failed_to_start", failure.detail) from None
        self._playing = True

    def choose(self, turn: play_pb2.Turn) -> Move:
        return self._seat.choose(*_question(turn))[0]

    def finish(self, result: match_pb2.Result) -> None:
        if self._playing:
            self._playing = False
            self._seat.part(line_of(play_pb2.PlayResponse(over=play_pb2.Over(result=result))))

    def close(self) -> None:
        self._playing = False
        self._seat.close()


def _question(turn: play_pb2.Turn) -> tuple[Game, int, float | None]:
    seconds = turn.seconds if turn.HasField("seconds") else None
    return Game.from_position(turn.state.position), turn.number, seconds
