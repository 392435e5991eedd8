"""Who has entered a tournament, and whose entry could not be read."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from azul.players.entrants.entrant import (
    MANIFEST,
    Entrant,
    folder_named,
    is_machines_fault,
    locate,
    no_manifest,
)
from azul.players.entrants.zipped import is_zip, unzip_entrant, zip_named
from azul.players.plugins import registry
from azul.players.plugins.spec import RemoteSpec, SpecError, parse_spec
from azul.players.processes.blame import MachineTrouble
from azul.text import check_name, repair_name

REMOTE = RemoteSpec()
TOURNAMENT_MANIFEST = "tournament.json"


@dataclass(frozen=True)
class UnreadEntry:
    """An entry that can't play because of its own files.

    `first` is whether the organizer named it first, and `linked` whether it was a link to `path`.
    """

    name: str
    path: Path
    reason: str
    first: bool
    linked: bool


@dataclass
class EntryList:
    """`base` is a folder that the entrants only share, such as a tournament file's.

    `skipped` holds the files of a folder of entrants that may have been meant as entries, and
    `unpacked` its zip files that have a folder of the same name beside them. An entrant that
    came as a zip file has no folder yet. `strangers` has the index of each that came as a zip file
    or in a folder of entrants, and `given` the names that the organizer chose.
    """

    entrants: list[Entrant] = field(default_factory=list)
    unread: list[UnreadEntry] = field(default_factory=list)
    base: Path | None = None
    skipped: list[str] = field(default_factory=list)
    unpacked: list[Path] = field(default_factory=list)
    strangers: list[int] = field(default_factory=list)
    given: set[str] = field(default_factory=set)

    @property
    def sources(self) -> list[Path]:
        """The files and folders that hold someone's work, but in which no entrant runs."""
        archives = [entrant.archive for entrant in self.entrants if entrant.archive]
        in_use = {entrant.folder for entrant in self.entrants}
        # A link may lead to what everyone needs, such as /usr/lib.
        unread = [it.path for it in self.unread if not it.linked and it.path not in in_use]
        return [*archives, *self.unpacked, *unread]

    def add(self, entrant: Entrant, *, stranger: bool = False) -> None:
        if stranger or entrant.archive:
            self.strangers.append(len(self.entrants))
        self.entrants.append(entrant)

    def without(self, is_out: Callable[[Entrant], bool]) -> "EntryList":
        """The list as it was when these entries could not be read."""
        out = [entrant for entrant in self.entrants if is_out(entrant)]
        unread = [
            UnreadEntry(e.name, e.archive or e.folder or e.file or Path(), "", False, False)
            for e in out
        ]
        entrants = [entrant for entrant in self.entrants if entrant not in out]
        return replace(self, entrants=entrants, unread=self.unread + unread)

    def enter(self, text: str) -> None:
        """Takes a bot, `remote:NAME`, an entrant's folder or zip file, or a folder of entrants."""
        if remote := remote_entrant(text):
            self.add(remote)
        elif zipped := zip_named(text):
            with self.excluding(zipped[0]):
                self.add(packed_entrant(*zipped))
        elif _holds_entrants(text):
            with self.excluding(Path(text)):
                self.enter_all(Path(text))
        elif text and os.path.lexists(Path(text, MANIFEST)):
            with self.excluding(Path(text)):
                self.add(_entry(Path(text)))
        else:
            folder = folder_named(text)
            with self.excluding(folder[0]) if folder else nullcontext():
                entrant = Entrant.parse(text)
                entrant.verify()
                self.add(entrant)

    def enter_all(self, folder: Path) -> None:
        """Takes each folder, `.py` file and zip file in it."""
        before, unread_before = len(self.entrants), len(self.unread)
        for path in sorted(folder.iterdir()):
            if path.name.startswith((".", "_")) or holds_results(path):
                continue
            with self.excluding(path, by_name=False):
                if path.is_dir() or path.suffix.lower() == ".py":
                    self.add(_entry(path), stranger=True)
                elif is_zip(path) and os.path.lexists(path.with_suffix("") / MANIFEST):
                    self.unpacked.append(locate(folder, Path()) / path.name)
                elif is_zip(path):
                    self.add(packed_entrant(path))
                elif path.suffix.lower() not in (".md", ".toml", ".txt"):
                    self.skipped.append(path.name)
        if len(self.entrants) == before:
            if len(self.unread) == unread_before:
                raise SpecError(
                    f"{folder} holds no entrant: no .py file, no zip file, and no folder with"
                    f" {MANIFEST}"
                )
            raise SpecError(f"{folder} holds no entrant that can be read. {self.unread[-1].reason}")

    @contextmanager
    def excluding(
        self, path: Path, name: str | None = None, *, by_name: bool = True
    ) -> Iterator[None]:
        """If the block can't read the entry at `path`, that excludes only this entry.

        `by_name` is whether the organizer named this very entry, and not a folder that holds it.
        """
        try:
            yield
        except (SpecError, OSError) as error:
            if isinstance(error, MachineTrouble) or is_machines_fault(error):
                raise
            first = by_name and not (self.entrants or self.unread)
            name, place, linked = name or _name_at(path), locate(path, Path()), os.path.islink(path)  # noqa: PTH114
            self.unread.append(UnreadEntry(name, place, str(error), first, linked))


def packed_entrant(archive: Path, options: str = "") -> Entrant:
    """Checks a zip file, and keeps nothing unpacked: the tournament may never start."""
    with TemporaryDirectory(prefix="azul-") as scratch:
        return replace(unzip_entrant(archive, Path(scratch)).choosing(options), folder=None)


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
    return Entrant(named(name if colon else kind), REMOTE) if kind.lower() == str(REMOTE) else None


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
    } | ({"archive": str(entrant.archive)} if entrant.archive else {})


def entrant_from_json(data: dict[str, Any]) -> Entrant:
    folder = Path(data["folder"]) if data["folder"] else None
    archive = Path(data["archive"]) if "archive" in data else None
    spec = REMOTE if data["bot"] == str(REMOTE) else parse_spec(data["bot"])
    return Entrant(data["name"], spec, folder, data["build"], archive)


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
