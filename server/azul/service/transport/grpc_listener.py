"""Makes a gRPC server, and gives it a port or a Unix socket, with or without TLS."""

import socket
import ssl
import sys
from pathlib import Path

import grpc

from azul.service.config import MAX_MESSAGE_BYTES, ServerError


def new_server() -> grpc.aio.Server:
    options = {
        "grpc.so_reuseport": 0,  # or a second server would silently share the port
        "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
        # Past these, a burst of new calls is cancelled before any handler sees it.
        "grpc.server.max_pending_requests": 50_000,
        "grpc.server.max_pending_requests_hard_limit": 50_000,
        "grpc.server_max_unrequested_time_in_server": 300,  # seconds
        # Messages are small, so a wider window gains nothing, and each probe costs a round trip.
        "grpc.http2.bdp_probe": 0,
        "grpc.enable_channelz": 0,
        # Notice peers that have vanished, and let clients do the same.
        "grpc.keepalive_time_ms": 60_000,
        "grpc.keepalive_timeout_ms": 60_000,
        "grpc.keepalive_permit_without_calls": 1,
        "grpc.http2.min_ping_interval_without_data_ms": 1000,
        "grpc.http2.max_pings_without_data": 0,
    }
    return grpc.aio.server(options=list(options.items()))


def listen(
    server: grpc.aio.Server, host: str, port: int, tls: tuple[Path, Path] | None = None
) -> str:
    """Returns the address, with the port that was chosen. Raises `ServerError`."""
    address = free_address(host, port)
    if ":" in address:
        address = f"[{address}]"
    return f"{address}:{_add_port(server, f'{address}:{port}', tls)}"


def listen_unix(server: grpc.aio.Server, path: Path, tls: tuple[Path, Path] | None = None) -> str:
    path = path.absolute()
    if path.is_socket():  # gRPC would unlink it, even under a running server
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)) == 0:
                raise ServerError(f"cannot listen on {path}: it is already in use")
    elif path.exists():
        raise ServerError(f"cannot listen on {path}: it exists, and is not a socket")
    else:
        try:
            with socket.socket(socket.AF_UNIX) as probe:
                probe.bind(str(path))
        except OSError as error:
            raise ServerError(f"cannot listen on {path}: {error.strerror or error}") from None
    _add_port(server, f"unix:{path}", tls)
    return f"unix:{path}"


def free_address(host: str, port: int) -> str:
    """The host as one numeric address, on which the port is free.

    Given a name, gRPC is content to bind any one of its addresses; and it never says why it fails.
    """
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        with socket.socket(family) as probe:
            if sys.platform != "win32":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "that is no host name"
        raise ServerError(f"cannot listen on {host}:{port}: {cause.lower()}") from None
    return str(address[0])


def _add_port(server: grpc.aio.Server, address: str, tls: tuple[Path, Path] | None) -> int:
    try:
        if tls is None:
            return server.add_insecure_port(address)
        return server.add_secure_port(address, _credentials(*tls))
    except RuntimeError:
        raise ServerError(f"cannot listen on {address}") from None


def _credentials(cert: Path, key: Path) -> grpc.ServerCredentials:
    try:
        pair = (key.read_bytes(), cert.read_bytes())
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except ssl.SSLError:
        message = f"{cert} and {key} are not a PEM certificate and its unencrypted key"
        raise ServerError(message) from None
    except OSError as error:
        raise ServerError(f"cannot read {error.filename}: {error.strerror}") from None
    return grpc.ssl_server_credentials([pair])
