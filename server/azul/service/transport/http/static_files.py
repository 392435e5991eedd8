"""Serves the files of the web table."""

import hashlib
from importlib.resources import files
from pathlib import Path

from azul.service.transport.http.asgi import Receive, Scope, Send, header, refuse, respond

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
_HEADERS = [
    (b"cache-control", b"no-cache"),
    (b"content-security-policy", _POLICY),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


class TableFiles:
    """Looks paths up in a list made at the start, so that no request can name another file."""

    def __init__(self) -> None:
        root = Path(str(files("azul_table"))) / "static"
        self._paths = {
            f"/{path.relative_to(root).as_posix()}": path
            for path in root.rglob("*")
            if path.suffix in _TYPES
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = self._paths.get("/index.html" if scope["path"] == "/" else scope["path"])
        if path is None:
            await refuse(send, 404, "not_found", "there is no such page")
            return
        body = path.read_bytes()
        tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        headers = [*_HEADERS, (b"content-type", _TYPES[path.suffix]), (b"etag", tag.encode())]
        if header(scope, b"if-none-match") == tag:
            await respond(send, 304, headers)
        else:
            await respond(send, 200, headers, body)
