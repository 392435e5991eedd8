"""A stream on a WebSocket, with as much of the shape of a `grpc.aio` call as the runner uses."""

import asyncio
import ssl
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK, WebSocketException

from azul.testing._matching import Mismatch
from azul_client import AzulError

_CODES = {4000 + code.value[0]: code for code in grpc.StatusCode}  # by their close codes


class SocketCall:
    def __init__(self, socket: ClientConnection, method: Any) -> None:
        self._socket, self._reply_type = socket, GetMessageClass(method.output_type)

    async def write(self, request: Message) -> None:
        with suppress(ConnectionClosed):  # the next read says why
            await self._socket.send(json_format.MessageToJson(request))

    async def read(self) -> Any:
        try:
            while (text := await self._socket.recv()) == "{}":  # a heartbeat
                pass
        except ConnectionClosedOK:
            return grpc.aio.EOF
        except ConnectionClosed as closed:
            if closed.rcvd is None or closed.rcvd.code not in _CODES:
                raise Mismatch(f"the WebSocket broke: {closed}") from None
            reason, _, message = closed.rcvd.reason.partition(": ")
            raise AzulError(reason, message, _CODES[closed.rcvd.code]) from None
        return json_format.Parse(text, self._reply_type(), ignore_unknown_fields=True)

    async def close(self) -> None:
        await self._socket.close()


async def open_socket(
    address: str, tls: ssl.SSLContext | None, method: Any, key: str, timeout: float
) -> SocketCall:
    url = (
        f"{'wss' if tls else 'ws'}://{address}/{method.containing_service.full_name}/{method.name}"
    )
    headers = {"authorization": f"Bearer {key}"} if key else {}
    try:
        async with asyncio.timeout(timeout):
            socket = await connect(
                url, ssl=tls, additional_headers=headers, proxy=None, max_queue=None, max_size=None
            )
    except (OSError, ValueError, WebSocketException) as error:
        raise Mismatch(f"cannot open {url}: {error}") from None
    return SocketCall(socket, method)
