"""A bot's side of the `Play` stream, across any number of connections. It does no I/O."""

from collections.abc import Callable
from typing import Any

import grpc

from azul.v1 import game_pb2, play_pb2
from azul_client._errors import AzulError, invalid, typed
from azul_client._values import parse_move

# The turn went by. What comes next on the stream says what became of it.
_TOO_LATE = {"WRONG_TURN", "NOT_YOUR_TURN", "TIME_EXPIRED", "SEAT_FORFEITED", "MATCH_OVER"}
# The server sends the turn again once it can take a move.
_ASKED_AGAIN = {"STORAGE_FAILED", "MATCH_PAUSED"}
_PAUSE_SECONDS = 0.25


class Conversation:
    """Give it each message with `hear`. If that returns a turn, `choose` a move for it. Then, if
    `pause` is not None, wait that long and send `answer`."""

    def __init__(
        self, match_id: str, token: str, on_start: Callable[[play_pb2.Start], object] | None
    ) -> None:
        self.attach = play_pb2.PlayRequest(attach=play_pb2.Attach(match_id=match_id, token=token))
        self.answer = play_pb2.PlayRequest()
        self.pause: float | None = None
        self._on_start = on_start
        self._answered: tuple[int, str] | None = None

    def hear(self, message: play_pb2.PlayResponse | play_pb2.SeatResponse) -> play_pb2.Turn | None:
        self.pause = None
        match message.WhichOneof("kind"):
            case "turn":
                self.pause = 0.0
                # A turn that comes again gets the same move, so a bot is asked once for each.
                if self._answered != (message.turn.number, message.turn.state.position):
                    return message.turn
            case "start" if self._on_start is not None:
                on_start, self._on_start = self._on_start, None
                on_start(message.start)
            case "refused" if message.refused.reason == "RATE_LIMITED":
                self.pause = _PAUSE_SECONDS
            case "refused" if error := refusal_error(message.refused):
                raise error
        return None

    def choose(self, turn: play_pb2.Turn, choice: Any) -> None:
        """Takes a move, or an answer with a value and a note: the message, or an `azul.Answer`."""
        request = play_pb2.PlayRequest()
        answer = request.answer
        if isinstance(choice, play_pb2.Answer):
            answer.CopyFrom(choice)
        elif isinstance(choice, game_pb2.Move) or not hasattr(choice, "note"):
            answer.move.CopyFrom(parse_move(choice))
        else:
            move = parse_move(choice.move)
            answer.CopyFrom(play_pb2.Answer(move=move, value=choice.value, note=choice.note))
        answer.turn, self.answer = turn.number, request
        self._answered = (turn.number, turn.state.position)


def refusal_error(refused: play_pb2.Refused) -> AzulError | None:
    """The error for a refused answer, or None if the conversation goes on by itself."""
    if refused.reason in _TOO_LATE or refused.reason in _ASKED_AGAIN:
        return None
    if refused.reason == "MALFORMED_MOVE":
        return invalid(refused.message, refused.reason)
    return typed(refused.reason, refused.message, grpc.StatusCode.FAILED_PRECONDITION)
