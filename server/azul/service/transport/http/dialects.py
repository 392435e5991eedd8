"""How a call is wrapped in HTTP: by the Connect protocol, or by gRPC-Web.

https://connectrpc.com/docs/protocol and gRPC's doc/PROTOCOL-WEB.md describe them.
"""

import base64
import binascii
import json
import re
import struct
import zlib
from urllib.parse import quote

from grpc import StatusCode

from azul.service.config import MAX_MESSAGE_BYTES
from azul.service.errors import DOMAIN, ApiError
from azul.service.transport.http.exchange import JSON_TYPE, Exchange
from azul.service.transport.statuses import error_info, status_bytes

_ENVELOPE = struct.Struct(">BI")  # flags, and the length of what follows
_COMPRESSED, _CONNECT_END, _GRPC_WEB_END = 1, 2, 128
_MOST_GZIP_MEMBERS = 64
_GRPC_UNITS = {"H": 3600, "M": 60, "S": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9}
_HTTP_STATUSES = {  # any other code is 500
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.OUT_OF_RANGE: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNIMPLEMENTED: 501,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}


class Dialect:
    """A unary Connect call, whose bodies are bare messages. The other dialects wrap them."""

    def __init__(self, content_type: str) -> None:
        self.is_json = content_type.endswith("json")
        self.type_header = f"content-type: {content_type}\r\n".encode()

    def timeout(self, exchange: Exchange) -> float | None:
        """The seconds that the caller allows. Raises `ApiError`, as `unwrap` does."""
        if not exchange.headers.get(b"connect-timeout-ms"):
            return None
        given = exchange.header(b"connect-timeout-ms")
        if not re.fullmatch("[0-9]{1,10}", given):
            raise _malformed("connect-timeout-ms must be a number of at most 10 digits")
        return int(given) / 1000

    def unwrap(self, exchange: Exchange) -> bytes:
        """The request's message."""
        return _unpacked(_body(exchange), exchange.headers.get(b"content-encoding"))

    def fail(self, exchange: Exchange, error: ApiError) -> None:
        headers = JSON_TYPE
        if error.reason:
            headers += f"azul-reason: {error.reason}\r\n".encode()
        status = _HTTP_STATUSES.get(error.code, 500)
        exchange.respond(status, headers, json.dumps(_connect_error(error)).encode())


class Enveloped(Dialect):
    """A Connect stream. Each message has an envelope, and a last envelope says how it ended."""

    _encoding_header = b"connect-content-encoding"

    def unwrap(self, exchange: Exchange) -> bytes:
        return self._open(_body(exchange), exchange)

    def wrap(self, message: bytes, flags: int = 0) -> bytes:
        return _ENVELOPE.pack(flags, len(message)) + message

    def end(self, error: ApiError | None) -> bytes:
        ending: dict[str, object] = {}
        if error is not None:
            ending["error"] = _connect_error(error)
            if error.reason:
                ending["metadata"] = {"azul-reason": [error.reason]}
        return self.wrap(json.dumps(ending).encode(), _CONNECT_END)

    def fail(self, exchange: Exchange, error: ApiError) -> None:
        exchange.respond(200, self.type_header, self.end(error))

    def _open(self, body: bytes, exchange: Exchange) -> bytes:
        message = body[_ENVELOPE.size :]
        if body[: _ENVELOPE.size] == _ENVELOPE.pack(0, len(message)):
            return _unpacked(message, None)
        if body[: _ENVELOPE.size] == _ENVELOPE.pack(_COMPRESSED, len(message)):
            return _unpacked(message, exchange.headers.get(self._encoding_header))
        raise _malformed("the body must be one message, after a zero and its length in four bytes")


