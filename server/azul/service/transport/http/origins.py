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
    if "*" in url.hostname.removeprefix("*."):
        raise ValueError(f"in {text!r}, * may stand only first, as in https://*.example.com")
    host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
    suffix = "" if port in (None, _DEFAULT_PORTS.get(url.scheme)) else f":{port}"
    return f"{url.scheme}://{host}{suffix}"


class OriginGuard:
    """Refuses such a page's request outright: CORS alone would only hide the answer from it."""

    def __init__(self, allowed: Iterable[str], local_only: bool) -> None:
        self._allowed = {normal_origin(origin) for origin in allowed}
        self._allowed_hosts = {origin.partition("://")[2] for origin in self._allowed} - {""}
        self._local_only = local_only

    async def lets_pass(self, exchange: Exchange) -> bool:
        """If not, the exchange has been answered: with a refusal, or as a CORS preflight."""
        headers = exchange.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if "," in host or not (host or exchange.scope["http_version"] == "1.0"):
            await exchange.refuse(400, "invalid_argument", "a request needs one Host header")
            return False
        if self._local_only and not _names_loopback(host) and not _among(host, self._allowed_hosts):
            # A site can point its own name at 127.0.0.1, and then its pages are of this origin.
            message = f"this server is not {host}; behind a proxy, pass --behind-proxy"
        elif not origin or _is_own_page(exchange, origin, host):
            return True
        elif _among(origin, self._allowed):
            return await _share(exchange)
        else:
            message = f"the origin {origin} is not allowed; the server takes --allow-origin"
        await exchange.refuse(403, "permission_denied", message)
        return False


def forwarded_by_plain_nginx(exchange: Exchange) -> bool:
    """By default nginx adds no header. But it asks in HTTP/1.0 to close, which that does anyway."""
    old = exchange.scope["http_version"] == "1.0"
    return old and exchange.headers.get("connection") == "close"


def _is_own_page(exchange: Exchange, origin: str, host: str) -> bool:
    """A proxy may have ended the page's TLS. It may have changed `Host` too, so ask the browser."""
    if exchange.headers.get("sec-fetch-site") == "same-origin":
        return True
    plain = exchange.scope["scheme"] in ("http", "ws")
    return origin == f"https://{host.removesuffix(':443')}" or (
        plain and origin == f"http://{host}"
    )


def _among(name: str, patterns: set[str]) -> bool:
    """The one `*` of a pattern stands for any text."""
    parts = (pattern.split("*") for pattern in patterns if "*" in pattern)
    return name in patterns or any(name.startswith(a) and name.endswith(b) for a, b in parts)


@lru_cache(maxsize=16)
def _names_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return not host or name.rpartition(".")[2] == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


async def _share(exchange: Exchange) -> bool:
    """Values can be sent back as they came, because the parser lets no line break into one."""
    exchange.shared_headers = [
        (b"access-control-allow-origin", exchange.headers["origin"].encode("latin-1")),
        (b"access-control-expose-headers", _READABLE_HEADERS),
        (b"vary", b"Origin"),
    ]
    if exchange.method != "OPTIONS":
        return True
    asked = exchange.headers.get("access-control-request-headers", "")
    allowing = [
        (b"access-control-allow-methods", b"POST"),
        (b"access-control-allow-headers", asked.encode("latin-1")),
        (b"access-control-max-age", b"7200"),
    ]
    await exchange.respond(204, allowing)
    return False
