"""The `Play` conversation, for any server that can offer a seat through `Host`.

A stream runs two tasks, however many seats it plays. One reads the bot's requests, and passes them
on. The other is the only writer. It says what is true of a seat at the moment of writing, so a slow
bot builds up no backlog of turns.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, Protocol

import grpc

from azul.service.errors import ApiError, as_api_error, invalid
from azul.v1.play_pb2 import Answer, Attach, PlayRequest, PlayResponse, Refused

Read = Callable[[], Awaitable[Any]]  # the next request, or None once the bot has closed its side
Write = Callable[[bytes], Awaitable[None]]

ATTACH_SECONDS = 30
# An answer that fails for one of these, or as UNAVAILABLE, ends its conversation.
_FATAL = ("MATCH_NOT_FOUND", "WRONG_TOKEN", "INTERNAL_ERROR")


class AttachedSeat(Protocol):
    """A seat as one stream sees it."""

    def start(self) -> PlayResponse | None:
        """The `start` message, once the match has started."""

    def over(self) -> PlayResponse | None:
        """The `over` message, once the match is over. Raises `ApiError` if the seat is lost."""

    def new_turn(self) -> bytes | None:
        """The serialized `turn` message, once for each time that a turn is handed to the seat."""

    def answer(self, answer: Answer) -> "asyncio.Future[Any] | None":
        """Plays a move, at once or when the future is done. Either may raise the refusal."""

    def leave(self) -> None:
        """The stream is done with the seat."""


class Host(Protocol):
    """A server, as one caller's stream sees it."""

    async def attach(self, attach: Attach, on_news: Callable[[], None]) -> AttachedSeat:
        """Finds the seat, and from then on calls `on_news` when it may have something to hear."""

    def admit(self) -> None:
        """Counts a request that played no move. Raises `ApiError` if there were too many."""


async def play(host: Host, read: Read, write: Write) -> None:
    """Serves a `Play` stream. Raises `ApiError` to end it with that status."""
    try:
        async with asyncio.timeout(ATTACH_SECONDS):
            first = await read()
    except TimeoutError:
        raise invalid(f"no `attach` came within {ATTACH_SECONDS} seconds") from None
    stream = Switchboard(host, most_unsettled=1)

    async def hear() -> None:
        conversation = stream.open(0, first or PlayRequest())
        while (request := await read()) is not None:
            if stream.is_full:
                await stream.room()
            conversation.hear(request)

    with stream.hearing(hear()):
        while True:
            for conversation in await stream.with_news(1):
                for message in conversation.say():
                    await write(message)
                if conversation.ended:
                    if conversation.error is not None:
                        raise conversation.error
                    return


class SeatConversation:
    """One seat of a stream. The reader gives it requests to `hear`, and the writer has it `say`.

    A request that fails is only noted. What follows from that is decided in `say`, so everything
    that the bot is told, and the conversation's end, comes from that one place.
    """

    def __init__(self, stream: "Switchboard", tag: int, first: Any) -> None:
        self.tag = tag
        self.ended = False  # `say` has returned the last that the seat will hear
        self.error: ApiError | None = None  # why, unless the match is over
        self._stream = stream
        self._seat: AttachedSeat | None = None
        self._greeted = False
        self._failures: list[tuple[int, ApiError]] = []  # each with the turn that it answered
        stream.begin_request()
        self.attaching: asyncio.Task[None] | None = asyncio.create_task(self._attach(first))

    def hear(self, request: Any) -> None:
        """Takes a request that follows `attach`. Call it only once `attaching` is done."""
        if self._seat is None:
            return
        self._stream.begin_request()
        turn = request.answer.turn
        try:
            outcome = self._act_on(request, self._seat)
        except Exception as error:
            self._settle(turn, error)
            return
        if outcome is None:
            self._settle(turn, None)
        else:
            outcome.add_done_callback(partial(self._stored, turn))

    def say(self) -> list[bytes]:
        """The serialized `PlayResponse` messages that are due now."""
        messages: list[bytes] = []
        try:
            if self._failures:
                self._say_refusals(messages)
            if self._seat is not None:
                self._say_news(self._seat, messages)
        except Exception as error:
            self.error, self.ended = as_api_error(error), True
        if self.ended:
            self.leave()
            self._stream.close(self)
        return messages

    def leave(self) -> None:
        seat, self._seat = self._seat, None
        if seat is not None:
            seat.leave()

    async def _attach(self, first: Any) -> None:
        try:
            if not first.HasField("attach"):
                raise invalid("the first message must be `attach`")
            self._seat = await self._stream.host.attach(first.attach, self._stir)
        except Exception as error:
            self._settle(0, error)
        else:
            self._settle(0, None)
        self.attaching = None
        self._stir()

    def _act_on(self, request: Any, seat: AttachedSeat) -> "asyncio.Future[Any] | None":
        kind = request.WhichOneof("kind")
        if kind == "answer":
            return seat.answer(request.answer)
        if kind != "ready":
            raise invalid("the seat is attached already, and this is no `answer`")
        self._stream.host.admit()
        return None

    def _stored(self, turn: int, outcome: "asyncio.Future[Any]") -> None:
        self._settle(turn, outcome.exception())

    def _settle(self, turn: int, error: BaseException | None) -> None:
        """A request that failed stays unsettled until `say` has told of it."""
        if isinstance(error, Exception) and not self.ended:
            self._failures.append((turn, as_api_error(error)))
            self._stir()
        else:
            self._stream.settle_requests(1)

    def _stir(self) -> None:
        self._stream.stir(self)

    def _say_refusals(self, messages: list[bytes]) -> None:
        """Raises the first failure that ends the conversation."""
        failures, self._failures = self._failures, []
        self._stream.settle_requests(len(failures))
        for turn, error in failures:
            is_fatal = error.reason in _FATAL or error.code == grpc.StatusCode.UNAVAILABLE
            if is_fatal or self._seat is None:
                raise error
            self._stream.host.admit()
            refused = Refused(turn=turn, reason=error.reason, message=error.message)
            messages.append(PlayResponse(refused=refused).SerializeToString())

    def _say_news(self, seat: AttachedSeat, messages: list[bytes]) -> None:
        over = seat.over()
        if not self._greeted and (start := seat.start()):
            self._greeted = True
            messages.append(start.SerializeToString())
        if over is not None:
            self.ended = True
            messages.append(over.SerializeToString())
        elif (turn := seat.new_turn()) is not None:
            messages.append(turn)