class GrpcWeb(Enveloped):
    """Its last envelope holds gRPC's trailers. It carries unary calls in the same way."""

    _encoding_header = b"grpc-encoding"

    def timeout(self, exchange: Exchange) -> float | None:
        if b"grpc-timeout" not in exchange.headers:
            return None
        given = exchange.header(b"grpc-timeout")
        if not re.fullmatch("[0-9]{1,10}[HMSmun]", given):
            raise _malformed("grpc-timeout must be a number and a unit, such as 500m")
        return int(given[:-1]) * _GRPC_UNITS[given[-1]]

    def end(self, error: ApiError | None) -> bytes:
        lines = [f"grpc-status: {error.code.value[0] if error else 0}"]
        if error is not None:
            lines.append(f"grpc-message: {quote(error.message)}")
            if error.reason:
                lines.append(f"grpc-status-details-bin: {_base64(status_bytes(error))}")
                lines.append(f"azul-reason: {error.reason}")
        return self.wrap("".join(f"{line}\r\n" for line in lines).encode(), _GRPC_WEB_END)


class GrpcWebText(GrpcWeb):
    """The same in base64, which Google's client for browsers needs for a stream."""

    def unwrap(self, exchange: Exchange) -> bytes:
        try:
            return self._open(base64.b64decode(_body(exchange)), exchange)
        except binascii.Error:
            raise _malformed("the body is not base64") from None

    def wrap(self, message: bytes, flags: int = 0) -> bytes:
        return base64.b64encode(super().wrap(message, flags))


def _by_type(dialect: type[Dialect], *content_types: str) -> dict[bytes, Dialect]:
    return {name.encode(): dialect(name) for name in content_types}


_GRPC_WEB = {
    **_by_type(GrpcWeb, *(f"application/grpc-web{end}" for end in ("", "+proto", "+json"))),
    **_by_type(GrpcWebText, "application/grpc-web-text", "application/grpc-web-text+proto"),
}
UNARY_DIALECTS = _by_type(Dialect, "application/json", "application/proto") | _GRPC_WEB
STREAM_DIALECTS = (
    _by_type(Enveloped, "application/connect+json", "application/connect+proto") | _GRPC_WEB
)


def _connect_error(error: ApiError) -> dict[str, object]:
    fields: dict[str, object] = {"code": error.code.name.lower(), "message": error.message}
    if error.reason:
        value = _base64(error_info(error).SerializeToString())
        debug = {"reason": error.reason, "domain": DOMAIN}
        fields["details"] = [{"type": "google.rpc.ErrorInfo", "value": value, "debug": debug}]
    return fields


def _body(exchange: Exchange) -> bytes:
    if exchange.body is None:
        raise _too_long()
    return exchange.body


def _unpacked(data: bytes, encoding: bytes | None) -> bytes:
    if encoding == b"gzip":
        data = _gunzipped(data)
    elif encoding and encoding != b"identity":
        raise ApiError("", "a body may be compressed only with gzip", StatusCode.UNIMPLEMENTED)
    if len(data) > MAX_MESSAGE_BYTES:
        raise _too_long()
    return data


def _gunzipped(packed: bytes) -> bytes:
    """Stops one byte past the limit on a request. A body may be several gzip files in a row."""
    data = b""
    for _ in range(_MOST_GZIP_MEMBERS):
        if not packed or len(data) > MAX_MESSAGE_BYTES:
            return data
        unpacker = zlib.decompressobj(wbits=31)
        try:
            data += unpacker.decompress(packed, MAX_MESSAGE_BYTES + 1 - len(data))
        except zlib.error:
            raise _malformed("the body is not gzip") from None
        if not unpacker.eof and len(data) <= MAX_MESSAGE_BYTES:
            raise _malformed("the gzip body is cut short")
        packed = unpacker.unused_data
    raise _malformed(f"a gzip body must have fewer than {_MOST_GZIP_MEMBERS} members")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode().rstrip("=")


# These have no reason, since the request reached no call.


def _malformed(message: str) -> ApiError:
    return ApiError("", message, StatusCode.INVALID_ARGUMENT)


def _too_long() -> ApiError:
    message = f"a request has at most {MAX_MESSAGE_BYTES} bytes"
    return ApiError("", message, StatusCode.RESOURCE_EXHAUSTED)
