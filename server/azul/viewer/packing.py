"""Packs games small enough that a page can hold thousands. js/packed/unpack.js reads them.

The page holds no rule, so it needs the state after each event, and what each move does. A state is
packed as its position's text. A move, its effect and each step of its scoring are *parts*: messages
that recur from game to game, are stored once for the whole page, and are named by their index.

A frame is `[position, event]`, or for a move `[position, move, effect, *steps of scoring]`.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, lru_cache
from typing import Any, ClassVar, Protocol

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from azul.match import Dealt, Match, Moved, match_from_record
from azul.rules import Game, Move, Record, Rules
from azul.v1 import event_pb2
from azul.v1.bot_service_pb2 import Review
from azul.wire.effects import write_dealt_event, write_effect_without_scoring, write_step
from azul.wire.events import event_to_proto
from azul.wire.matches import summary_to_proto
from azul.wire.moves import move_to_proto
from azul.wire.state import layout_to_proto
from azul.wire.writers import JsonWriter


class BotThought(Protocol):
    """An `azul.games.thoughts.Thought`, which lies in a layer above this one."""

    __dataclass_fields__: ClassVar[dict[str, Any]]


class Packer:
    """Packs the games of one page. Ask for `parts` after the last game."""

    def __init__(self) -> None:
        self._parts: dict[bytes, int] = {}  # the JSON of each, and its index

    def game(
        self,
        record: Record,
        reviews: Sequence[Review] = (),
        thoughts: Sequence[BotThought] = (),
    ) -> str:
        match = match_from_record(record)
        summary = summary_to_proto(match)
        for seat, name in zip(summary.seats, record.players, strict=True):
            seat.name = name
        return deflate(
            {
                "match": _json(summary),
                "layout": self._index_of(_layout_json(match.game.rules)),
                "start": record.start().position(),
                "frames": self._frames(match),
                "record": str(record),
                "reviews": [_json(review) for review in reviews],
                "thoughts": [asdict(thought) for thought in thoughts],
            }
        )

    def parts(self) -> str:
        return deflate([json.loads(part) for part in self._parts])

    def _frames(self, match: Match) -> list[list[object]]:
        frames: list[list[object]] = []
        told = Match(match.settings)
        for entry in match.log:
            what: Sequence[object]
            if isinstance(entry, Moved):
                what = self._parts_of(told.game, entry.move)
            elif isinstance(entry, Dealt):
                out = JsonWriter()
                write_dealt_event(out, told, entry)
                what = [json.loads(out.finish())]
            else:
                what = [_json(event_to_proto(told, entry))]
            told.apply(entry)
            frames.append([told.game.position(), *what])
        return frames

    def _parts_of(self, game: Game, move: Move) -> list[int]:
        effect, out = game.preview_fields(move), JsonWriter()
        write_effect_without_scoring(out, effect, game.special_effect(move))
        parts = [_moved_json(move), out.finish()]
        for step in effect[-1]:
            out = JsonWriter()
            write_step(out, step)
            parts.append(out.finish())
        return [self._index_of(part) for part in parts]

    def _index_of(self, part: bytes) -> int:
        return self._parts.setdefault(part, len(self._parts))


@cache
def _moved_json(move: Move) -> bytes:
    chooser = event_pb2.CHOOSER_RECORD
    moved = event_pb2.Moved(move=move_to_proto(move), notation=str(move), chooser=chooser)
    return json.dumps(_json(moved)).encode()


@lru_cache(maxsize=16)
def _layout_json(rules: Rules) -> bytes:
    return json.dumps(_json(layout_to_proto(rules))).encode()


def deflate(value: object) -> str:
    """JSON, compressed by gzip, in base 64. No character of it means anything in HTML."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _json(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True)
