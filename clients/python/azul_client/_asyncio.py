"""The client for asyncio."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing, suppress
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from azul.v1 import feed_pb2, match_pb2, match_service_pb2, play_pb2
from azul_client._calls import PROBE, Calls, SeatCalls
from azul_client._conversation import Conversation
from azul_client._either import Awaiting
from azul_client._errors import AzulError, NotFoundError, closed, cut_short
from azul_client._farm import Farm
from azul_client._gathering import AsyncGathered
from azul_client._link import ATTEMPT_SECONDS, Attempts, Call, method_for


class AsyncSeat(SeatCalls, Awaiting):
    """A place at a match: `match_id`, `index`, and the `token` that plays it."""

    _client: "AsyncClient"

    async def play(
        self,
        choose: Callable[[play_pb2.Turn], object],
        *,
        on_start: Callable[[play_pb2.Start], object] | None = None,
    ) -> match_pb2.Result:
        """Plays the match to its end, asking `choose` once for each turn's move.

        `choose` may return an awaitable. An illegal move, or an error in `choose`, is raised here
        and leaves the turn open.
        """
        client = self._client
        talk = Conversation(self.match_id, self.token, on_start)
        stream: Any = None

        async def send(request: play_pb2.PlayRequest) -> None:
            with suppress(grpc.RpcError, asyncio.InvalidStateError):  # the next read says why
                await stream.write(request)

        async def attach() -> Any:
            nonlocal stream
            stream = client._method(play_pb2.PlayRequest)(metadata=client._link.metadata)
            try:
                await send(talk.attach)
            except asyncio.CancelledError:
                stream.cancel()
                raise
            return stream

        async with aclosing(client._follow(attach)) as messages:
            async for message in messages:
                if message.HasField("over"):
                    result: match_pb2.Result = message.over.result
                    return result
                if (turn := talk.hear(message)) is not None:
                    move = choose(turn)
                    talk.choose(turn, await move if inspect.isawaitable(move) else move)
                if talk.pause is not None:
                    await asyncio.sleep(talk.pause)
                    await send(talk.answer)
        raise cut_short()


class AsyncClient(Calls[AsyncSeat], Awaiting):
    """`Client` for asyncio: the same methods, awaited. Use it on one event loop."""

    def _setup(self) -> None:
        self._channel: Any = None  # opened on first use, when the loop runs
        self._closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends every call and stream that is still open."""
        self._closed = True
        if self._channel is not None:
            await self._channel.close()

    def seat(self, match_id: str, token: str, index: int | None = None) -> AsyncSeat:
        return AsyncSeat(self, match_id, token, index)

    async def play_many(
        self,
        seats: Iterable[AsyncSeat],
        choose: Callable[[list[play_pb2.Turn]], object],
        *,
        on_start: Callable[[play_pb2.Start], object] | None = None,
        on_error: Callable[[AsyncSeat, AzulError], object] | None = None,
    ) -> list[match_pb2.Result | None]:
        """As `Client.play_many`. `choose` may return an awaitable."""
        farm = Farm(self._link, seats, on_start, on_error)
        stream: Any = None

        async def send(messages: Iterable[play_pb2.PlayManyRequest]) -> None:
            with suppress(grpc.RpcError, asyncio.InvalidStateError):  # the next read says why
                for message in messages:
                    await stream.write(message)

        async def attach() -> AsyncGathered:
            nonlocal stream
            stream = self._method(play_pb2.PlayManyRequest)(metadata=self._link.metadata)
            gathered = AsyncGathered(stream)  # the server takes no more unless it is read
            try:
                await send(farm.attach())
            except asyncio.CancelledError:
                gathered.cancel()
                raise
            return gathered

        async with aclosing(self._follow(attach)) as arrivals:
            while not farm.done:
                if (messages := await anext(arrivals, None)) is None:
                    raise cut_short()
                if turns := farm.hear(messages):
                    moves = choose(turns)
                    farm.choose(await moves if inspect.isawaitable(moves) else moves)
                await send(farm.answers())
                if farm.pause is not None:
                    await asyncio.sleep(farm.pause)
                    await send(farm.attach_again())
        return farm.results

    async def play_tournament(
        self,
        token: str,
        choose: Callable[[play_pb2.Turn], object],
        *,
        on_start: Callable[[play_pb2.Start], object] | None = None,
    ) -> None:
        """Plays an entrant's matches as `AsyncSeat.play` does, until the tournament is over."""
        while not (reply := await self.next_match(token)).over:
            if reply.match_id:
                with suppress(NotFoundError):  # a match is gone if the tournament was interrupted
                    await self.seat(reply.match_id, token).play(choose, on_start=on_start)

    async def watch(
        self,
        match_id: str,
        *,
        after: int = 0,
        token: str = "",
        until_rematch: bool = False,
        with_text: bool = False,
    ) -> AsyncGenerator[match_service_pb2.WatchMatchResponse, None]:
        """Each `.event` after number `after` with the `.state` after it, until the match's last."""
        request = match_service_pb2.WatchMatchRequest(
            match_id=match_id,
            token=token,
            after=after,
            with_state=True,
            until_rematch=until_rematch,
            with_text=with_text,
        )

        async def watch() -> Any:
            return self._method(type(request))(request, metadata=self._link.metadata)

        async with aclosing(self._follow(watch)) as frames:
            async for frame in frames:
                request.after = frame.event.number
                yield frame

    async def watch_feed(
        self,
        *,
        after: str = "",
        from_now: bool = False,
        labels: Mapping[str, str] | None = None,
        kinds: Sequence[str] = (),
    ) -> AsyncGenerator[feed_pb2.FeedEntry, None]:
        """Every event after a cursor that passes the filters, for ever. It resumes by itself."""
        request = feed_pb2.WatchFeedRequest(
            after=after, from_now=from_now, labels=labels, kinds=kinds
        )

        async def watch() -> Any:
            return self._method(type(request))(request, metadata=self._link.metadata)

        async with aclosing(self._follow(watch)) as replies:
            async for reply in replies:
                request.after = reply.entry.cursor or reply.cursor
                if reply.HasField("entry"):
                    yield reply.entry

    async def _perform(self, call: Call) -> Any:
        link, attempts = self._link, Attempts(self._link, call)
        while True:
            method = self._method(type(call.request))
            try:
                reply = await method(
                    call.request, timeout=ATTEMPT_SECONDS + call.waits, metadata=link.metadata
                )
            except grpc.RpcError as error:
                if attempts.took_effect(error):
                    return None
                pause = attempts.failed(error)
            except asyncio.CancelledError as error:
                raise self._cause_of(error) from None
            else:
                link.reached = True
                return call.result(reply)
            await asyncio.sleep(pause)

    async def _follow(self, open_stream: Callable[[], Any]) -> AsyncGenerator[Any, None]:
        """A stream's messages. If it breaks, waits for the server and opens it again."""
        attempts = Attempts(self._link)
        if not self._link.reached:
            await self._perform(PROBE)
        while True:
            stream = await open_stream()
            try:
                async for message in stream:
                    attempts.got_through()
                    yield message
                return
            except grpc.RpcError as error:
                pause = attempts.failed(error)
            except asyncio.CancelledError as error:
                raise self._cause_of(error) from None
            finally:
                stream.cancel()
            await asyncio.sleep(pause)
            await self._perform(PROBE)
            attempts.server_answered()

    def _cause_of(self, cancellation: asyncio.CancelledError) -> BaseException:
        """gRPC ends a closed channel's calls as if their tasks had been canceled."""
        task = asyncio.current_task()
        return closed() if self._closed and task and not task.cancelling() else cancellation

    def _method(self, request: type[Message]) -> Any:
        if self._closed:
            raise closed()
        if self._channel is None:
            self._channel = self._link.open_asyncio_channel()
        if request not in self._methods:
            self._methods[request] = method_for(self._channel, request)
        return self._methods[request]
