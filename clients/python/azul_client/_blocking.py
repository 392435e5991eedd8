"""The client that blocks."""

import threading
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from azul.v1 import feed_pb2, match_pb2, match_service_pb2, play_pb2
from azul_client._calls import PROBE, Calls, SeatCalls
from azul_client._conversation import Conversation
from azul_client._either import Blocking
from azul_client._errors import AzulError, NotFoundError, closed, cut_short
from azul_client._farm import Farm
from azul_client._gathering import Gathered
from azul_client._link import ATTEMPT_SECONDS, Attempts, Call, method_for
from azul_client._two_way import Direct, Threaded, end


class Seat(SeatCalls, Blocking):
    """A place at a match: `match_id`, `index`, and the `token` that plays it."""

    _client: "Client"

    def play(
        self,
        choose: Callable[[play_pb2.Turn], object],
        *,
        on_start: Callable[[play_pb2.Start], object] | None = None,
    ) -> match_pb2.Result:
        """Plays the match to its end, asking `choose` once for each turn's move.

        An illegal move, or an error in `choose`, is raised here and leaves the turn open.
        """
        client = self._client
        talk = Conversation(self.match_id, self.token, on_start)
        stream: Direct | Threaded

        def attach() -> Direct | Threaded:
            nonlocal stream
            link, play = client._link, client._method(play_pb2.PlayRequest)
            if link.interceptors:
                stream = Threaded(play, link.metadata)
            else:
                stream = Direct(client._channel, play_pb2.PlayRequest, link.metadata)
            stream.send(talk.attach)
            return stream

        with closing(client._follow(attach)) as messages:
            for message in messages:
                if message.HasField("over"):
                    result: match_pb2.Result = message.over.result
                    return result
                if (turn := talk.hear(message)) is not None:
                    talk.choose(turn, choose(turn))
                if talk.pause is not None:
                    client._sleep(talk.pause)
                    stream.send(talk.answer)
        raise cut_short()


class Client(Calls[Seat], Blocking):
    """Talks to an Azul server, and retries safely. Threads can share one."""

    def _setup(self) -> None:
        self._channel = self._link.open_channel()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends every call and stream that is still open."""
        self._closed.set()
        self._channel.close()

    def seat(self, match_id: str, token: str, index: int | None = None) -> Seat:
        return Seat(self, match_id, token, index)

    def play_many(
        self,
        seats: Iterable[Seat],
        choose: Callable[[list[play_pb2.Turn]], object],
        *,
        on_start: Callable[[play_pb2.Start], object] | None = None,
        on_error: Callable[[Seat, AzulError], object] | None = None,
    ) -> list[match_pb2.Result | None]:
        """Plays every seat to its match's end on one stream, and returns a result for each.

        `choose` gets all the turns that are waiting, and returns a move for each. One seat's error,
        such as an illegal move, is raised here and leaves every turn open. With `on_error`, that
        seat is left with None for its result, and the others play on.
        """
        farm = Farm(self._link, seats, on_start, on_error)
        stream: Threaded

        def send(messages: Iterable[play_pb2.PlayManyRequest]) -> None:
            for message in messages:
                stream.send(message)

        def attach() -> Gathered:
            nonlocal stream
            stream = Threaded(self._method(play_pb2.PlayManyRequest), self._link.metadata)
            send(farm.attach())
            return Gathered(stream)

        with closing(self._follow(attach)) as arrivals:
            while not farm.done:
                if (messages := next(arrivals, None)) is None:
                    raise cut_short()
                if turns := farm.hear(messages):
                    farm.choose(choose(turns))
                send(farm.answers())
                if farm.pause is not None:
                    self._sleep(farm.pause)
                    send(farm.attach_again())
        return farm.results

    def play_tournament(
        self,
        token: str,
        choose: Callable[[play_pb2.Turn], object],
        *,
        on_start: Callable[[play_pb2.Start], object] | None = None,
    ) -> None:
        """Plays an entrant's matches as `Seat.play` does, until the tournament is over."""
        while not (reply := self.next_match(token)).over:
            if reply.match_id:
                with suppress(NotFoundError):  # a match is gone if the tournament was interrupted
                    self.seat(reply.match_id, token).play(choose, on_start=on_start)

    def watch(
        self,
        match_id: str,
        *,
        after: int = 0,
        token: str = "",
        until_rematch: bool = False,
        with_text: bool = False,
    ) -> Generator[match_service_pb2.WatchMatchResponse, None, None]:
        """Each `.event` after number `after` with the `.state` after it, until the match's last."""
        request = match_service_pb2.WatchMatchRequest(
            match_id=match_id,
            token=token,
            after=after,
            with_state=True,
            until_rematch=until_rematch,
            with_text=with_text,
        )
        watch = self._method(type(request))
        with closing(self._follow(lambda: watch(request, metadata=self._link.metadata))) as frames:
            for frame in frames:
                request.after = frame.event.number
                yield frame

    def watch_feed(
        self,
        *,
        after: str = "",
        from_now: bool = False,
        labels: Mapping[str, str] | None = None,
        kinds: Sequence[str] = (),
    ) -> Generator[feed_pb2.FeedEntry, None, None]:
        """Every event after a cursor that passes the filters, for ever. It resumes by itself."""
        request = feed_pb2.WatchFeedRequest(
            after=after, from_now=from_now, labels=labels, kinds=kinds
        )
        watch = self._method(type(request))
        with closing(self._follow(lambda: watch(request, metadata=self._link.metadata))) as replies:
            for reply in replies:
                request.after = reply.entry.cursor or reply.cursor
                if reply.HasField("entry"):
                    yield reply.entry

    def _perform(self, call: Call) -> Any:
        link, attempts = self._link, Attempts(self._link, call)
        while True:
            method = self._method(type(call.request))
            try:
                reply = method(
                    call.request, timeout=ATTEMPT_SECONDS + call.waits, metadata=link.metadata
                )
            except grpc.RpcError as error:
                if attempts.took_effect(error):
                    return None
                pause = attempts.failed(error)
            else:
                link.reached = True
                return call.result(reply)
            self._sleep(pause)

    def _follow(self, open_stream: Callable[[], Any]) -> Generator[Any, None, None]:
        """A stream's messages. If it breaks, waits for the server and opens it again."""
        attempts = Attempts(self._link)
        if not self._link.reached:
            self._perform(PROBE)
        while True:
            stream = open_stream()
            try:
                for message in stream:
                    attempts.got_through()
                    yield message
                return
            except grpc.RpcError as error:
                pause = attempts.failed(error)
            finally:
                end(stream)
            self._sleep(pause)
            self._perform(PROBE)
            attempts.server_answered()

    def _method(self, request: type[Message]) -> Any:
        if self._closed.is_set():
            raise closed()
        if request not in self._methods:
            self._methods[request] = method_for(self._channel, request)
        return self._methods[request]

    def _sleep(self, seconds: float) -> None:
        if seconds and self._closed.wait(seconds):
            raise closed()
