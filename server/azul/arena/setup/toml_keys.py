"""Checks the keys of an organizer's TOML file, and says in plain words what is wrong with one.

A table's keys are the fields of a dataclass that derives from `TomlKeys`. A field's type is
`Annotated` with a function, which takes the value as it was typed and returns it or raises
`ValueError`. A field may also be a tuple of such values, or of tables.

pydantic could do this, but its compiled core does not load under Wine, where we test for Windows.
"""

import difflib
import math
import re
from collections.abc import Callable, Collection
from configparser import ConfigParser
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self, Union, get_args, get_origin, get_type_hints

from azul.players.entrants.toml import parse_toml
from azul.rules import Rules

MAX_BYTES = 1 << 20

# What people call a setting, where its spelling alone would not lead to the right key.
_OTHER_WORDS = {
    "players": "seats",
    "title": "name",
    "type": "format",
    "time": "seconds",
    "timeout": "seconds",
    "clock": "seconds",
    "output": "out",
    "bots": "entrant",
    "cmd": "bot",
    "command": "bot",
    "run": "bot",
    "dir": "folder",
    "path": "folder",
}


class TomlKeys:
    """One table of a file. A key may be written in any letter case, and with `-` for `_`."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises a `ValueError` about the file's first mistake. The caller adds the file's name."""
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"the file may have at most {MAX_BYTES:,} bytes")
        return cls.from_table(parse_toml(data))

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Self:
        kinds, values = cls.kinds(), {}
        for written, value in table.items():
            key = written.lower().replace("-", "_")
            if key not in kinds:
                raise ValueError(cls.explain_unknown(key[:80], value))
            if key in values:
                raise ValueError(f"{key} is given twice")
            values[key] = value
        return cls(**{key: _checked(key, kinds[key], value) for key, value in values.items()})

    @classmethod
    def kinds(cls) -> dict[str, Any]:
        """Each key's type."""
        return get_type_hints(cls, include_extras=True)

    @classmethod
    def explain_unknown(cls, key: str, value: object) -> str:
        """Why this table has no such key. A subclass may know where the key belongs."""
        if isinstance(value, dict) and value.keys() & cls.kinds().keys():
            return f"settings need no heading: delete the line [{key}]"
        return f"unknown key {key}: {_suggestion(key, cls.kinds())}"


def _checked(key: str, kind: Any, value: object) -> object:
    if get_origin(kind) is Union:  # with None, which TOML can't write
        return _checked(key, get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        each = get_args(kind)[0]
        items = enumerate(_list_of(key, each, value), 1)
        return tuple(_checked(f"{key} {number}", each, item) for number, item in items)
    check = get_args(kind)[-1] if get_origin(kind) is Annotated else kind.from_table
    try:
        return check(value)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def _list_of(key: str, each: Any, value: object) -> list[object]:
    of_tables = get_origin(each) is not Annotated
    if isinstance(value, list) and (not of_tables or all(isinstance(v, dict) for v in value)):
        return value
    if of_tables:
        raise ValueError(f"{key}: start each {key} with a line [[{key}]], in double brackets")
    raise ValueError(f'{key}: must be a list such as ["a", "b"], not {_shown(value)}')


def whole(low: int, high: int) -> Callable[[object], int]:
    """For `Annotated[int, whole(2, 4)]`."""

    def check(value: object) -> int:
        number = _number(value)
        if not low <= number <= high or number % 1:
            raise ValueError(f"must be a whole number from {low} to {high:,}, not {_shown(value)}")
        return int(number)

    return check


def one_of(*choices: str) -> Callable[[object], str]:
    """For `Annotated[str, one_of("swiss", "round-robin")]`, which also takes "Round Robin"."""

    def check(value: object) -> str:
        word = re.sub(r"[\s_]+", "-", _text(value).lower())
        if word not in choices:
            raise ValueError(f"can't be {_shown(value)}: {_suggestion(word, choices)}")
        return word

    return check


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"must be text in quotes, not {_shown(value)}")
    return value.strip()


def _truth(value: object) -> bool:
    truth = ConfigParser.BOOLEAN_STATES.get(str(value).strip().lower())  # also "yes", "off" or 1
    if truth is None:
        raise ValueError(f"must be true or false, not {_shown(value)}")
    return truth


def _seconds(value: object) -> float:
    if not 0 < (number := _number(value)) <= 86_400:
        raise ValueError(f"must be a number above 0 and at most 86400, not {_shown(value)}")
    return float(number)


def _number(value: object) -> float:
    """A number may be in quotes. Anything else gives NaN, which lies in no range."""
    if isinstance(value, str):
        with suppress(ValueError):
            return int(value) if value.strip().isdecimal() else float(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else math.nan


Text = Annotated[str, _text]
Truth = Annotated[bool, _truth]
Seconds = Annotated[float, _seconds]
RuleSet = Annotated[Rules, lambda value: Rules.parse(_text(value))]


def _suggestion(word: str, choices: Collection[str]) -> str:
    known = _OTHER_WORDS.get(word)
    close = [known] if known in choices else difflib.get_close_matches(word[:80], choices, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(choices)}"


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    return f'"{value[:40]}"' if isinstance(value, str) else str(value).lower()[:40]
