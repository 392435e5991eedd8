"""The web table's replay viewer, packed with its games into HTML that needs no other file."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files

from azul.rules import Record
from azul.v1.bot_service_pb2 import Review
from azul.viewer.packing import BotThought, Packer


def replay_page(
    record: Record, reviews: Sequence[Review] = (), thoughts: Sequence[BotThought] = ()
) -> str:
    """A whole page that replays a record, with a review of each move and what its bots thought."""
    packer = Packer()
    game = packer.game(record, reviews, thoughts)
    return _page(" – ".join(record.players), game, packer.parts())


def embedded_viewer(
    games: Mapping[str, Record] | Iterable[tuple[str, Record]],
    thoughts: Mapping[str, Sequence[BotThought]] | None = None,
) -> str:
    """HTML for the end of a page's body. A click on an element of that page whose `data-azul-game`
    is one of the keys then replays that game. The page must allow inline scripts and styles."""
    packer = Packer()
    packed = {
        key: packer.game(record, thoughts=(thoughts or {}).get(key, ()))
        for key, record in (games.items() if isinstance(games, Mapping) else games)
    }
    data = {"page": _page("Replay", "", packer.parts()), "games": packed}
    text = json.dumps(data).replace("<", "\\u003c")
    return (
        f"<style>{_read('bundled/launcher.css')}</style>\n"
        f'<script type="application/json" id="azul-games">{text}</script>\n'
        f"{inline_script('launcher')}"
    )


def inline_script(name: str) -> str:
    """An element that runs one of the bundles of clients/web/bundle.js."""
    return f'<script type="module">{_read(f"bundled/{name}.js")}</script>\n'


def _page(title: str, game: str, parts: str) -> str:
    script, style = _read("bundled/viewer.js"), _read("bundled/viewer.css")
    icon = base64.b64encode(_read("static/art/blue.svg").encode()).decode()
    policy = (
        f"default-src 'none'; img-src data:; script-src {_hash(script)}; style-src {_hash(style)}"
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>{style}</style>
</head>
<body data-game="{game}" data-parts="{parts}">
<noscript>The viewer needs JavaScript.</noscript>
<script type="module">{script}</script>
</body>
</html>
"""


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@cache
def _read(path: str) -> str:
    """A file of the web table. `make generate` writes those under `bundled`."""
    return files("azul_table").joinpath(*path.split("/")).read_text(encoding="utf-8")
