"""Finds out whether a port is free, and opens it."""

import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from azul.service.config import ServingError

EVERY_IPV4_ADDRESS = "0.0.0.0"


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def bind(host: str, port: int, shared: bool = False) -> socket.socket:
    """A socket on one address of the host, which does not listen yet. Raises `ServingError`.

    Unless it is `shared`, it is refused while anything listens on the port, even a server that
    would share it. The host `::` means every address of IPv6 and IPv4, as it does for gRPC.
    """
    bound = None
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        bound = socket.socket(family)
        if sys.platform != "win32":
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, shared)
        if family == socket.AF_INET6:
            bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        bound.bind(address)
    except (OSError, UnicodeError) as error:
        if bound is not None:
            bound.close()
        cause = getattr(error, "strerror", None) or "that is no host name"
        raise ServingError(f"cannot listen on {host}:{port}: {cause.lower()}") from None
    return bound


def free_address(host: str, port: int, shared: bool = False) -> tuple[str, int]:
    """The host as one numeric address on which the port is free, and for port 0 a free one."""
    with bind(host, port, shared) as probe:
        address: tuple[str, int] = probe.getsockname()[:2]
        return address


@contextmanager
def without_ipv6(host: str, port: int) -> Iterator[None]:
    """gRPC takes 0.0.0.0 to mean IPv6 too, unless that port is taken there. So this takes it."""
    with ExitStack() as stack:
        if host == EVERY_IPV4_ADDRESS:
            with suppress(OSError):  # the machine has no IPv6, or the port is taken already
                taken = stack.enter_context(socket.socket(socket.AF_INET6))
                taken.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
                taken.bind(("::", port))
        yield
