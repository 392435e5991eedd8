"""Gives each entrant the name under which it plays."""

import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from azul.arena.setup.entry_list import EntryList
from azul.games.names import discreet
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.text import repair_name


def named_fairly(entries: EntryList) -> list[Entrant]:
    """No entry can take another's name.

    One whose `bot.toml` asks for a name that another entry has, asks for, or has as its file's
    name, plays under the name of its own folder or zip file. Repeats that remain are numbered.
    """
    homes = [None if it.name in entries.given else _home(it) for it in entries.entrants]
    holders: defaultdict[str, set[Path | None]] = defaultdict(set)
    for entrant, home in zip(entries.entrants, homes, strict=True):
        holders[_likeness(entrant.name)].add(home)
        if home:
            holders[_likeness(_name_of(home))].add(home)
    for entry in entries.unread:
        holders[_likeness(_name_of(entry.path))].add(entry.path)
    named = []
    for entrant, home in zip(entries.entrants, homes, strict=True):
        if home and len(holders[_likeness(entrant.name)]) > 1:
            _, colon, options = entrant.name.partition(":") if "=" in entrant.name else ("", "", "")
            entrant = replace(entrant, name=repair_name(_name_of(home) + colon + options))
        named.append(entrant if entrant.name in entries.given else discreet(entrant))
    return with_distinct_names(named)


def _home(entrant: Entrant) -> Path | None:
    """The zip file or folder of an entry that can choose its name."""
    return entrant.archive or (entrant.workplace if entrant.manifest else None)


def _name_of(home: Path) -> str:
    return (
        repair_name(home.name if home.suffix.lower() not in (".zip", ".py") else home.stem) or "bot"
    )


def _likeness(name: str) -> str:
    """The same for names that a reader would take for one, whatever options follow them."""
    letters = unicodedata.normalize("NFKC", name.partition(":")[0]).casefold()
    return "".join(filter(str.isalnum, letters)) or letters
