"""Moves, rules, clocks and deals as people write them, turned into messages."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from google.protobuf.message import Message

from azul.v1 import game_pb2, match_pb2, rules_pb2
from azul_client._errors import invalid

_LETTERS = "BYRKW"
_NOTATION = re.compile(r"([1-9C])([BYRKW])([1-5F])|([1-5])@([1-5])|([BYRKW])>([1-9])")


@dataclass(frozen=True)
class Clock:
    """Time limits: a limit a move, a reserve with an increment, or both. 0 means no such limit."""

    move_seconds: float = 0.0
    reserve_seconds: float = 0.0
    increment_seconds: float = 0.0
    startup_seconds: float = 0.0
    on_timeout: Literal["forfeit", "fallback"] = "forfeit"


def parse_move(move: object) -> game_pb2.Move:
    """The message for notation such as `3R2`, `2@4` or `R>1`, or for anything whose str is that."""
    if isinstance(move, game_pb2.Move):
        return move
    found = _NOTATION.fullmatch("".join(unicodedata.normalize("NFKC", str(move)).upper().split()))
    if not found:
        raise invalid(f"{move!r:.40} is not a move such as 3R2, CKF, 2@4 or R>1", "MALFORMED_MOVE")
    source, color, destination, line, column, sent, neighbor = found.groups()
    if sent:
        return game_pb2.Move(send=game_pb2.Send(color=_color(sent), factory=int(neighbor)))
    if line:
        return game_pb2.Move(place=game_pb2.Place(line=int(line), column=int(column)))
    take = game_pb2.Take(color=_color(color))
    if source == "C":
        take.center = True
    else:
        take.factory = int(source)
    if destination == "F":
        take.floor = True
    else:
        take.line = int(destination)
    return game_pb2.Move(take=take)


def format_move(move: game_pb2.Move) -> str:
    """A move as text, such as `3R2`."""
    if move.HasField("place"):
        return f"{move.place.line}@{move.place.column}"
    if move.HasField("send") and 1 <= move.send.color <= 5:
        return f"{_LETTERS[move.send.color - 1]}>{move.send.factory}"
    take = move.take
    if not (1 <= take.color <= 5 and (take.factory or take.center) and (take.line or take.floor)):
        raise invalid("a take needs a source, a color and a destination", "MALFORMED_MOVE")
    return f"{take.factory or 'C'}{_LETTERS[take.color - 1]}{take.line or 'F'}"


def rules_message(rules: object) -> rules_pb2.Rules | None:
    """For text such as `house wall=gray`, which the server reads."""
    if rules is None or isinstance(rules, rules_pb2.Rules):
        return rules
    return rules_pb2.Rules(text=str(rules).strip())


def clock_message(clock: Clock | match_pb2.Clock | float | None) -> match_pb2.Clock | None:
    if clock is None or isinstance(clock, match_pb2.Clock):
        return clock
    if isinstance(clock, int | float):
        return match_pb2.Clock(move_seconds=clock)
    message = match_pb2.Clock(
        move_seconds=clock.move_seconds,
        reserve_seconds=clock.reserve_seconds,
        increment_seconds=clock.increment_seconds,
        startup_seconds=clock.startup_seconds,
    )
    message.on_timeout = enum_value(message, "on_timeout", clock.on_timeout)
    return message


def deal_text(deal: str | Sequence[str]) -> str:
    """A deal as a record writes it."""
    return deal if isinstance(deal, str) else " ".join(tiles or "-" for tiles in deal)


def enum_value(message: Message, field: str, word: str) -> Any:
    """The number of the field's enum value that has this name after its prefix."""
    enum = message.DESCRIPTOR.fields_by_name[field].enum_type
    assert enum is not None
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    numbers = {v.name.removeprefix(prefix).lower(): int(v.number) for v in enum.values if v.number}
    if word.lower() not in numbers:
        raise invalid(f"{field} must be {' or '.join(numbers)}, not {word!r:.40}")
    return numbers[word.lower()]


def _color(letter: str) -> "game_pb2.Color.ValueType":
    return game_pb2.Color.ValueType(_LETTERS.index(letter) + 1)
