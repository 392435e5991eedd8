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
from operator import attrgetter
from typing import Any, Protocol

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from azul.match import Match, Moved, match_from_record
from azul.rules import Effect, Record
from azul.v1 import event_pb2
from azul.v1.bot_service_pb2 import Review
from azul.wire.effects import effect_to_proto
from azul.wire.events import event_to_proto
from azul.wire.matches import summary_to_proto
from azul.wire.moves import move_to_proto
from azul.wire.state import layout_to_proto

_without_scoring = attrgetter(
    "color", "taken", "to_line", "to_floor", "discarded", "to_center",
    "takes_marker", "fills_line", "floor_cost", "wall_points",
)  # fmt: skip


class BotThought(Protocol):
    """An `azul.games.thoughts.Thought`, which lies in a layer above this one."""

    @property
    def seat(self) -> int: ...
    @property
    def turn(self) -> int: ...
    @property
    def value(self) -> float | None: ...
    @property
    def note(self) -> str: ...
    @property
    def stderr(self) -> str: ...


class Packer:
    """Packs the games of one page. Ask for `parts` after the last game."""

    def __init__(self) -> None:
        self._parts: list[dict[str, Any]] = []
        self._indexes: dict[object, int] = {}

    def game(
        self, record: Record, reviews: Sequence[Review] = (), thoughts: Sequence[BotThought] = ()
    ) -> str:
        match = match_from_record(record)
        summary = summary_to_proto(match)
        for seat, name in zip(summary.seats, record.players, strict=True):
            seat.name = name
        wall = match.game.rules.wall
        if wall not in self._indexes:
            self._add(wall, layout_to_proto(wall))
        return deflate(
            {
                "match": _json(summary),
                "layout": self._indexes[wall],
                "start": record.start().position(),
                "frames": self._frames(match),
                "record": str(record),
                "reviews": [_json(review) for review in reviews],
                "thoughts": [_thought_json(thought) for thought in thoughts],
            }
        )

    def parts(self) -> str:
        return deflate(self._parts)

    def _frames(self, match: Match) -> list[list[object]]:
        frames: list[list[object]] = []
        told = Match(match.settings)
        for entry in match.log:
            what: Sequence[object]
            if isinstance(entry, Moved):
                what = self._parts_of(told.game.preview(entry.move))
            else:
                what = [_json(event_to_proto(told, entry))]
            told.apply(entry)
            frames.append([told.game.position(), *what])
        return frames

    def _parts_of(self, effect: Effect) -> list[int]:
        keys = [effect.move, _without_scoring(effect), *effect.scoring]
        if not all(key in self._indexes for key in keys):
            moved = event_pb2.Moved(
                move=move_to_proto(effect.move),
                notation=str(effect.move),
                chooser=event_pb2.CHOOSER_RECORD,
            )
            message = effect_to_proto(effect)
            steps = list(message.scoring)
            del message.scoring[:]
            for key, part in zip(keys, [moved, message, *steps], strict=True):
                if key not in self._indexes:
                    self._add(key, part)
        return [self._indexes[key] for key in keys]

    def _add(self, key: object, part: Message) -> None:
        self._indexes[key] = len(self._parts)
        self._parts.append(_json(part))


def deflate(value: object) -> str:
    """JSON, compressed by gzip, in base 64. No character of it means anything in HTML."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _json(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def _thought_json(thought: BotThought) -> dict[str, object]:
    return {name: getattr(thought, name) for name in ("seat", "turn", "value", "note", "stderr")}
