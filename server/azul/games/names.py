"""Keeps a bot's options out of its name where they may hold a key or a path.

A name is told to rivals, and stands in records and reports.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PureWindowsPath

from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.plugins.spec import Options, PluginSpec, SpecError, parse_choice
from azul.text import repair_name

_FIRST_OPTION = re.compile(r":\s*\w+\s*=")
_SECRET_KEY = re.compile(r"key|token(?!s)|secret|pass|pwd?\b|pin\b|auth|cred|url", re.IGNORECASE)
_PLAIN = re.compile(r"[\w.+ -]{0,24}")
_NUMBER_OR_TRUTH = re.compile(
    r"[-+]?[\d.]{1,12}(e[-+]?\d+)?|true|false|yes|no|on|off", re.IGNORECASE
)


def discreet(entrant: Entrant) -> Entrant:
    """The entrant, with only short and plain options in its name."""
    found, options = _FIRST_OPTION.search(entrant.name), getattr(entrant.spec, "options", ())
    if found is None or (shown := _shown(options, _PLAIN)) == options:
        return entrant
    return replace(entrant, name=_joined(entrant.name[: found.start()], shown))


def public_name(name: str) -> str:
    """For a copy that anyone may read: of its options, only numbers, truths and a model's name."""
    if (found := _FIRST_OPTION.search(name)) is None:
        return name
    try:
        options = parse_choice(name[found.start() + 1 :])[1]
    except SpecError:  # it was cut short
        options = ()
    shown = _shown(options, _NUMBER_OR_TRUTH)
    return name if options and shown == options else _joined(name[: found.start()], shown)


def distinct(names: Iterable[str]) -> list[str]:
    """Numbers the repeats, as for entrants."""
    return [it.name for it in with_distinct_names(Entrant(it, PluginSpec(it)) for it in names)]


def _shown(options: Options, harmless: re.Pattern[str]) -> Options:
    return tuple(
        (key, PureWindowsPath(value).name if key == "model" else value)
        for key, value in options
        if (key == "model" and "://" not in value)
        or (harmless.fullmatch(value) and not _SECRET_KEY.search(key))
    )


def _joined(bot: str, options: Options) -> str:
    return repair_name(str(PluginSpec(bot, options))) or "bot"
