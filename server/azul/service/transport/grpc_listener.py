"""The one way to listen for gRPC calls: on a port or a Unix socket, with or without TLS."""

import socket
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pool

from azul.service.config import MAX_MESSAGE_BYTES, Listening, ServingError
from azul.service.transport.grpc_acceptors import accept_many
from azul.service.transport.grpc_binding import AdmitIfLarge, GrpcBinding
from azul.service.transport.ports import EVERY_IPV4_ADDRESS, free_address, joined, without_ipv6
from azul.service.transport.tls import Tls

# gRPC accepts the calls of each registered method from a queue of their own, so that a burst of one
# holds up no other. Each such queue adds to the cost of every call, so the rest share one.
_BUSIEST = ("CreateMatch", "JoinMatch", "SubmitMove", "Play")


class GrpcListener:
    """Serves each handler at its path, such as `/azul.v1.BotService/Analyze`.

    `GrpcBinding` says what a handler is. Make the listener on the loop that will run them.
    """

    def __init__(
        self,
        where: Listening,
        handlers: Mapping[str, Any],
        admit_if_large: AdmitIfLarge | None = None,
        max_message_bytes: int = MAX_MESSAGE_BYTES,
    ) -> None:
        self._where = where
        self.server = _new_server(where.shares_ports, max_message_bytes)
        self._busiest: dict[str, Any] = {}
        binding, services = GrpcBinding(where, admit_if_large), dict[str, Any]()
        for path, handler in handlers.items():
            service, name = path[1:].split("/")
            method = descriptor_pool.Default().FindMethodByName(f"{service}.{name}")
            bound = services.setdefault(service, {})[name] = binding.bind(method, handler)
            if name in _BUSIEST:
                self._busiest[path] = bound
                self.server.add_registered_method_handlers(service, {name: bound})
        self.server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(*each) for each in services.items()]
        )

    async def start(self) -> str:
        """Returns the address, with the port that was chosen. Raises `ServingError`."""
        where = self._where
        where.check()
        if where.unix is not None:
            address = _listen_unix(self.server, where.unix, where.tls)
        else:
            address = _listen(self.server, where)
        await self.server.start()
        accept_many(self.server, self._busiest)
        return address

    async def stop(self, seconds: float) -> None:
        """Waits up to that long for the calls that are under way."""
        await self.server.stop(seconds)


def _new_server(shared: bool, max_message_bytes: int) -> grpc.aio.Server:
    """Only if it is `shared` can other processes listen on its port. That is gRPC's default."""
    options = {
        "grpc.so_reuseport": int(shared),
        "grpc.max_receive_message_length": max_message_bytes,
        # Past these, a burst of new calls is cancelled before any handler sees it.
        "grpc.server.max_pending_requests": 50_000,
        "grpc.server.max_pending_requests_hard_limit": 50_000,
        "grpc.server_max_unrequested_time_in_server": 300,  # seconds
        # Messages are small, so a wider window gains nothing, and each probe costs a round trip.
        "grpc.http2.bdp_probe": 0,
        "grpc.enable_channelz": 0,
        # Notice peers that have vanished, and let clients do the same. The pings also keep a proxy
        # from ending an idle stream, which nginx does after 60 silent seconds.
        "grpc.keepalive_time_ms": 45_000,
        "grpc.keepalive_timeout_ms": 60_000,
        "grpc.keepalive_permit_without_calls": 1,
        "grpc.http2.min_ping_interval_without_data_ms": 1000,
        "grpc.http2.max_pings_without_data": 0,
    }
    return grpc.aio.server(options=list(options.items()))


def _listen(server: grpc.aio.Server, where: Listening) -> str:
    # Given a name, gRPC binds any one of its addresses, and it never says why it fails.
    address, free_port = free_address(where.host, where.port, where.shares_ports)
    port = free_port if address == EVERY_IPV4_ADDRESS else where.port  # `without_ipv6` must know it
    with without_ipv6(address, port):
        return joined(address, _add_port(server, joined(address, port), where.tls))


def _listen_unix(server: grpc.aio.Server, path: Path, tls: tuple[Path, Path] | None) -> str:
    if sys.platform == "win32":
        raise ServingError("--unix is not available on Windows: use --port")
    path = path.absolute()
    if path.is_socket():  # gRPC would unlink it, even under a running server
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)) == 0:
                raise ServingError(f"cannot listen on {path}: it is already in use")
    elif path.exists():
        raise ServingError(f"cannot listen on {path}: it exists, and is not a socket")
    else:
        try:
            with socket.socket(socket.AF_UNIX) as probe:
                probe.bind(str(path))
        except OSError as error:
            raise ServingError(f"cannot listen on {path}: {error.strerror or error}") from None
    _add_port(server, f"unix:{path}", tls)
    return f"unix:{path}"


def _add_port(server: grpc.aio.Server, address: str, tls: tuple[Path, Path] | None) -> int:
    try:
        if tls is None:
            return server.add_insecure_port(address)
        files = Tls(*tls)
        credentials = grpc.ssl_server_credentials([(files.key, files.chain)])
        return server.add_secure_port(address, credentials)
    except RuntimeError:
        raise ServingError(f"cannot listen on {address}") from None
