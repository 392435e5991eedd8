"""Makes a gRPC server, and gives it a port or a Unix socket, with or without TLS."""

import socket
import sys
from pathlib import Path

import grpc

from azul.service.config import MAX_MESSAGE_BYTES, ServingError
from azul.service.transport.ports import EVERY_IPV4_ADDRESS, free_address, joined, without_ipv6
from azul.service.transport.tls import Tls


def new_server(shared: bool = False) -> grpc.aio.Server:
    """Only if it is `shared` can other processes listen on its port. That is gRPC's default."""
    options = {
        "grpc.so_reuseport": int(shared),
        "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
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


def listen(
    server: grpc.aio.Server,
    host: str,
    port: int,
    tls: tuple[Path, Path] | None = None,
    shared: bool = False,
) -> str:
    """Returns the address, with the port that was chosen. Raises `ServingError`."""
    # Given a name, gRPC binds any one of its addresses, and it never says why it fails.
    address, free_port = free_address(host, port, shared)
    if address == EVERY_IPV4_ADDRESS:
        port = free_port  # `without_ipv6` must know it
    with without_ipv6(address, port):
        return joined(address, _add_port(server, joined(address, port), tls))


def listen_unix(server: grpc.aio.Server, path: Path, tls: tuple[Path, Path] | None = None) -> str:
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
