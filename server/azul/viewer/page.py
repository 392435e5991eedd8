"""The web table's replay viewer, packed with its games into HTML that needs no other file."""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Protocol

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from azul.rules import Move, Record
from azul.v1.game_pb2 import Board, Factory, GameState
from azul.wire.matches import record_to_replay
from azul.wire.moves import move_to_proto


class _Candidate(Protocol):
    """What the viewer shows of an `azul.Candidate`, which lies in a layer above this one."""

    @property
    def move(self) -> Move: ...
    @property
    def value(self) -> float: ...


def replay_page(record: Record, analysis: Sequence[Sequence[_Candidate]] | None = None) -> str:
    """A whole page that replays a record. `analysis` has each move's candidates, best first."""
    return _page(" – ".join(record.players), _pack(record, analysis or ()))


def embedded_viewer(games: Mapping[str, Record]) -> str:
    """HTML for the end of a page's body. A click on an element of that page whose `data-azul-game`
    is one of the keys then replays that game. The page must allow inline scripts and styles."""
    data = {"page": _page("Replay", ""), "games": {k: _pack(game, ()) for k, game in games.items()}}
    text = json.dumps(data).replace("<", "\\u003c")
    return (
        f"<style>{_read('bundled/launcher.css')}</style>\n"
        f'<script type="application/json" id="azul-games">{text}</script>\n'
        f'<script type="module">{_read("bundled/launcher.js")}</script>\n'
    )


def _page(title: str, game: str) -> str:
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
<body data-game="{game}">
<noscript>The viewer needs JavaScript.</noscript>
<script type="module">{script}</script>
</body>
</html>
"""


def _pack(record: Record, analysis: Sequence[Sequence[_Candidate]]) -> str:
    """The game as `viewer.js` unpacks it: the API's own JSON, compressed."""
    replay = record_to_replay(record)
    frames = [
        {"event": _json(frame.event), "state": _state(frame.state)} for frame in replay.frames
    ]
    game = {
        "replay": {"match": _json(replay.match), "start": _json(replay.start), "frames": frames},
        "analysis": [
            [
                {"move": _json(move_to_proto(c.move)), "notation": str(c.move), "value": c.value}
                for c in candidates
            ]
            for candidates in analysis
        ],
    }
    text = json.dumps(game, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _json(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def _state(state: GameState) -> dict[str, Any]:
    """Empties parts of the message. Most of them are as in the frame before, and a report holds
    thousands of frames, so each is converted only once."""
    parts = {
        "boards": [_part(Board.FromString, b.SerializeToString()) for b in state.boards],
        "factories": [_part(Factory.FromString, f.SerializeToString()) for f in state.factories],
    }
    del state.boards[:], state.factories[:]
    return _json(state) | parts


@lru_cache(maxsize=256)
def _part(read: Callable[[bytes], Message], serialized: bytes) -> dict[str, Any]:
    return _json(read(serialized))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@cache
def _read(path: str) -> str:
    """A file of the web table. `make generate` writes those under `bundled`."""
    return files("azul_table").joinpath(*path.split("/")).read_text(encoding="utf-8")
