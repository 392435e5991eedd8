"""Who has entered a tournament, and whose entry could not be read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from azul.players.entrants.entrant import MANIFEST, Entrant, locate, no_manifest
from azul.players.plugins import registry
from azul.players.plugins.spec import PluginSpec, SpecError, parse_spec
from azul.text import check_name, repair_name

REMOTE = PluginSpec("remote")
TOURNAMENT_MANIFEST = "tournament.json"


@dataclass(frozen=True)
class UnreadEntry:
    """An entry that can't play because of its own files. `first` is whether it led the list."""

    name: str
    path: Path
    reason: str
    first: bool


@dataclass
class EntryList:
    """`base` is a folder that the entrants only share, such as a tournament file's.

    `skipped` holds the files of a folder of entrants that may have been meant as entries.
    """

    entrants: list[Entrant] = field(default_factory=list)
    unread: list[UnreadEntry] = field(default_factory=list)
    base: Path | None = None
    skipped: list[str] = field(default_factory=list)

    def add(self, entrant: Entrant) -> None:
        self.entrants.append(entrant)

    def enter(self, text: str) -> None:
        """Takes a bot, `remote:NAME`, an entrant's folder, or a folder of entrants."""
        if remote := remote_entrant(text):
            self.add(remote)
        elif _holds_entrants(text):
            self.enter_all(Path(text))
        elif text and os.path.lexists(Path(text, MANIFEST)):
            with self.excluding(Path(text)):
                self.add(_entry(Path(text)))
        else:
            entrant = Entrant.parse(text)
            entrant.verify()
            self.add(entrant)

    def enter_all(self, folder: Path) -> None:
        """Takes each folder and `.py` file in it."""
        before = len(self.entrants)
        for path in sorted(folder.iterdir()):
            if path.name.startswith((".", "_")) or holds_results(path):
                continue
            with self.excluding(path):
                if path.is_dir() or path.suffix.lower() == ".py":
                    self.add(_entry(path))
                elif path.suffix.lower() not in (".md", ".toml", ".txt"):
                    self.skipped.append(path.name)
        if len(self.entrants) == before:
            raise SpecError(
                f"{folder} holds no entrant: no .py file, and no folder with {MANIFEST}"
            )

    @contextmanager
    def excluding(self, path: Path, name: str | None = None) -> Iterator[None]:
        """If the block can't read the entry at `path`, that excludes only this entry."""
        try:
            yield
        except (SpecError, OSError) as error:
            first = not (self.entrants or self.unread)
            place = locate(path, Path())
            self.unread.append(UnreadEntry(name or _name_at(path), place, str(error), first))


def _name_at(path: Path) -> str:
    """The name under which the entry would have played."""
    if not os.path.isdir(path):  # noqa: PTH112  (Path raises on what it may not read)
        return repair_name(path.stem) or "bot"
    with suppress(SpecError):
        return Entrant.from_folder(path).name
    return repair_name(path.absolute().name) or "bot"


def holds_results(path: Path) -> bool:
    """Whether it is a tournament's folder, and not an entrant's whose build wrote such a file."""
    return os.path.lexists(path / TOURNAMENT_MANIFEST) and not os.path.lexists(path / MANIFEST)


def remote_entrant(text: str) -> Entrant | None:
    kind, colon, name = (part.strip() for part in text.partition(":"))
    return Entrant(named(name if colon else kind), REMOTE) if kind.lower() == REMOTE.name else None


def named(name: str) -> str:
    try:
        return check_name(name)
    except ValueError as error:
        raise SpecError(f"{name[:80]!r} can't name an entrant: {error}") from None


def entrant_to_json(entrant: Entrant) -> dict[str, Any]:
    return {
        "name": entrant.name,
        "bot": str(entrant.spec),
        "folder": str(entrant.folder) if entrant.folder else None,
        "build": entrant.build,
    }


def entrant_from_json(data: dict[str, Any]) -> Entrant:
    folder = Path(data["folder"]) if data["folder"] else None
    return Entrant(data["name"], parse_spec(data["bot"]), folder, data["build"])


def _entry(path: Path) -> Entrant:
    if path.is_dir():
        if not os.path.lexists(path / MANIFEST):
            raise no_manifest(path)
        entrant = Entrant.from_folder(path)
    else:
        entrant = Entrant.parse(str(locate(path, Path())))
    entrant.verify()
    return entrant


def _holds_entrants(text: str) -> bool:
    # By os.path, since Path raises on a word that is too long to be a file's name.
    if not os.path.isdir(text) or (Path(text) / MANIFEST).exists():  # noqa: PTH112
        return False
    return text.lower() not in registry.installed().bots
