"""Carries transport-independent handlers over `grpc.aio`."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any
from urllib.parse import unquote

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from azul.service.access.keys import Caller
from azul.service.errors import ApiError, invalid
from azul.service.tracing import trace_of
from azul.service.transport.statuses import status_bytes

Context = grpc.aio.ServicerContext[Any, Any]

# gRPC accepts the calls of each registered method from a queue of their own, so that a burst of one
# holds up no other. Each such queue adds to the cost of every call, so the rest share one.
_BUSIEST = ("CreateMatch", "JoinMatch", "SubmitMove", "Play")

# Messages are parsed here rather than by gRPC, which answers bad bytes with an exception's text.


def add_service(
    server: grpc.aio.Server,
    service: ServiceDescriptor,
    handlers: Mapping[str, Any],
    admit_if_large: Callable[[str, Caller, int], None],
) -> dict[str, Any]:
    """Serves each method with the handler under its path, such as `/azul.v1.BotService/Analyze`.

    A handler is `async (request, caller)`, an async generator of the same, or for a two-way stream
    `async (read, write, caller)`. It raises only `ApiError`, and so does `admit_if_large`, which
    is asked before a unary request is parsed. Those of the streams are always cheap to parse.

    Returns gRPC's handlers for the busiest methods, by their paths, for `accept_many`.
    """
    bound = {}
    for method in service.methods:
        handler = handlers.get(f"/{service.full_name}/{method.name}")
        if handler is None:
            continue
        kind = GetMessageClass(method.input_type)
        if method.server_streaming:
            bound[method.name] = (two_way if method.client_streaming else _out)(handler, kind)
        else:
            bound[method.name] = _unary(handler, kind, partial(admit_if_large, method.name))
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(service.full_name, bound)]
    )
    busiest = {name: bound[name] for name in _BUSIEST if name in bound}
    server.add_registered_method_handlers(service.full_name, busiest)
    return {f"/{service.full_name}/{name}": handler for name, handler in busiest.items()}


def caller_of(context: Context) -> Caller:
    headers: dict[str, Any] = dict(context.invocation_metadata() or ())
    scheme, _, key = headers.get("authorization", "").partition(" ")
    kind, _, address = context.peer().partition(":")  # such as ipv6:%5B::1%5D:50051
    return Caller(
        key.strip() if scheme.lower() == "bearer" else "",
        unquote(address).rpartition(":")[0].strip("[]") if "ipv" in kind else kind,
        trace=trace_of(headers.get("traceparent", ""), headers.get("x-request-id", "")),
    )


def trailers_of(error: ApiError) -> tuple[tuple[str, bytes]]:
    return (("grpc-status-details-bin", status_bytes(error)),)


def refuse(context: Context, error: ApiError) -> None:
    """Sets the status that the call ends with, once its handler returns."""
    context.set_code(error.code)
    context.set_details(error.message)
    context.set_trailing_metadata(trailers_of(error))


def parse(kind: type[Message], data: bytes | None) -> Any:
    try:
        return kind.FromString(data or b"")
    except DecodeError:
        raise invalid(f"the request is not a well-formed {kind.DESCRIPTOR.name}") from None


def serialized(reply: Message | bytes) -> bytes:
    return reply if isinstance(reply, bytes) else reply.SerializeToString()


def _unary(
    handler: Callable[[Any, Caller], Awaitable[Message]],
    kind: type[Message],
    admit_if_large: Callable[[Caller, int], None],
) -> "grpc.RpcMethodHandler[Any, Any]":
    async def serve(data: bytes, context: Context) -> bytes:
        try:
            caller = caller_of(context)
            admit_if_large(caller, len(data or b""))
            return serialized(await handler(parse(kind, data), caller))
        except ApiError as error:
            refuse(context, error)
            return b""

    return grpc.unary_unary_rpc_method_handler(serve)


def _out(
    handler: Callable[[Any, Caller], AsyncGenerator[Message]], kind: type[Message]
) -> "grpc.RpcMethodHandler[Any, Any]":
    async def serve(data: bytes, context: Context) -> None:
        write = await _open(context)
        try:
            async with aclosing(handler(parse(kind, data), caller_of(context))) as responses:
                async for response in responses:
                    await write(response)
        except ApiError as error:
            refuse(context, error)

    return grpc.unary_stream_rpc_method_handler(serve)


def two_way(
    handler: Callable[..., Awaitable[None]], kind: type[Message]
) -> "grpc.RpcMethodHandler[Any, Any]":
    async def serve(_: object, context: Context) -> None:
        async def read() -> Any:
            data = await context.read()
            return parse(kind, data) if isinstance(data, bytes) else None

        try:
            await handler(read, await _open(context), caller_of(context))
        except ApiError as error:
            refuse(context, error)

    return grpc.stream_stream_rpc_method_handler(serve)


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
