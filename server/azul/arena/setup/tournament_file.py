"""Reads a tournament file. It holds flags of `azul tournament`, and `[[entrant]]` tables."""

import difflib
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from azul.arena.setup.field import REMOTE, Field, named, remote_entrant
from azul.arena.setup.plan import FORMATS, MAX_GAMES, TournamentError
from azul.players.entrants.entrant import MANIFEST, Entrant, locate
from azul.players.entrants.toml import parse_toml
from azul.players.plugins.spec import FileSpec, parse_spec
from azul.rules import Rules

MAX_BYTES = 1 << 20
_Reader = Callable[[Any], Any]


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"must be text in quotes, not {_shown(value)}")
    return value.strip()


def _truth(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, with no quotes, not {_shown(value)}")
    return value


def _unquoted(value: object) -> object:
    """A plain number that was put in quotes, as the number."""
    if isinstance(value, str) and re.fullmatch(r" *[0-9]{1,20}(\.[0-9]+)? *", value):
        return float(value) if "." in value else int(value)
    return value


def _whole(low: int, high: int) -> _Reader:
    def read(value: object) -> int:
        value = _unquoted(value)
        if type(value) is not int or not low <= value <= high:
            raise ValueError(f"must be a whole number from {low} to {high:,}, not {_shown(value)}")
        return value

    return read


def _seconds(value: object) -> float:
    value = _unquoted(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 86_400:
        raise ValueError(f"must be a number above 0 and at most 86400, not {_shown(value)}")
    return float(value)


def _one_of(*choices: str) -> _Reader:
    def read(value: object) -> str:
        word = re.sub(r"[\s_]+", "-", _text(value).lower())
        if word not in choices:
            raise ValueError(f"can't be {_shown(value)}: {_suggestion(word, choices)}")
        return word

    return read


SETTINGS: dict[str, _Reader] = {
    "name": _text,
    "format": _one_of(*FORMATS),
    "seats": _whole(2, 4),
    "games": _whole(1, MAX_GAMES),
    "games_per_pair": _whole(1, MAX_GAMES),
    "rounds": _whole(1, 1000),
    "rules": lambda value: Rules.parse(_text(value)),
    "seconds": _seconds,
    "reserve_seconds": _seconds,
    "increment_seconds": _seconds,
    "startup_seconds": _seconds,
    "seed": _whole(0, 2**64 - 1),
    "sandbox": _truth,
    "memory_mb": _whole(64, 2**24),
    "processes": _whole(4, 4096),
    "out": _text,
}
_ENTRANT: dict[str, _Reader] = dict.fromkeys(("name", "bot", "folder", "build"), _text)
# What people call these settings where spelling alone would not lead to them.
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


def read_file(path: Path) -> tuple[Field, dict[str, Any]]:
    """The entrants and the settings. Paths in the file start from the file's folder."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        if len(data) > MAX_BYTES:
            raise ValueError(f"a tournament file has at most {MAX_BYTES:,} bytes")
        settings = _read_table(parse_toml(data), SETTINGS | {"entrant": _tables}, "")
        field = Field(base=path.parent.resolve())
        for number, table in enumerate(settings.pop("entrant", ()), 1):
            _enter(field, table, f"entrant {number}: ")
        if not field.entrants:
            raise ValueError('it names no entrant: add [[entrant]], then a line bot = "greedy"')
    except ValueError as error:
        raise TournamentError(f"{path}: {error}") from None
    if "out" in settings:
        settings["out"] = locate(settings["out"], path.parent)
    return field, settings


def _read_table(
    table: Mapping[str, Any], keys: Mapping[str, _Reader], where: str
) -> dict[str, Any]:
    values = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key not in keys:
            if key in SETTINGS:
                raise ValueError(f"{where}{written} must come before the first [[entrant]]")
            if key in _ENTRANT:
                raise ValueError(f"{written} must come after a line [[entrant]]")
            if isinstance(value, dict) and not where and value.keys() & SETTINGS.keys():
                raise ValueError(f"settings need no heading: delete the line [{written[:80]}]")
            raise ValueError(f"{where}unknown key {written[:80]}: {_suggestion(key, keys)}")
        if key in values:
            raise ValueError(f"{where}{key} is given twice")
        try:
            values[key] = keys[key](value)
        except ValueError as error:
            raise ValueError(f"{where}{written}: {error}") from None
    return values


def _tables(value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise ValueError("start each entrant with a line [[entrant]], in double brackets")
    return value


def _enter(field: Field, table: Mapping[str, Any], where: str) -> None:
    values = _read_table(table, _ENTRANT, where)
    assert field.base is not None
    folder, key = locate(values.get("folder", ""), field.base), "folder"
    try:
        if folder.suffix.lower() == ".py" and folder.is_file():
            raise ValueError(f'it is a file, so write bot = "{values["folder"]}"')
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder")
        if "bot" in values:
            key = "bot"
            entrant = _bot(values["bot"], folder)
        elif "folder" not in values:
            key = "bot"
            raise ValueError('it is missing: add bot = "greedy", or folder = "PATH"')
        elif (folder / MANIFEST).exists():
            entrant = Entrant.from_folder(folder)
        elif len(values) == 1:
            field.enter_all(folder)
            return
        else:
            raise ValueError(f'{folder} has no {MANIFEST}: add a line such as bot = "cmd:./mybot"')
        entrant = replace(entrant, folder=folder, build=values.get("build", entrant.build))
        if "folder" not in values and entrant.file and not entrant.file.is_relative_to(folder):
            assert isinstance(entrant.spec, FileSpec)  # a sandbox shows only the entrant's folder
            spec = replace(entrant.spec, path=entrant.file)
            entrant = replace(
                entrant, spec=spec, folder=entrant.file.parent if entrant.build else None
            )
        if entrant.spec != REMOTE:
            entrant.verify()
        if "name" in values:
            key = "name"
            if any(other.name == values["name"] for other in field.entrants):
                raise ValueError(f"an earlier entrant is named {values['name']} too")
            entrant = replace(entrant, name=named(values["name"]))
    except (ValueError, OSError) as error:
        raise ValueError(f"{where}{key}: {error}") from None
    field.entrants.append(entrant)


def _bot(text: str, folder: Path) -> Entrant:
    if "/" in text and os.path.isdir(folder / text):  # noqa: PTH112  (Path raises on a long name)
        raise ValueError(f'it is a folder, so write folder = "{text}"')
    return remote_entrant(text) or Entrant.of(parse_spec(text))


def _suggestion(word: str, choices: Collection[str]) -> str:
    known = _OTHER_WORDS.get(word)
    close = [known] if known in choices else difflib.get_close_matches(word[:80], choices, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(choices)}"


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    return f'"{value[:40]}"' if isinstance(value, str) else str(value).lower()[:40]
