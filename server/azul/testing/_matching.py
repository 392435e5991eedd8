"""Compares a reply, as JSON, with what a scenario expects of it."""

import json
import math
import secrets
from typing import Any


class Mismatch(Exception):
    """The server did not do what the scenario says."""


class Variables(dict[str, Any]):
    """The values that a scenario has saved. `$random...` names a fresh text, the same all run."""

    def __missing__(self, name: str) -> str:
        if not name.startswith("random"):
            raise Mismatch(f"${name} has not been saved")
        return self.setdefault(name, secrets.token_hex(16))  # type: ignore[no-any-return]

    def fill(self, value: Any) -> Any:
        """The value with each `$name` replaced."""
        if isinstance(value, dict):
            return {key: self.fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if isinstance(value, str) and value.startswith("$") and value != "$any":
            return self[value[1:]]
        return value


def lookup(value: Any, path: str) -> Any:
    """Follows field names and list indexes, as in `match.seats.0.name`. None if there is none."""
    for key in path.split(".") if path else ():
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def difference(expected: Any, actual: Any, path: str = "reply") -> str | None:
    """The first place where `actual` is not as expected, as a sentence."""
    if isinstance(expected, dict) and actual is not None:
        found = (_entry(key, item, actual, path) for key, item in expected.items())
        return next(filter(None, found), None)
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return difference({str(i): item for i, item in enumerate(expected)}, actual, path)
    if expected == "$any":
        same = actual not in (None, "", [])
    elif type(expected) in (int, float) and type(actual) in (int, float):
        same = math.isclose(expected, actual, rel_tol=0, abs_tol=1e-3)
    else:
        same = type(expected) is type(actual) and expected == actual
    return None if same else f"{path} is {_show(actual)}, not {_show(expected)}"


def _entry(key: str, expected: Any, actual: Any, path: str) -> str | None:
    if not key.startswith("$"):
        return difference(expected, lookup(actual, key), f"{path}.{key}")
    if key not in ("$length", "$includes", "$excludes"):
        return f"the scenario has an unknown check {key}"
    if not isinstance(actual, list | str):
        return f"{path} is {_show(actual)}, not a list or a text"
    if key == "$length":
        return difference(expected, len(actual), f"the length of {path}")
    if isinstance(actual, str):
        found = str(expected) in actual
    else:
        found = any(difference(expected, item) is None for item in actual)
    if found == (key == "$includes"):
        return None
    return f"{path} {'includes' if found else 'lacks'} {_show(expected)}: it is {_show(actual)}"


def _show(value: Any) -> str:
    text = "absent" if value is None else json.dumps(value)
    return text if len(text) <= 400 else text[:400] + "..."
