"""Keeps pages of other sites away from the server, unless their origin is allowed."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from azul.service.transport.http.exchange import Exchange

_DEFAULT_PORTS = {"http": 80, "https": 443}
_READABLE_HEADERS = b"azul-reason, grpc-status, grpc-message, grpc-status-details-bin"


def normal_origin(text: str) -> str:
    """An origin as a browser sends it. Raises ValueError if the text is none."""
    if text == "*":
        return text
    try:
        url = urlsplit(text.strip().lower())
        port = url.port
    except ValueError:
        url, port = urlsplit(""), None
    if not url.scheme or not url.hostname or url.path.strip("/") or url.query or url.username:
        raise ValueError(f"{text!r} is not an origin such as https://example.com:8080, or *")
    host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
    suffix = "" if port in (None, _DEFAULT_PORTS.get(url.scheme)) else f":{port}"
    return f"{url.scheme}://{host}{suffix}"


class OriginGuard:
    """Refuses such a page's request outright: CORS alone would only hide the answer from it."""

    def __init__(self, allowed: Iterable[str], loopback_only: bool) -> None:
        self._allowed = {normal_origin(origin).encode() for origin in allowed}
        self._allowed_hosts = {origin.partition(b"://")[2] for origin in self._allowed}
        self._loopback_only = loopback_only

    def lets_pass(self, exchange: Exchange) -> bool:
        """If not, the exchange has been answered: with a refusal, or as a CORS preflight."""
        host, origin = exchange.headers.get(b"host", b"").lower(), exchange.headers.get(b"origin")
        if self._loopback_only and not _names_loopback(host) and host not in self._allowed_hosts:
            # A site can point its own name at 127.0.0.1, and then its pages are of this origin.
            name = exchange.header(b"host")
            message = f"this server is not {name}; behind a proxy, pass --allow-origin"
        elif not origin or origin.lower() == exchange.peer.scheme + b"://" + host:
            return True
        elif origin.lower() in self._allowed or b"*" in self._allowed:
            return _share(exchange, origin)
        else:
            name = exchange.header(b"origin")
            message = f"the origin {name} is not allowed; the server takes --allow-origin"
        exchange.refuse(403, "permission_denied", message)
        return False


@lru_cache(maxsize=16)
def _names_loopback(host: bytes) -> bool:
    try:
        name = urlsplit(f"//{host.decode()}").hostname or ""
        return not host or name.rpartition(".")[2] == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def _share(exchange: Exchange, origin: bytes) -> bool:
    """Values can be sent back as they came, because the parser lets no line break into one."""
    exchange.add_headers(b"access-control-allow-origin: %b\r\nvary: Origin\r\n" % origin)
    if exchange.method != b"OPTIONS":
        exchange.add_headers(b"access-control-expose-headers: %b\r\n" % _READABLE_HEADERS)
        return True
    asked = exchange.headers.get(b"access-control-request-headers", b"")
    exchange.respond(
        204,
        b"access-control-allow-methods: POST\r\n"
        b"access-control-allow-headers: %b\r\n"
        b"access-control-max-age: 7200\r\n" % asked,
    )
    return False
