"""Reads what a process says: `PlayRequest` as JSON, and the shorter forms that people write."""

import json
from dataclasses import dataclass
from typing import Any

from azul.players.seats.seat import SeatFailure
from azul.rules import Color, MalformedMove, Move

MAX_LINE = 64 * 1024

_COLORS = {
    word: color
    for color in Color
    for word in (f"COLOR_{color.name}", color.name, color.letter, str(color + 1))
}


@dataclass(frozen=True, slots=True)
class Answer:
    move: Move
    turn: int | None  # None if the reply names none


def parse_reply(line: bytes) -> Answer | None:
    """An answer, or None for `ready`. Raises `SeatFailure` for anything else."""
    text = line.decode(errors="replace").strip().lstrip("\ufeff")
    try:
        if text.startswith(("{", '"')):
            return _reply(json.loads(text))
        if text.lower() == "ready":
            return None
        return Answer(Move.parse(text), None)
    except (json.JSONDecodeError, RecursionError):
        problem = "it is not one whole JSON object"
    except ValueError as error:
        stray = isinstance(error, MalformedMove) and not text.startswith(("{", '"'))
        problem = "it is neither JSON nor a move; print logs to stderr" if stray else str(error)
    shown = repr(text[:120]) + ("..." if len(text) > 120 else "")
    raise SeatFailure("bad_reply", f"cannot read the line {shown}: {problem[:200]}")


def _reply(value: Any) -> Answer | None:
    if isinstance(value, str):
        return Answer(Move.parse(value), None)
    fields = _fields(value, "a reply")
    if "answer" in fields:
        if isinstance(fields["answer"], str):
            return _reply(fields["answer"])
        fields = _fields(fields["answer"], "`answer`")
    elif "ready" in fields:
        return None
    elif fields.keys() == {"error"}:
        raise SeatFailure("bad_reply", str(fields["error"])[:300])
    turn = _number(fields, "turn", 0, 2**31 - 1) if "turn" in fields else None
    if not fields.keys() & {"move", "take", "place"}:
        raise ValueError('it must be {"ready":{}} or {"answer":{"turn":N,"move":MOVE}}')
    return Answer(_move(fields.get("move", fields)), turn)


def _move(value: Any) -> Move:
    if isinstance(value, str):
        return Move.parse(value)
    fields = _fields(value, "`move`")
    if ("take" in fields) == ("place" in fields):
        raise ValueError("`move` needs either `take` or `place`")
    if "place" in fields:
        place = _fields(fields["place"], "`place`")
        return Move.place(_number(place, "line", 1, 5) - 1, _number(place, "column", 1, 5) - 1)
    take = _fields(fields["take"], "`take`")
    color = _COLORS.get(str(take.get("color")).upper())
    if color is None:
        raise ValueError("`color` must be a color, such as COLOR_RED")
    return Move.take(
        _either(take, "factory", 9, "center"), color, _either(take, "line", 5, "floor")
    )


def _either(take: dict[str, Any], name: str, highest: int, flag: str) -> int | None:
    """An index from 0, or None if the flag is set. A struct may print both, one of them as zero."""
    if take.get(flag) is not True:
        return _number(take, name, 1, highest) - 1
    if take.get(name):
        raise ValueError(f"give `{name}` or `{flag}`, not both")
    return None


def _fields(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object")
    return {key.lower(): field for key, field in value.items() if field is not None}


def _number(fields: dict[str, Any], name: str, lowest: int, highest: int) -> int:
    value = fields.get(name)
    if isinstance(value, str) and value.isdecimal() and len(value) < 12:
        value = int(value)
    if type(value) not in (int, float) or not lowest <= value <= highest or value % 1:  # type: ignore[operator]
        raise ValueError(f"`{name}` must be a whole number from {lowest} to {highest}")
    return int(value)  # type: ignore[arg-type]
