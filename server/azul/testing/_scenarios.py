"""Reads scenario files. docs/apps/testing.md describes them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILT_IN = Path(__file__).with_name("scenarios")
VERSION = 1
MOST_BYTES = 16 << 20

Step = dict[str, Any]

_OUTCOME = {"expect": dict, "save": dict, "error": str, "code": str}
# Each kind of step, with the type of every key that it may have.
_KINDS: dict[str, dict[str, type]] = {
    "call": {"call": str, "request": dict, "key": str, "understands": str, **_OUTCOME},
    "open": {"open": str, "as": str, "request": dict, "key": str},
    "send": {"send": str, "request": dict},
    "receive": {"receive": str, "end": bool, "tag": int, "where": dict, **_OUTCOME},
    "start": {"start": dict, "deals": list},
    "move": {"move": str, "seat": int, "turn": int, **_OUTCOME},
    "repeat": {"repeat": int, "steps": list, "error": str, "code": str},
}
_NEEDED = {"open": ["as"], "move": ["seat", "turn"], "repeat": ["steps"]}


class ScenarioError(ValueError):
    """A file is not a valid list of scenarios."""


@dataclass(frozen=True)
class Scenario:
    topic: str
    name: str
    requires: list[str]
    steps: list[Step]


def kind_of(step: Step) -> str:
    return next((kind for kind in _KINDS if kind in step), "")


def load_scenarios(paths: Iterable[Path] = ()) -> list[Scenario]:
    """The scenarios in these files and folders; by default the built-in ones."""
    files = [
        file
        for path in list(paths) or [BUILT_IN]
        for file in (sorted(path.glob("*.[jJ][sS][oO][nN]")) if path.is_dir() else [path])
    ]
    return [scenario for file in files for scenario in _read(file)]


def _read(file: Path) -> list[Scenario]:
    with file.open("rb") as stream:
        data = stream.read(MOST_BYTES + 1)
    try:
        if len(data) > MOST_BYTES:
            raise ValueError(f"a file has at most {MOST_BYTES >> 20} MB")
        content = json.loads(data)  # given bytes, it tells UTF-16 and a BOM by itself
        _check_keys(content, {"version": int, "scenarios": list}, ["version", "scenarios"])
        if content["version"] != VERSION:
            raise ValueError(f"its version is {content['version']}, and only {VERSION} is known")
        return [_scenario(file.stem, entry) for entry in content["scenarios"]]
    except (ValueError, RecursionError) as error:
        raise ScenarioError(f"{file}: {error}") from None


def _scenario(topic: str, entry: Any) -> Scenario:
    _check_keys(entry, {"name": str, "requires": list, "steps": list}, ["name", "steps"])
    try:
        _check_steps(entry["steps"])
    except ValueError as error:
        raise ValueError(f"{entry['name']}: {error}") from None
    requires = [str(feature) for feature in entry.get("requires", [])]
    return Scenario(topic, entry["name"], requires, entry["steps"])


def _check_steps(steps: list[Any]) -> None:
    if not steps:
        raise ValueError("there is no step")
    for number, step in enumerate(steps, 1):
        try:
            kind = kind_of(step) if isinstance(step, dict) else ""
            if not kind:
                raise ValueError(f"it needs one of {', '.join(_KINDS)}")
            _check_keys(step, _KINDS[kind], _NEEDED.get(kind, []))
            if "code" in step and "error" not in step:
                raise ValueError("'code' needs 'error'")
            if ("error" in step or "end" in step) and ("expect" in step or "save" in step):
                raise ValueError("an error or an end has no reply to expect or save")
            if kind == "repeat":
                _check_steps(step["steps"])
        except ValueError as error:
            raise ValueError(f"step {number}: {error}") from None


def _check_keys(entry: Any, types: dict[str, type], needed: list[str]) -> None:
    """A misspelled key is refused, since it would be a check that never runs."""
    if not isinstance(entry, dict):
        raise ValueError(f"expected an object with {' and '.join(needed)}")
    for key, value in entry.items():
        if key != "note" and key not in types:
            raise ValueError(f"unknown key {key!r:.40}")
        if not isinstance(value, types.get(key, str)):
            raise ValueError(f"{key!r} must be of type {types.get(key, str).__name__}")
    for key in needed:
        if key not in entry:
            raise ValueError(f"{key!r} is missing")
