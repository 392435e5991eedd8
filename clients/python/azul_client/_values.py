"""Moves, rules, clocks and deals as people write them, turned into messages."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from google.protobuf.message import Message

from azul.v1 import game_pb2, match_pb2, rules_pb2, testing_service_pb2
from azul_client._errors import invalid

_LETTERS = "BYRKW"
_NOTATION = re.compile(r"([1-9C])([BYRKW])([1-5F])|([1-5])@([1-5])")
_OTHER_SPELLINGS = {"grey": "gray", "coloured": "colored"}


@dataclass(frozen=True)
class Clock:
    """Time limits: a limit a move, a reserve with an increment, or both. 0 means no such limit."""

    move_seconds: float = 0.0
    reserve_seconds: float = 0.0
    increment_seconds: float = 0.0
    startup_seconds: float = 0.0
    on_timeout: Literal["forfeit", "fallback"] = "forfeit"


def parse_move(move: object) -> game_pb2.Move:
    """The message for notation such as `3R2`, `CKF` or `2@4`, or for anything whose str is that."""
    if isinstance(move, game_pb2.Move):
        return move
    found = _NOTATION.fullmatch("".join(unicodedata.normalize("NFKC", str(move)).upper().split()))
    if not found:
        raise invalid(f"{move!r:.40} is not a move such as 3R2, CKF or 2@4", "MALFORMED_MOVE")
    source, color, destination, line, column = found.groups()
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
    take = move.take
    if not (1 <= take.color <= 5 and (take.factory or take.center) and (take.line or take.floor)):
        raise invalid("a take needs a source, a color and a destination", "MALFORMED_MOVE")
    return f"{take.factory or 'C'}{_LETTERS[take.color - 1]}{take.line or 'F'}"


def rules_message(rules: object) -> rules_pb2.Rules | None:
    """Reads a preset and options, as in `house wall=gray`. The proto's enums say what exists."""
    if rules is None or isinstance(rules, rules_pb2.Rules):
        return rules
    message = rules_pb2.Rules()
    for word in re.sub(r"\s*=\s*", "=", str(rules).lower()).replace(",", " ").split():
        option, _, value = word.replace("-", "_").rpartition("=")
        value = _OTHER_SPELLINGS.get(value, value)
        option = option or ("wall" if value == "gray" else "preset")
        if option not in message.DESCRIPTOR.fields_by_name:
            raise invalid(f"the rules have no option {option!r:.40}")
        if option != "max_rounds":
            number = enum_value(message, option, value)
        elif not re.fullmatch(r"\d{1,9}", value) or not (number := int(value)):
            raise invalid(f"max_rounds must be a number from 1, not {value!r:.40}")
        if getattr(message, option) not in (0, number):
            raise invalid(f"{option} is given twice, with different values")
        setattr(message, option, number)
    return message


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
    policy = enum_value(message, "on_timeout", clock.on_timeout)
    message.on_timeout = match_pb2.TimeoutPolicy.ValueType(policy)
    return message


def deal_message(deal: str | Sequence[str]) -> testing_service_pb2.Deal:
    """Reads `BBYR KKWW ...`, or a list of such factories. `-` is an empty one."""
    factories = deal.replace(",", " ").split() if isinstance(deal, str) else deal
    message = testing_service_pb2.Deal()
    for tiles in factories:
        if not re.fullmatch(r"-|[BYRKW]*", tiles.upper()):
            raise invalid(f"{tiles!r:.40} is not a factory such as BBYR", "INVALID_DEAL")
        message.factories.add(tiles=map(_color, tiles.upper().strip("-")))
    return message


def deal_text(deal: str | Sequence[str]) -> str:
    """A deal as a record writes it."""
    return deal if isinstance(deal, str) else " ".join(tiles or "-" for tiles in deal)


def enum_value(message: Message, field: str, word: str) -> int:
    """The number of the field's enum value whose name ends in this word."""
    enum = message.DESCRIPTOR.fields_by_name[field].enum_type
    assert enum is not None
    numbers = {v.name.rpartition("_")[2].lower(): int(v.number) for v in enum.values if v.number}
    if word.lower() not in numbers:
        raise invalid(f"{field} must be {' or '.join(numbers)}, not {word!r:.40}")
    return numbers[word.lower()]


def _color(letter: str) -> "game_pb2.Color.ValueType":
    return game_pb2.Color.ValueType(_LETTERS.index(letter) + 1)
