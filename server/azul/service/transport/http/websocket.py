"""Carries one streaming method of the API on a WebSocket. Each text message is a message in JSON.

The stream ends with the close code 1000, or with 4000 plus the gRPC code of its refusal.
"""

import asyncio
import base64
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

from google.protobuf.message import Message

from azul.service.access.keys import Caller
from azul.service.calls.api import Api, path_of
from azul.service.errors import ApiError, invalid
from azul.service.transport.grpc_binding import serialized
from azul.service.transport.http.connection import CONNECTION
from azul.service.transport.http.exchange import Exchange, Heartbeat, cut_short, meanwhile
from azul.service.transport.http.json_codec import JsonCodecs
from azul.service.transport.http.json_requests import usual_answer

_SUBPROTOCOL = "azul"
_KEY_PREFIX = "bearer."  # a page can set no header, so it offers its key as one more subprotocol
_SECONDS_TO_ASK = 30
_MOST_REASON_BYTES = 123  # what a close frame has room for


class WebSocketEndpoint:
    def __init__(self, api: Api, method: Any, codecs: JsonCodecs) -> None:
        self._api, self._name = api, method.name
        self._two_way: bool = method.client_streaming
        self._handler = api.handlers[path_of(method)]
        self._request_json = codecs[method.input_type]
        self._reply_json = codecs[method.output_type]

    async def serve(self, exchange: Exchange, caller: Caller) -> None:
        offered: list[str] = exchange.scope["subprotocols"]
        caller.key = caller.key or _key_among(offered)
        caller.in_json, caller.understands = True, "*"
        await exchange.receive()  # says that the caller is connecting
        # Both mean that the caller has left.
        with suppress(TimeoutError, OSError):
            chosen = _SUBPROTOCOL if _SUBPROTOCOL in offered else None
            await exchange.send({"type": "websocket.accept", "subprotocol": chosen})
            code, reason = 1000, ""
            try:
                async with asyncio.timeout(None) as limit:
                    await self._converse(exchange, caller, limit)
            except ApiError as error:
                code, reason = 4000 + error.code.value[0], _shortened(str(error))
            await _send(exchange, {"type": "websocket.close", "code": code, "reason": reason})

    async def _converse(self, exchange: Exchange, caller: Caller, limit: asyncio.Timeout) -> None:
        heartbeat = Heartbeat(partial(exchange.send, {"type": "websocket.send", "text": "{}"}))
        write_at_once = exchange.scope["extensions"][CONNECTION].write_at_once

        async def read() -> Message:
            event = await exchange.receive()
            if event["type"] == "websocket.disconnect":
                cut_short(limit)
                await asyncio.Future()
            if event.get("text") is None:
                raise invalid("a message on a WebSocket must be text, and hold JSON")
            if self._name == "Play" and (request := usual_answer(event["text"])):
                return request
            data = event["text"].encode()
            self._api.admit_if_large(self._name, caller, len(data))
            return await self._request_json.decode(data, caller.peer)

        async def write(reply: Message | bytes) -> None:
            heartbeat.spoke = True
            data, codec = serialized(reply), self._reply_json
            text = codec.short_text(data) or await codec.encode(data, caller.peer)
            if write_at_once(text):
                return
            try:
                await _send(exchange, {"type": "websocket.send", "text": text.decode()})
            except OSError:  # that is no fault of the handler's, which is cancelled
                cut_short(limit)
                await asyncio.Future()

        if self._two_way:
            with meanwhile(heartbeat.run()):
                await self._handler(read, write, caller)
            return
        try:
            async with asyncio.timeout(_SECONDS_TO_ASK):
                request = await read()
        except TimeoutError:
            raise invalid(f"no request came within {_SECONDS_TO_ASK} seconds") from None
        with meanwhile(heartbeat.run(), exchange.cut_short_on_leaving(limit)):
            async with aclosing(self._handler(request, caller)) as replies:
                async for reply in replies:
                    await write(reply)


async def _send(exchange: Exchange, event: dict[str, Any]) -> None:
    try:
        await exchange.send(event)
    except RuntimeError:  # uvicorn's word for it, if uvicorn was the one to close the socket
        raise ConnectionResetError from None


def _key_among(subprotocols: list[str]) -> str:
    for offer in subprotocols:
        if offer.startswith(_KEY_PREFIX):
            with suppress(ValueError):
                return base64.urlsafe_b64decode(offer.removeprefix(_KEY_PREFIX) + "==").decode()
            return offer  # which is no key of this server's, and is refused as such
    return ""


def _shortened(text: str) -> str:
    data = text.encode()
    if len(data) <= _MOST_REASON_BYTES:
        return text
    return data[: _MOST_REASON_BYTES - 3].decode(errors="ignore") + "..."
