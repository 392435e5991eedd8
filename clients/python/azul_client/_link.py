"""Where the server is, how to reach it, and when to try again. It does no I/O on the network."""

import os
import random
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from azul.v1 import (
    bot_service_pb2,
    league_pb2,
    match_service_pb2,
    rules_service_pb2,
    server_service_pb2,
    testing_service_pb2,
    tournament_pb2,
)
from azul_client._errors import AzulError, UnavailableError, from_rpc, invalid

# Longer than any call but a poll or an analysis, which add their own time.
ATTEMPT_SECONDS = 30.0
# A server keeps a client that does not say this from a game whose moves it could not read.
UNDERSTANDS = ("azul-understands", "special_factories")

_SERVICE_FILES = (
    match_service_pb2,
    rules_service_pb2,
    bot_service_pb2,
    server_service_pb2,
    testing_service_pb2,
    tournament_pb2,
    league_pb2,
)
_JITTER = random.Random()  # its own, so that a retry leaves a seeded bot's choices alone
_ADDRESS = re.compile(r"unix:.+|(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]+):(?P<port>[0-9]{1,5})")
_LOOPBACK = re.compile(r"localhost|127\.[0-9.]+|\[::1\]")
_OPTIONS = (
    # gRPC's own backoff grows to two minutes, and is shared by all channels to one address.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # Despite its name, this limits one attempt to connect.
    ("grpc.min_reconnect_backoff_ms", 5000),
    # Notices a connection that died in silence under a waiting stream. gRPC's core waits for a
    # ping's answer as long as its own ping timeout says, whatever the keepalive timeout is.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_receive_message_length", 64 << 20),
)


class Link:
    """The settings of one client, and whether its server has ever answered."""

    def __init__(
        self,
        address: str | None,
        api_key: str | None,
        tls: bool | str | os.PathLike[str],
        connect_seconds: float,
        retry_seconds: float,
        interceptors: Sequence[Any],
    ) -> None:
        self.interceptors = list(interceptors)
        self.address = str(address or os.environ.get("AZUL_SERVER") or "127.0.0.1:50051").strip()
        found = _ADDRESS.fullmatch(self.address)
        if not found or not 0 < int(found["port"] or 1) < 65536:
            raise invalid(f"{self.address!r:.80} is not an address: write HOST:PORT or unix:PATH")
        self._local = not found["host"] or bool(_LOOPBACK.fullmatch(found["host"]))
        key = (os.environ.get("AZUL_API_KEY", "") if api_key is None else api_key).strip()
        if not (key.isascii() and key.isprintable()):
            raise invalid("an API key holds only printable ASCII characters")
        self.metadata = (UNDERSTANDS, ("authorization", f"Bearer {key}")) if key else (UNDERSTANDS,)
        self._credentials = _credentials(tls)
        self.connect_seconds = min(connect_seconds, retry_seconds)
        self.retry_seconds = retry_seconds
        self.reached = False

    def open_channel(self) -> Any:
        return grpc.intercept_channel(self._connect(grpc), *self.interceptors)

    def open_asyncio_channel(self) -> Any:
        return self._connect(grpc.aio, interceptors=self.interceptors)

    def _connect(self, library: Any, **more: Any) -> Any:
        options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not self._local))]
        if self._credentials is None:
            return library.insecure_channel(self.address, options, **more)
        return library.secure_channel(self.address, self._credentials, options, **more)


@dataclass(slots=True)
class Call:
    """A unary request, what to make of its reply, and how to repeat it."""

    request: Message
    result: Callable[[Any], Any]
    waits: float = 0.0  # seconds that the server may rightly take
    repeatable: bool = True
    done_if_fails_with: str | None = None
    done_if_repeat_fails_with: str | None = None


class Attempts:
    """The failures of one call or stream. Each gives a pause before the next try, or raises."""

    def __init__(self, link: Link, call: Call | None = None) -> None:
        self._link = link
        self._call = call
        self.got_through()

    def got_through(self) -> None:
        self._since: float | None = None
        self._pause = 0.025

    def server_answered(self) -> None:
        """The outage is over. The pauses go on growing until the stream itself gets through."""
        self._since = None

    def took_effect(self, failure: grpc.RpcError) -> bool:
        """Whether the call has done its job all the same, as when an earlier attempt worked."""
        if self._call is None:
            return False
        reason = from_rpc(failure).reason
        self._link.reached |= bool(reason)
        repeated = self._since is not None and reason == self._call.done_if_repeat_fails_with
        return repeated or reason == self._call.done_if_fails_with

    def failed(self, failure: grpc.RpcError) -> float:
        return self.refused(from_rpc(failure))

    def refused(self, error: AzulError) -> float:
        link, now = self._link, time.monotonic()
        link.reached |= bool(error.reason)
        repeatable = self._call is None or self._call.repeatable
        if self._since is None:
            self._since = now
        left = self._since + (link.retry_seconds if link.reached else link.connect_seconds) - now
        passing = error.reason == "RATE_LIMITED" or (
            isinstance(error, UnavailableError) and repeatable
        )
        if left <= 0 or not passing:
            raise self._explained(error) from None
        self._pause = min(2 * self._pause, 1.0)
        return min(left, self._pause * _JITTER.uniform(0.5, 1.0))

    def _explained(self, error: AzulError) -> AzulError:
        if error.reason or not isinstance(error, UnavailableError):
            return error
        link = self._link
        cause = error.message.rpartition("last error: ")[2]
        if link.reached:
            message = f"lost the server at {link.address}: {cause}"
        else:
            message = (
                f"cannot reach a server at {link.address}: check the address, that `azul serve`"
                f" runs there, and that both sides agree on TLS ({cause})"
            )
        return UnavailableError("", message, grpc.StatusCode.UNAVAILABLE)


def method_for(channel: Any, request: type[Message]) -> Any:
    """The channel's callable for the one RPC that takes this type of request."""
    method = methods()[request.DESCRIPTOR.full_name]
    kind = "_".join(
        "stream" if streams else "unary"
        for streams in (method.client_streaming, method.server_streaming)
    )
    return getattr(channel, kind)(
        path_of(method),
        request_serializer=request.SerializeToString,
        response_deserializer=GetMessageClass(method.output_type).FromString,
    )


def path_of(method: Any) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


@cache
def methods() -> dict[str, Any]:
    """Every RPC's descriptor, by the full name of its request."""
    return {
        method.input_type.full_name: method
        for module in _SERVICE_FILES
        for service in module.DESCRIPTOR.services_by_name.values()
        for method in service.methods
    }


def _credentials(tls: bool | str | os.PathLike[str]) -> grpc.ChannelCredentials | None:
    if isinstance(tls, bool):
        return grpc.ssl_channel_credentials() if tls else None
    try:
        certificates = Path(tls).read_bytes()
    except OSError as error:
        raise invalid(f"cannot read the certificate {tls}: {error.strerror}") from None
    if b"-----BEGIN CERTIFICATE-----" not in certificates:
        raise invalid(f"{tls} holds no certificate in PEM form")
    return grpc.ssl_channel_credentials(certificates.removeprefix(b"\xef\xbb\xbf"))
