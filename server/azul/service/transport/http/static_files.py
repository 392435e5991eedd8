"""Serves the files of the web table, and a folder of wheels."""

import asyncio
import hashlib
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from azul.service.transport.http.exchange import Exchange

WHEELS = "/wheels/"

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
    (b"cache-control", b"no-cache"),
    (b"content-security-policy", _POLICY),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
)
_PIECE_BYTES = 2**18  # of a download, which is all that a slow reader holds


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

    async def serve(self, exchange: Exchange) -> None:
        path = self._paths.get(self._front_page if exchange.path == "/" else exchange.path)
        if path is None:
            return await exchange.refuse(404, "not_found", "there is no such page")
        body = path.read_bytes()
        tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        headers = [*_HEADERS, (b"content-type", _TYPES[path.suffix]), (b"etag", tag.encode())]
        held = exchange.headers.get("if-none-match", "")  # a list of tags, which may be weak
        if tag in held or held == "*":
            await exchange.respond(304, headers)
        else:
            await exchange.respond(200, headers, body)


async def serve_wheels(exchange: Exchange, folder: Path) -> None:
    """The folder's wheels and sdists as they are now, listed as pip's `--find-links` reads them."""
    found = {path.name: path for end in ("whl", "tar.gz") for path in folder.glob(f"*.{end}")}
    name = exchange.path.removeprefix(WHEELS)
    if not name:
        links = "".join(f'<a href="{link}">{link}</a><br>\n' for link in map(quote, sorted(found)))
        headers = [*_HEADERS, (b"content-type", _TYPES[".html"])]
        return await exchange.respond(200, headers, f"<!doctype html>\n{links}".encode())
    try:
        file = found[name].open("rb")
    except (KeyError, OSError):
        return await exchange.refuse(404, "not_found", "there is no such file")
    with file:
        size = b"%d" % found[name].stat().st_size
        kind = (b"content-type", b"application/octet-stream")
        await exchange.begin(200, [*_HEADERS, kind, (b"content-length", size)])
        while exchange.method == "GET" and (
            data := await asyncio.to_thread(file.read, _PIECE_BYTES)
        ):
            await exchange.write(data)
        await exchange.write(b"", last=True)
