"""Binds the API's handlers to the Connect protocol, in JSON and in binary."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial
from typing import Any

from connectrpc.code import Code
from connectrpc.compat import google_protobuf_binary_codec
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.message import Message
from google.rpc import error_details_pb2
from protobuf.wkt import FileDescriptorSet

from azul.service.access import Caller
from azul.service.api import Api, Stream, Unary
from azul.service.config import MAX_MESSAGE_BYTES
from azul.service.errors import DOMAIN, ApiError
from azul.service.http.shape import check_shape

_Context = RequestContext[Any, Any]


class _StrictJson:
    """Refuses a misspelled field, and writes zeros too, so that seat 0 is not a missing field."""

    def name(self) -> str:
        return "json"

    def encode(self, message: Message) -> bytes:
        fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
        return json.dumps(fields, separators=(",", ":")).encode()

    def decode(self, data: bytes | bytearray, message_class: type[Message]) -> Message:
        try:
            fields = json.loads(data or b"{}")
            check_shape(fields, message_class.DESCRIPTOR)
            return json_format.ParseDict(fields, message_class())
        except Exception as error:  # protobuf lets many kinds through, beside its ParseError
            message = " ".join(str(error).split())[:500].encode(errors="replace").decode()
            raise _error(Code.INVALID_ARGUMENT, "INVALID_FIELD", message) from None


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


def _error(code: Code, reason: str, message: str) -> ConnectError:
    return ConnectError(code, message, [_ErrorInfo(reason=reason, domain=DOMAIN)])


def _caller(context: _Context) -> Caller:
    scheme, _, key = context.request_headers.get("authorization", "").partition(" ")
    peer = (context.client_address or "").rpartition(":")[0]
    return Caller(key.strip() if scheme.lower() == "bearer" else "", peer)


async def _call(handler: Unary, request: Any, context: _Context) -> Any:
    try:
        return await handler(request, _caller(context))
    except ApiError as error:
        raise _error(Code[error.code.name], error.reason, error.message) from None


async def _stream(handler: Stream, request: Any, context: _Context) -> AsyncIterator[Any]:
    try:
        async with aclosing(handler(request, _caller(context))) as responses:
            async for response in responses:
                yield response
    except ApiError as error:
        raise _error(Code[error.code.name], error.reason, error.message) from None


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
            endpoints[path] = Endpoint.unary(_method(path, StreamType.UNARY), partial(_call, call))
        for path, stream in api.streams.items():
            method = _method(path, StreamType.SERVER_STREAM)
            endpoints[path] = Endpoint.server_stream(method, partial(_stream, stream))
        self.paths = frozenset(endpoints)
        self.stream_paths = frozenset(api.streams)
        super().__init__(
            service=None,
            endpoints=lambda _: endpoints,
            read_max_bytes=MAX_MESSAGE_BYTES,
            codecs=[google_protobuf_binary_codec(), _StrictJson()],
        )

    @property
    def path(self) -> str:
        return "/"