class _Bell:
    """Wakes the one task that may be waiting. It is cheaper than an `asyncio.Event`."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None

    def wait(self) -> "asyncio.Future[None]":
        self._waiter = self._loop.create_future()
        return self._waiter

    def ring(self) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter is not None and not waiter.cancelled():
            waiter.set_result(None)


class Switchboard:
    """Joins a stream's reader and writer to its conversations, which it knows by their tags.

    A request is unsettled until it has taken effect, or the writer has taken its refusal. The
    reader waits while too many are, so a bot that does not read its stream is not heard either.
    """

    def __init__(self, host: Host, most_unsettled: int) -> None:
        self.host = host
        self.conversations: dict[int, SeatConversation] = {}
        self.is_full = False
        self._unsettled, self._most_unsettled = 0, most_unsettled
        self._stirred: dict[SeatConversation, None] = {}
        self._news, self._room = _Bell(), _Bell()
        self._all_heard = False
        self._failure: ApiError | None = None

    def open(self, tag: int, first: Any) -> SeatConversation:
        conversation = self.conversations[tag] = SeatConversation(self, tag, first)
        return conversation

    def close(self, conversation: SeatConversation) -> None:
        del self.conversations[conversation.tag]

    def stir(self, conversation: SeatConversation) -> None:
        self._stirred[conversation] = None
        self._news.ring()

    async def with_news(self, most: int) -> list[SeatConversation]:
        """Waits for conversations that may have something to say, the earliest first.

        Returns none once the bot has closed its side and every conversation has ended.
        """
        while not self._stirred and self._failure is None:
            if self._all_heard and not self.conversations:
                break
            await self._news.wait()
        if self._failure is not None:
            raise self._failure
        if len(self._stirred) <= most:
            chosen, self._stirred = list(self._stirred), {}
            return chosen
        chosen = list(islice(self._stirred, most))
        for conversation in chosen:
            del self._stirred[conversation]
        return chosen

    def begin_request(self) -> None:
        self._unsettled += 1
        self.is_full = self._unsettled >= self._most_unsettled

    def settle_requests(self, count: int) -> None:
        self._unsettled -= count
        if self.is_full and self._unsettled < self._most_unsettled:
            self.is_full = False
            self._room.ring()

    def room(self) -> "asyncio.Future[None]":
        """Waits until the stream is no longer full."""
        return self._room.wait()

    @contextmanager
    def hearing(self, reader: Coroutine[Any, Any, None]) -> Iterator[None]:
        """Runs the reader. An error in it ends the stream, and the stream's end frees each seat."""
        task = asyncio.create_task(reader)
        task.add_done_callback(self._reader_ended)
        try:
            yield
        finally:
            task.cancel()
            for conversation in self.conversations.values():
                if conversation.attaching is not None:
                    conversation.attaching.cancel()
                conversation.leave()

    def _reader_ended(self, task: "asyncio.Task[None]") -> None:
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self._failure = as_api_error(error)
        self._all_heard = True
        self._news.ring()
