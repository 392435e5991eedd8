"""Carries one method of the API in a POST, in any dialect."""

import asyncio
import gzip
import re
from contextlib import aclosing
from functools import partial
from typing import Any

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from azul.service.access.keys import Caller
from azul.service.calls.api import LARGE_BYTES, Api, path_of
from azul.service.errors import ApiError
from azul.service.transport.grpc_binding import parse, serialized
from azul.service.transport.http.connection import CONNECTION, HttpConnection
from azul.service.transport.http.dialects import (
    STREAM_DIALECTS,
    UNARY_DIALECTS,
    Dialect,
    Enveloped,
    malformed,
    too_long,
)
from azul.service.transport.http.exchange import Exchange, Heartbeat, cut_short, meanwhile
from azul.service.transport.http.json_codec import JsonCodecs

_COMPRESSED_BYTES = 14_000  # TCP sends a shorter reply without waiting, so gzip gains it little
_TAKES_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


class Endpoint:
    def __init__(self, api: Api, method: Any, codecs: JsonCodecs) -> None:
        self._api, self._name = api, method.name
        self._streams: bool = method.server_streaming
        self._handler = api.handlers[path_of(method)]
        self._dialects = STREAM_DIALECTS if self._streams else UNARY_DIALECTS
        self._request_type = GetMessageClass(method.input_type)
        self._request_json = codecs[method.input_type]
        self._reply_json = codecs[method.output_type]

    async def serve(self, exchange: Exchange, caller: Caller) -> None:
        content_type = exchange.headers.get("content-type", "").partition(";")[0]
        dialect = self._dialects.get(content_type.strip().lower())
        if exchange.method != "POST":
            allow = [(b"allow", b"POST")]
            return await exchange.refuse(405, "unimplemented", "a call is a POST", allow)
        if dialect is None:
            return await exchange.refuse(415, "invalid_argument", self._advice())
        if dialect.is_json:
            caller.in_json, caller.understands = True, "*"
        connection: HttpConnection = exchange.scope["extensions"][CONNECTION]
        try:
            seconds = dialect.timeout(exchange)
            request = await self._read(exchange, dialect, caller)
            if self._streams:
                assert isinstance(dialect, Enveloped)
                return await self._stream(exchange, dialect, request, caller, seconds)
            reply = await self._call(connection, request, caller, seconds)
        except ApiError as error:
            return await dialect.fail(exchange, error)
        headers, data = dialect.headers, await self._encode(dialect, reply, caller)
        if isinstance(dialect, Enveloped):
            data = dialect.wrap(data) + dialect.end(None)
        elif len(data) > _COMPRESSED_BYTES and _TAKES_GZIP.search(
            exchange.headers.get("accept-encoding", "")
        ):
            data = await self._api.long_work.in_thread(partial(gzip.compress, data, 3), caller.peer)
            headers = [*headers, (b"content-encoding", b"gzip")]
        if not connection.respond_at_once([*exchange.shared_headers, *headers], data):
            await exchange.respond(200, headers, data)

    async def _read(self, exchange: Exchange, dialect: Dialect, caller: Caller) -> Message:
        promised, body, more = int(exchange.headers.get("content-length", 0)), bytearray(), True
        while True:
            size = max(promised, len(body))
            if size > dialect.most_bytes:
                raise too_long()
            if size > LARGE_BYTES and not caller.admitted:  # so that a stranger holds no memory
                self._api.admit_if_large(self._name, caller, LARGE_BYTES + 1)
            if not more:
                break
            event = await exchange.receive()
            body += event.get("body", b"")
            more = event.get("more_body", False)
            if event["type"] == "http.disconnect" or (not more and len(body) < promised):
                raise malformed("the body is cut short")
        data = dialect.unwrap(bytes(body), exchange)
        self._api.admit_if_large(self._name, caller, len(data))
        if dialect.is_json:
            return await self._request_json.decode(data, caller.peer)
        return parse(self._request_type, data)  # type: ignore[no-any-return]

    async def _call(
        self, connection: HttpConnection, request: Message, caller: Caller, seconds: float | None
    ) -> Any:
        try:
            async with asyncio.timeout(seconds) as limit:
                connection.on_leaving(partial(cut_short, limit))
                return await self._handler(request, caller)
        except TimeoutError:
            raise _timed_out() from None
        finally:
            connection.on_leaving(None)

    async def _stream(
        self,
        exchange: Exchange,
        dialect: Enveloped,
        request: Message,
        caller: Caller,
        seconds: float | None,
    ) -> None:
        # Without the last header, nginx holds messages back to fill a buffer.
        await exchange.begin(200, [*dialect.headers, (b"x-accel-buffering", b"no")])
        empty = dialect.wrap(b"{}" if dialect.is_json else b"")
        heartbeat, ending = Heartbeat(partial(exchange.write, empty)), None
        try:
            async with (
                asyncio.timeout(seconds) as limit,
                aclosing(self._handler(request, caller)) as replies,
            ):
                with meanwhile(exchange.cut_short_on_leaving(limit), heartbeat.run()):
                    async for reply in replies:
                        heartbeat.spoke = True
                        data = await self._encode(dialect, reply, caller)
                        await exchange.write(dialect.wrap(data))
        except TimeoutError:
            ending = _timed_out()
        except ApiError as error:
            ending = error
        await exchange.write(dialect.end(ending), last=True)

    async def _encode(self, dialect: Dialect, reply: Any, caller: Caller) -> bytes:
        if dialect.is_json:
            return await self._reply_json.encode(serialized(reply), caller.peer)
        return serialized(reply)

    def _advice(self) -> str:
        first, second, *_ = self._dialects
        advice = f"send Content-Type: {first}, {second} or application/grpc-web"
        if self._streams:
            poll = "PollFeed" if self._name == "WatchFeed" else "PollEvents"
            advice += f"; this is a stream, so open a WebSocket, or for a plain POST use {poll}"
        return advice


def _timed_out() -> ApiError:
    return ApiError("", "the call's timeout passed", StatusCode.DEADLINE_EXCEEDED)
