"""How a call is wrapped in HTTP: by the Connect protocol, or by gRPC-Web.

https://connectrpc.com/docs/protocol and gRPC's doc/PROTOCOL-WEB.md describe them. The library
connectrpc speaks both, but it adds 17 MB to an install, doubles what HTTP costs a call that waits
for a commit, and lacks gRPC-Web in base64.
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
from azul.service.transport.http.exchange import JSON_TYPE, Exchange, Headers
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

    most_bytes = MAX_MESSAGE_BYTES + _ENVELOPE.size  # of a request's body

    def __init__(self, content_type: str) -> None:
        self.is_json = content_type.endswith("json")
        self.headers: Headers = [(b"content-type", content_type.encode())]

    def timeout(self, exchange: Exchange) -> float | None:
        """The seconds that the caller allows. Raises `ApiError`, as `unwrap` does."""
        if not (given := exchange.headers.get("connect-timeout-ms")):
            return None
        if not re.fullmatch("[0-9]{1,10}", given):
            raise malformed("connect-timeout-ms must be a number of at most 10 digits")
        return int(given) / 1000

    def unwrap(self, body: bytes, exchange: Exchange) -> bytes:
        """The request's message."""
        return _unpacked(body, exchange.headers.get("content-encoding", ""))

    async def fail(self, exchange: Exchange, error: ApiError) -> None:
        status, headers = _HTTP_STATUSES.get(error.code, 500), [*JSON_TYPE]
        if error.reason:
            headers.append((b"azul-reason", error.reason.encode()))
        if status == 401:
            headers.append((b"www-authenticate", b"Bearer"))
        await exchange.respond(status, headers, json.dumps(_connect_error(error)).encode())


class Enveloped(Dialect):
    """A Connect stream. Each message has an envelope, and a last envelope says how it ended."""

    _encoding_header = "connect-content-encoding"

    def wrap(self, message: bytes, flags: int = 0) -> bytes:
        return _ENVELOPE.pack(flags, len(message)) + message

    def end(self, error: ApiError | None) -> bytes:
        ending: dict[str, object] = {}
        if error is not None:
            ending["error"] = _connect_error(error)
            if error.reason:
                ending["metadata"] = {"azul-reason": [error.reason]}
        return self.wrap(json.dumps(ending).encode(), _CONNECT_END)

    async def fail(self, exchange: Exchange, error: ApiError) -> None:
        await exchange.respond(200, self.headers, self.end(error))

    def unwrap(self, body: bytes, exchange: Exchange) -> bytes:
        message = body[_ENVELOPE.size :]
        if body[: _ENVELOPE.size] == _ENVELOPE.pack(0, len(message)):
            return _unpacked(message)
        if body[: _ENVELOPE.size] == _ENVELOPE.pack(_COMPRESSED, len(message)):
            return _unpacked(message, exchange.headers.get(self._encoding_header, ""))
        raise malformed("the body must be one message, after a zero and its length in four bytes")


class GrpcWeb(Enveloped):
    """Its last envelope holds gRPC's trailers. It carries unary calls in the same way."""

    _encoding_header = "grpc-encoding"

    def timeout(self, exchange: Exchange) -> float | None:
        if (given := exchange.headers.get("grpc-timeout")) is None:
            return None
        if not re.fullmatch("[0-9]{1,10}[HMSmun]", given):
            raise malformed("grpc-timeout must be a number and a unit, such as 500m")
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

    most_bytes = Dialect.most_bytes * 4 // 3 + 4

    def unwrap(self, body: bytes, exchange: Exchange) -> bytes:
        try:
            return super().unwrap(base64.b64decode(body), exchange)
        except binascii.Error:
            raise malformed("the body is not base64") from None

    def wrap(self, message: bytes, flags: int = 0) -> bytes:
        return base64.b64encode(super().wrap(message, flags))


def _by_type(dialect: type[Dialect], *content_types: str) -> dict[str, Dialect]:
    return {name: dialect(name) for name in content_types}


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


def _unpacked(data: bytes, encoding: str = "") -> bytes:
    if encoding.lower() == "gzip":
        data = _gunzipped(data)
    elif encoding.lower() not in ("", "identity"):
        raise ApiError("", "a body may be compressed only with gzip", StatusCode.UNIMPLEMENTED)
    if len(data) > MAX_MESSAGE_BYTES:
        raise too_long()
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
            raise malformed("the body is not gzip") from None
        if not unpacker.eof and len(data) <= MAX_MESSAGE_BYTES:
            raise malformed("the gzip body is cut short")
        packed = unpacker.unused_data
    raise malformed(f"a gzip body must have fewer than {_MOST_GZIP_MEMBERS} members")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode().rstrip("=")


# These have no reason, since the request reached no call.


def malformed(message: str) -> ApiError:
    return ApiError("", message, StatusCode.INVALID_ARGUMENT)


def too_long() -> ApiError:
    message = f"a request has at most {MAX_MESSAGE_BYTES} bytes"
    return ApiError("", message, StatusCode.RESOURCE_EXHAUSTED)
