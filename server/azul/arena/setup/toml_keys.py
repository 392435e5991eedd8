"""Checks the keys of an organizer's TOML file, and says in plain words what is wrong with one.

A file's keys are declared as a subclass of `TomlKeys`, with the kinds of values that are defined
here. pydantic does the checking, and this module words its findings.
"""

import difflib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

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


class TomlKeys(BaseModel):
    """One table of a file. A key may be written in any letter case, and with `-` for `_`."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        values = {}
        for written, value in table.items():
            key = written.lower().replace("-", "_")
            if key not in cls.model_fields:
                raise ValueError(cls.explain_unknown(key[:80], value))
            if key in values:
                raise ValueError(f"{key} is given twice")
            values[key] = value
        return values

    @classmethod
    def explain_unknown(cls, key: str, value: object) -> str:
        """Why this table has no such key. A subclass may know where the key belongs."""
        if isinstance(value, dict) and value.keys() & cls.model_fields.keys():
            return f"settings need no heading: delete the line [{key}]"
        return f"unknown key {key}: {_suggestion(key, cls.model_fields)}"


_Keys = TypeVar("_Keys", bound=TomlKeys)


def read_keys(path: Path, keys: type[_Keys]) -> _Keys:
    """Raises a `ValueError` about the file's first mistake. The caller adds the file's name."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"the file may have at most {MAX_BYTES:,} bytes")
    try:
        return keys.model_validate(parse_toml(data))
    except ValidationError as errors:
        error = errors.errors()[0]
        where = "".join(f" {at + 1}" if isinstance(at, int) else f": {at}" for at in error["loc"])
        why = error["ctx"]["error"] if error["type"] == "value_error" else error["msg"].lower()
        raise ValueError(f"{where}: {why}".removeprefix(": ")) from None


def must_be(what: str, *, truth: bool = False) -> WrapValidator:
    """Gives the checks before it a plain message. Unless `truth`, it refuses true and false."""

    def check(value: object, inner: ValidatorFunctionWrapHandler) -> Any:
        try:
            if truth or not isinstance(value, bool):
                return inner(value)
        except ValidationError:
            pass
        raise ValueError(f"must be {what}, not {_shown(value)}")

    return WrapValidator(check)


def whole(low: int, high: int) -> PlainValidator:
    """For `Annotated[int, whole(2, 4)]`."""
    wording = must_be(f"a whole number from {low} to {high:,}")
    number: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=low, le=high), wording])
    return PlainValidator(lambda value: number.validate_python(value))


def one_of(*choices: str) -> AfterValidator:
    """For `Annotated[Text, one_of("swiss", "round-robin")]`, which also takes "Round Robin"."""

    def check(text: str) -> str:
        word = re.sub(r"[\s_]+", "-", text.lower())
        if word not in choices:
            raise ValueError(f"can't be {_shown(text)}: {_suggestion(word, choices)}")
        return word

    return AfterValidator(check)


Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^[^\x00]+$"),
    must_be("text in quotes"),
]
Truth = Annotated[bool, must_be("true or false", truth=True)]
Seconds = Annotated[float, Field(gt=0, le=86_400), must_be("a number above 0 and at most 86400")]
_TEXT: TypeAdapter[str] = TypeAdapter(Text)
RuleSet = Annotated[Rules, PlainValidator(lambda value: Rules.parse(_TEXT.validate_python(value)))]


def _suggestion(word: str, choices: Collection[str]) -> str:
    known = _OTHER_WORDS.get(word)
    close = [known] if known in choices else difflib.get_close_matches(word[:80], choices, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(choices)}"


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    return f'"{value[:40]}"' if isinstance(value, str) else str(value).lower()[:40]
