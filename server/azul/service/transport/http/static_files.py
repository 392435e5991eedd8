"""Serves the files of the web table."""

import hashlib
from importlib.resources import files
from pathlib import Path

from azul.service.transport.http.exchange import Exchange

# Not `mimetypes`, which reads the system's settings, and those can be wrong for .js.
_TYPES = {
    ".css": b"text/css; charset=utf-8",
    ".html": b"text/html; charset=utf-8",
    ".js": b"text/javascript; charset=utf-8",
    ".json": b"application/json",
    ".png": b"image/png",
    ".svg": b"image/svg+xml",
}
_POLICY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_HEADERS = (
    b"cache-control: no-cache\r\n"
    b"content-security-policy: %b\r\n"
    b"referrer-policy: same-origin\r\n"
    b"x-content-type-options: nosniff\r\n" % _POLICY
)


class TableFiles:
    """Looks paths up in a list made at the start, so that no request can name another file."""

    def __init__(self, front_page: str) -> None:
        self._front_page = f"/{front_page}"
        root = Path(str(files("azul_table"))) / "static"
        self._paths = {
            f"/{path.relative_to(root).as_posix()}": path
            for path in root.rglob("*")
            if path.suffix in _TYPES
        }

    def serve(self, exchange: Exchange) -> None:
        path = self._paths.get(self._front_page if exchange.path == "/" else exchange.path)
        if path is None:
            exchange.refuse(404, "not_found", "there is no such page")
            return
        body = path.read_bytes()
        tag = b'"%b"' % hashlib.sha256(body).hexdigest()[:16].encode()
        headers = _HEADERS + b"content-type: %b\r\netag: %b\r\n" % (_TYPES[path.suffix], tag)
        if exchange.headers.get(b"if-none-match") == tag:
            exchange.respond(304, headers)
        else:
            exchange.respond(200, headers, body)
