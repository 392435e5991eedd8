"""Carries one method of the API over HTTP, in any dialect."""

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
from azul.service.calls.api import Api, path_of
from azul.service.errors import ApiError
from azul.service.tracing import trace_of
from azul.service.transport.grpc_binding import parse, serialized
from azul.service.transport.http.dialects import STREAM_DIALECTS, UNARY_DIALECTS, Dialect, Enveloped
from azul.service.transport.http.exchange import Exchange
from azul.service.transport.http.json_codec import JsonCodecs

_LONG_BYTES = 4096  # a message past this size can take a millisecond to turn into JSON or back
_COMPRESSED_BYTES = 14_000  # TCP sends a shorter reply without waiting, so gzip gains it little
_TAKES_GZIP = re.compile(rb"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")


class Endpoint:
    def __init__(self, api: Api, method: Any, codecs: JsonCodecs) -> None:
        self._api, self._name = api, method.name
        self._streams: bool = method.server_streaming
        self._handler = api.handlers[path_of(method)]
        self._dialects = STREAM_DIALECTS if self._streams else UNARY_DIALECTS
        self._request_type = GetMessageClass(method.input_type)
        self._request_json = codecs[method.input_type]
        self._reply_json = codecs[method.output_type]

    async def serve(self, exchange: Exchange) -> None:
        content_type = exchange.headers.get(b"content-type", b"").partition(b";")[0]
        dialect = self._dialects.get(content_type.strip().lower())
        if exchange.method != b"POST":
            return exchange.refuse(405, "unimplemented", "a call is a POST", b"allow: POST\r\n")
        if dialect is None:
            return exchange.refuse(415, "invalid_argument", self._advice())
        try:
            seconds, caller = dialect.timeout(exchange), _caller(exchange)
            request = await self._read(exchange, dialect, caller)
            if self._streams:
                assert isinstance(dialect, Enveloped)
                return await self._stream(exchange, dialect, request, caller, seconds)
            call = self._handler(request, caller)
            reply = await (call if seconds is None else _within(seconds, call))
        except ApiError as error:
            return dialect.fail(exchange, error)
        await self._reply(exchange, dialect, serialized(reply))

    async def _read(self, exchange: Exchange, dialect: Dialect, caller: Caller) -> Message:
        data = dialect.unwrap(exchange)
        self._api.admit_if_large(self._name, caller, len(data))
        if not dialect.is_json:
            return parse(self._request_type, data)  # type: ignore[no-any-return]
        if len(data) <= _LONG_BYTES:
            return self._request_json.decode(data)
        decode = partial(self._request_json.decode, data)
        return await self._api.long_work.in_thread(decode, caller.peer)

    async def _reply(self, exchange: Exchange, dialect: Dialect, data: bytes) -> None:
        headers, peer, long_work = dialect.type_header, exchange.peer.address, self._api.long_work
        if dialect.is_json:
            data = await self._json(data, peer)
        if isinstance(dialect, Enveloped):
            data = dialect.wrap(data) + dialect.end(None)
        elif len(data) > _COMPRESSED_BYTES and _TAKES_GZIP.search(
            exchange.headers.get(b"accept-encoding", b"")
        ):
            data = await long_work.in_thread(partial(gzip.compress, data, 3), peer)
            headers += b"content-encoding: gzip\r\n"
        exchange.respond(200, headers, data)

    async def _stream(
        self,
        exchange: Exchange,
        dialect: Enveloped,
        request: Message,
        caller: Caller,
        seconds: float | None,
    ) -> None:
        async def send_all() -> None:
            async with aclosing(self._handler(request, caller)) as replies:
                async for reply in replies:
                    data = serialized(reply)
                    if dialect.is_json:
                        data = await self._json(data, caller.peer)
                    await exchange.send(dialect.wrap(data))

        exchange.begin(dialect.type_header, dialect.wrap(b"{}" if dialect.is_json else b""))
        try:
            await _within(seconds, send_all())
        except ApiError as error:
            exchange.finish(dialect.end(error))
        else:
            exchange.finish(dialect.end(None))

    async def _json(self, data: bytes, peer: str) -> bytes:
        if len(data) <= _LONG_BYTES:
            return self._reply_json.encode(data)
        return await self._reply_json.encode_in_slices(data, self._api.long_work, peer)

    def _advice(self) -> str:
        first, second, *_ = (name.decode() for name in self._dialects)
        advice = f"send Content-Type: {first}, {second} or application/grpc-web"
        if self._streams:
            poll = "PollFeed" if self._name == "WatchFeed" else "PollEvents"
            advice += f"; this is a stream, so for a plain POST use {poll}"
        return advice


def _caller(exchange: Exchange) -> Caller:
    headers, caller = exchange.headers, Caller("", exchange.peer.address)
    if b"authorization" in headers:
        scheme, _, key = exchange.header(b"authorization").partition(" ")
        caller.key = key.strip() if scheme.lower() == "bearer" else ""
    if b"traceparent" in headers or b"x-request-id" in headers:
        caller.trace = trace_of(exchange.header(b"traceparent"), exchange.header(b"x-request-id"))
    return caller


async def _within(seconds: float | None, call: Any) -> Any:
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        raise ApiError("", "the call's timeout passed", StatusCode.DEADLINE_EXCEEDED) from None
