"""A farm's side of the `PlayMany` stream, across any number of connections. It does no I/O."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any

import grpc

from azul.v1 import match_pb2, play_pb2
from azul_client._calls import SeatCalls
from azul_client._conversation import Conversation, refusal_error
from azul_client._errors import AzulError, invalid, typed
from azul_client._link import Attempts, Link

_REQUESTS_A_MESSAGE = 200  # so that a message stays under the server's limit of 1 MiB
_CODES = {code.value[0]: code for code in grpc.StatusCode}


class Farm:
    """Send `attach()` on each new stream, and give the responses to `hear`. If that returns turns,
    `choose` moves for them. Then send `answers()`. If `pause` is not None, wait that long and send
    `attach_again()`. Go on until `done`."""

    def __init__(
        self,
        link: Link,
        seats: Iterable[SeatCalls],
        on_start: Callable[[play_pb2.Start], object] | None,
        on_error: Callable[[Any, AzulError], object] | None,
    ) -> None:
        self._seats = list(seats)
        self.results: list[match_pb2.Result | None] = [None] * len(self._seats)
        self.pause: float | None = None
        self._link = link
        self._on_error = on_error
        # Seats are known by their place in `_seats`. `_talks` holds those that still play.
        self._talks = {
            at: Conversation(seat.match_id, seat.token, on_start)
            for at, seat in enumerate(self._seats)
        }
        self._tags = count()
        self._attached: dict[int, int] = {}  # by tag
        self._attempts: dict[int, Attempts] = {}
        self._detached: list[int] = []
        self._asked: dict[int, play_pb2.Turn] = {}  # by tag, as is `_due`
        self._due: dict[int, None] = {}

    @property
    def done(self) -> bool:
        return not self._talks

    def attach(self) -> Iterator[play_pb2.PlayManyRequest]:
        self._attached.clear()
        self._detached = list(self._talks)
        return self.attach_again()

    def attach_again(self) -> Iterator[play_pb2.PlayManyRequest]:
        tags = {next(self._tags): at for at in self._detached}
        self._attached |= tags
        self._detached, self.pause = [], None
        attaches = ((tag, self._talks[at].attach.attach) for tag, at in tags.items())
        return _messages([play_pb2.SeatRequest(tag=tag, attach=each) for tag, each in attaches])

    def hear(self, messages: Iterable[play_pb2.PlayManyResponse]) -> list[play_pb2.Turn]:
        self._asked, self._due = {}, {}
        for message in messages:
            for response in message.responses:
                if response.tag in self._attached:
                    self._hear(response)
        return list(self._asked.values())

    def choose(self, moves: Any) -> None:
        chosen = list(moves) if isinstance(moves, Iterable) and not isinstance(moves, str) else None
        if chosen is None or len(chosen) != len(self._asked):
            raise invalid(f"`choose` must return a list of {len(self._asked)} moves, one a turn")
        for (tag, turn), move in zip(list(self._asked.items()), chosen, strict=True):
            try:
                self._talks[self._attached[tag]].choose(turn, move)
            except AzulError as error:
                self._give_up(tag, error)

    def answers(self) -> Iterator[play_pb2.PlayManyRequest]:
        answers = ((tag, self._talks[self._attached[tag]].answer.answer) for tag in self._due)
        return _messages([play_pb2.SeatRequest(tag=tag, answer=each) for tag, each in answers])

    def _hear(self, response: play_pb2.SeatResponse) -> None:
        tag, kind = response.tag, response.WhichOneof("kind")
        at = self._attached[tag]
        if kind == "over":
            self.results[at] = response.over.result
            del self._talks[self._forget(tag)]
        elif kind == "failed":
            self._failed(tag, response.failed)
        elif kind == "refused" and (error := refusal_error(response.refused)):
            self._give_up(tag, error)
        elif kind in ("start", "turn"):
            self._attempts.pop(at, None)
            if (turn := self._talks[at].hear(response)) is not None:
                self._asked[tag] = turn
            if kind == "turn":
                self._due[tag] = None

    def _failed(self, tag: int, failed: play_pb2.Failed) -> None:
        at = self._attached[tag]
        error = typed(failed.reason, failed.message, _CODES[failed.code])
        try:
            pause = self._attempts.setdefault(at, Attempts(self._link)).refused(error)
        except AzulError:
            self._give_up(tag, error)
        else:
            self.pause = max(pause, self.pause or 0.0)
            self._detached.append(self._forget(tag))

    def _give_up(self, tag: int, error: AzulError) -> None:
        at = self._forget(tag)
        del self._talks[at]
        if self._on_error is None:
            error.add_note(f"This concerns a seat of the match {self._seats[at].match_id}.")
            raise error
        self._on_error(self._seats[at], error)

    def _forget(self, tag: int) -> int:
        self._asked.pop(tag, None)
        self._due.pop(tag, None)
        return self._attached.pop(tag)


def _messages(requests: list[play_pb2.SeatRequest]) -> Iterator[play_pb2.PlayManyRequest]:
    for at in range(0, len(requests), _REQUESTS_A_MESSAGE):
        yield play_pb2.PlayManyRequest(requests=requests[at : at + _REQUESTS_A_MESSAGE])
