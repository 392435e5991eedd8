"""Binds the API's handlers to the Connect protocol, in JSON and in binary."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.message import Message
from google.rpc import error_details_pb2
from protobuf.wkt import FileDescriptorSet

from azul.service.access.keys import Caller
from azul.service.calls.api import Api, Stream, Unary
from azul.service.config import MAX_MESSAGE_BYTES
from azul.service.errors import DOMAIN, ApiError, invalid
from azul.service.transport.grpc_binding import parse
from azul.service.transport.http.shape import check_shape

_Context = RequestContext[Any, Any]


@dataclass(frozen=True)
class _Body:
    """A request that is not parsed yet, since a codec is not told who is calling."""

    size: int
    parse: Callable[[], Message]


class _Binary:
    def name(self) -> str:
        return "proto"

    def encode(self, message: Message) -> bytes:
        return message.SerializeToString()

    def decode(self, data: bytes | bytearray, message_class: type[Message]) -> Any:
        return _Body(len(data), partial(parse, message_class, bytes(data)))


class _StrictJson:
    """Refuses a misspelled field, and writes zeros too, so that seat 0 is not a missing field."""

    def name(self) -> str:
        return "json"

    def encode(self, message: Message) -> bytes:
        fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
        return json.dumps(fields, separators=(",", ":")).encode()

    def decode(self, data: bytes | bytearray, message_class: type[Message]) -> Any:
        return _Body(len(data), partial(_parse_json, message_class, data))


def _parse_json(kind: type[Message], data: bytes | bytearray) -> Message:
    try:
        fields = json.loads(data or b"{}")
        check_shape(fields, kind.DESCRIPTOR)
        return json_format.ParseDict(fields, kind())
    except RecursionError:
        raise invalid("the body is nested too deeply") from None
    except Exception as error:  # protobuf lets many kinds through, beside its ParseError
        raise invalid(" ".join(str(error).split()).encode(errors="replace").decode()) from None


def _error_info_class() -> Any:
    """ErrorInfo in connectrpc's own runtime, the only kind that it also spells out in JSON."""
    files = descriptor_pb2.FileDescriptorSet()
    message = files.file.add(name="error", package="google.rpc", syntax="proto3").message_type.add()
    error_details_pb2.ErrorInfo.DESCRIPTOR.CopyToProto(message)
    for fields in (message.field, *(nested.field for nested in message.nested_type)):
        for field in fields:
            field.json_name = field.name  # left out by Python's generator, and needed here
    registry = FileDescriptorSet.from_binary(files.SerializeToString()).to_registry()
    description = registry.message("google.rpc.ErrorInfo")
    assert description is not None
    return description.type


_ErrorInfo = _error_info_class()


def _error(error: ApiError) -> ConnectError:
    info = _ErrorInfo(reason=error.reason, domain=DOMAIN)
    return ConnectError(Code[error.code.name], error.message, [info])


def _caller(context: _Context) -> Caller:
    scheme, _, key = context.request_headers.get("authorization", "").partition(" ")
    peer = (context.client_address or "").rpartition(":")[0]
    return Caller(key.strip() if scheme.lower() == "bearer" else "", peer)


def _read(api: Api, body: _Body, context: _Context) -> tuple[Message, Caller]:
    caller = _caller(context)
    api.admit_if_large(context.method.name, caller, body.size)
    return body.parse(), caller


async def _call(api: Api, handler: Unary, body: _Body, context: _Context) -> Any:
    try:
        return await handler(*_read(api, body, context))
    except ApiError as error:
        raise _error(error) from None


async def _stream(api: Api, handler: Stream, body: _Body, context: _Context) -> AsyncIterator[Any]:
    try:
        async with aclosing(handler(*_read(api, body, context))) as responses:
            async for response in responses:
                yield response
    except ApiError as error:
        raise _error(error) from None


def _method(path: str, stream_type: StreamType) -> MethodInfo[Any, Any]:
    _, service, name = path.split("/")
    method = descriptor_pool.Default().FindServiceByName(service).methods_by_name[name]
    return MethodInfo(
        name=name,
        service_name=service,
        input=message_factory.GetMessageClass(method.input_type),
        output=message_factory.GetMessageClass(method.output_type),
        idempotency_level=IdempotencyLevel.UNKNOWN,
        stream_type=stream_type,
    )


class ConnectApp(ConnectASGIApplication[None]):
    """Built from the API's own tables, so that a new RPC needs no code here."""

    def __init__(self, api: Api) -> None:
        endpoints: dict[str, Any] = {}
        for path, call in api.unary.items():
            endpoints[path] = Endpoint.unary(
                _method(path, StreamType.UNARY), partial(_call, api, call)
            )
        for path, stream in api.streams.items():
            method = _method(path, StreamType.SERVER_STREAM)
            endpoints[path] = Endpoint.server_stream(method, partial(_stream, api, stream))
        self.paths = frozenset(endpoints)
        self.stream_paths = frozenset(api.streams)
        super().__init__(
            service=None,
            endpoints=lambda _: endpoints,
            read_max_bytes=MAX_MESSAGE_BYTES,
            codecs=[_Binary(), _StrictJson()],
        )

    @property
    def path(self) -> str:
        return "/"
