"""Carries transport-independent handlers over `grpc.aio`."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote

import grpc
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from azul.service.access.keys import Caller
from azul.service.config import Listening
from azul.service.errors import ApiError, invalid
from azul.service.transport.callers import caller_of
from azul.service.transport.statuses import status_bytes

Context = grpc.aio.ServicerContext[Any, Any]
AdmitIfLarge = Callable[[str, Caller, int], None]  # takes a method's name and a request's size

# Messages are parsed here rather than by gRPC, which answers bad bytes with an exception's text.


class GrpcBinding:
    """Turns handlers into gRPC's.

    A handler is `async (request, caller)`, an async generator of the same, or for a two-way stream
    `async (read, write, caller)`. It raises only `ApiError`, and so does `admit_if_large`, which
    is asked before a unary request is parsed. Those of the streams are always cheap to parse.
    """

    def __init__(self, where: Listening, admit_if_large: AdmitIfLarge | None) -> None:
        self._where, self._admit_if_large = where, admit_if_large

    def bind(self, method: Any, handler: Any) -> "grpc.RpcMethodHandler[Any, Any]":
        kind = GetMessageClass(method.input_type)
        if method.client_streaming:
            return grpc.stream_stream_rpc_method_handler(partial(self._two_way, handler, kind))
        if method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(partial(self._out, handler, kind))
        return grpc.unary_unary_rpc_method_handler(partial(self._unary, method.name, handler, kind))

    async def _unary(
        self, name: str, handler: Any, kind: type[Message], data: bytes, context: Context
    ) -> bytes:
        try:
            caller = self._caller(context)
            if self._admit_if_large is not None:
                self._admit_if_large(name, caller, len(data or b""))
            return serialized(await handler(parse(kind, data), caller))
        except ApiError as error:
            refuse(context, error)
            return b""

    async def _out(self, handler: Any, kind: type[Message], data: bytes, context: Context) -> None:
        write = await _open(context)
        try:
            async with aclosing(handler(parse(kind, data), self._caller(context))) as responses:
                async for response in responses:
                    await write(response)
        except ApiError as error:
            refuse(context, error)

    async def _two_way(self, handler: Any, kind: type[Message], _: Any, context: Context) -> None:
        async def read() -> Any:
            data = await context.read()
            return parse(kind, data) if isinstance(data, bytes) else None

        try:
            await handler(read, await _open(context), self._caller(context))
        except ApiError as error:
            refuse(context, error)

    def _caller(self, context: Context) -> Caller:
        headers: dict[str, Any] = dict(context.invocation_metadata() or ())
        return caller_of(headers, _address_of(context.peer()), self._where)


@lru_cache(maxsize=4096)
def _address_of(peer: str) -> str:
    kind, _, address = peer.partition(":")  # such as ipv6:%5B::1%5D:50051
    return unquote(address).rpartition(":")[0].strip("[]") if "ipv" in kind else kind


def refuse(context: Context, error: ApiError) -> None:
    """Sets the status that the call ends with, once its handler returns."""
    context.set_code(error.code)
    context.set_details(error.message)
    context.set_trailing_metadata((("grpc-status-details-bin", status_bytes(error)),))


def parse(kind: type[Message], data: bytes | None) -> Any:
    try:
        return kind.FromString(data or b"")
    except DecodeError:
        raise invalid(f"the request is not a well-formed {kind.DESCRIPTOR.name}") from None


def serialized(reply: Message | bytes) -> bytes:
    return reply if isinstance(reply, bytes) else reply.SerializeToString()


async def _open(context: Context) -> Callable[[Message | bytes], Awaitable[None]]:
    """Sends the headers now, since some clients wait for them, and returns the way to write.

    A failed write means that the caller is gone. That is no fault of ours, so it ends the handler
    as a cancelled call does.
    """

    async def write(message: Message | bytes) -> None:
        try:
            await context.write(serialized(message))
        except grpc.aio.BaseError:
            raise asyncio.CancelledError from None

    try:
        await context.send_initial_metadata(())
    except grpc.aio.BaseError:
        raise asyncio.CancelledError from None
    return write
