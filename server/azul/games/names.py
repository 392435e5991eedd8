"""Keeps a bot's options out of its name where they may hold a key or a path.

A name is told to rivals, and stands in records and reports.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import PureWindowsPath

from azul.players.entrants.entrant import NUMBERED_NAME, Entrant, with_distinct_names
from azul.players.plugins.spec import CommandSpec, Options, PluginSpec, SpecError, parse_choice
from azul.text import repair_name

_FIRST_OPTION = re.compile(r":\s*\w+\s*=")
_SECRET_KEY = re.compile(r"key|token(?!s)|secret|pass|pwd?\b|pin\b|auth|cred|url", re.IGNORECASE)
_ADDRESS_OR_SETTING = re.compile("://|[@=]")
_PLAIN = re.compile(r"[\w.+ -]{0,24}")
_NUMBER_OR_TRUTH = re.compile(
    r"[-+]?[\d.]{1,12}(e[-+]?\d+)?|true|false|yes|no|on|off", re.IGNORECASE
)


def discreet(entrant: Entrant) -> Entrant:
    """The entrant, with only short and plain options in its name."""
    entrant = without_arguments(entrant)
    found, options = _FIRST_OPTION.search(entrant.name), getattr(entrant.spec, "options", ())
    if found is None or (shown := _shown(options, _PLAIN)) == options:
        return entrant
    return replace(entrant, name=_joined(entrant.name[: found.start()], shown))


def without_arguments(entrant: Entrant) -> Entrant:
    """A command is named for an argument that looks like a file. So may a key or an address."""
    if not isinstance(spec := entrant.spec, CommandSpec):
        return entrant
    plain = [
        word
        for before, word in pairwise(spec.argv)
        if not _ADDRESS_OR_SETTING.search(word)
        and not (re.fullmatch(r"-[\w-]+", before) and _SECRET_KEY.search(before))
    ]
    name, safe = Entrant.of(spec).name, Entrant.of(CommandSpec((spec.argv[0], *plain))).name
    is_named_so = entrant.name.startswith(name[:NUMBERED_NAME])
    return replace(entrant, name=safe) if is_named_so and safe != name else entrant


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
