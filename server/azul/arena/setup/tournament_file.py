"""Reads a tournament file. It holds flags of `azul tournament`, and `[[entrant]]` tables."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from azul.arena.setup.entry_list import EntryList, named, packed_entrant, remote_entrant
from azul.arena.setup.plan import FORMATS, MAX_GAMES, MAX_LOG_KB, TournamentError
from azul.arena.setup.toml_keys import (
    RuleSet,
    Seconds,
    Text,
    TomlKeys,
    Truth,
    one_of,
    whole,
)
from azul.players.entrants.entrant import MANIFEST, Entrant, locate, no_manifest
from azul.players.entrants.zipped import is_zip, zip_named
from azul.players.plugins.spec import FileSpec, parse_spec
from azul.players.processes.blame import MachineTrouble


@dataclass(frozen=True)
class _EntrantKeys(TomlKeys):
    name: Text | None = None
    bot: Text | None = None
    folder: Text | None = None
    build: Text | None = None

    @classmethod
    def explain_unknown(cls, key: str, value: object) -> str:
        if key in _TournamentKeys.kinds():
            return f"{key} must come before the first [[entrant]]"
        return super().explain_unknown(key, value)


@dataclass(frozen=True)
class _TournamentKeys(TomlKeys):
    """None stands for a key that is left out. The command line has the defaults."""

    name: Text | None = None
    format: Annotated[str, one_of(*FORMATS)] | None = None
    seats: Annotated[int, whole(2, 4)] | None = None
    games: Annotated[int, whole(1, MAX_GAMES)] | None = None
    games_per_pair: Annotated[int, whole(1, MAX_GAMES)] | None = None
    rounds: Annotated[int, whole(1, 1000)] | None = None
    rules: RuleSet | None = None
    seconds: Seconds | None = None
    reserve_seconds: Seconds | None = None
    increment_seconds: Seconds | None = None
    startup_seconds: Seconds | None = None
    async_seconds: Seconds | None = None
    warnings: Annotated[int, whole(0, 1000)] | None = None
    seed: Annotated[int, whole(0, 2**64 - 1)] | None = None
    sandbox: Truth | None = None
    memory_mb: Annotated[int, whole(64, 2**24)] | None = None
    processes: Annotated[int, whole(4, 4096)] | None = None
    logs: Truth | None = None
    log_kb: Annotated[int, whole(1, MAX_LOG_KB)] | None = None
    out: Text | None = None
    entrant: tuple[_EntrantKeys, ...] = ()

    @classmethod
    def explain_unknown(cls, key: str, value: object) -> str:
        if key in _EntrantKeys.kinds():
            return f"{key} must come after a line [[entrant]]"
        return super().explain_unknown(key, value)


def read_file(path: Path) -> tuple[EntryList, dict[str, Any]]:
    """The entrants and the settings. Paths in the file start from the file's folder."""
    base = path.parent.resolve()
    entries = EntryList(base=base)
    try:
        keys = _TournamentKeys.read(path)
        if not keys.entrant:
            raise ValueError('it names no entrant: add [[entrant]], then a line bot = "greedy"')
        for number, table in enumerate(keys.entrant, 1):
            with _blaming(f"entrant {number}"):
                _enter(entries, table, base)
    except ValueError as error:
        raise TournamentError(f"{path}: {error}") from None
    settings = {key: value for key, value in vars(keys).items() if value is not None}
    del settings["entrant"]
    if keys.out:
        settings["out"] = locate(keys.out, path.parent)
    return entries, settings


def _enter(entries: EntryList, table: _EntrantKeys, base: Path) -> None:
    """A mistake in the table is the organizer's, and raises. One in the entry only excludes it."""
    with _blaming("name"):
        name = _new_name(table.name, entries.given)
    with _blaming("folder"):
        folder = _folder(table.folder, base)
    if table.bot:
        with _blaming("bot"):
            _enter_bot(entries, table.bot, table, folder, name)
    elif table.folder:
        with entries.excluding(folder, name):
            _enter_folder(entries, table, folder, name)
    else:
        raise ValueError('bot: it is missing: add bot = "greedy", or folder = "PATH"')


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except MachineTrouble:
        raise
    except (ValueError, OSError) as error:
        raise ValueError(f"{place}: {error}") from None


def _new_name(written: str | None, given: set[str]) -> str | None:
    if written is None:
        return None
    if (name := named(written)) in given:
        raise ValueError(f"an earlier entrant is named {name} too")
    given.add(name)
    return name


def _folder(written: str | None, base: Path) -> Path:
    folder = locate(written or "", base)
    if folder.suffix.lower() == ".py" and folder.is_file():
        raise ValueError(f'it is a file, so write bot = "{written}"')
    if written and is_zip(folder):
        raise ValueError(f'it is a zip file, so write bot = "{written}"')
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    return folder


def _enter_bot(
    entries: EntryList, bot: str, table: _EntrantKeys, folder: Path, name: str | None
) -> None:
    if zipped := zip_named(bot, folder):
        with entries.excluding(zipped[0], name):
            entrant = packed_entrant(*zipped)
            build = table.build or entrant.build
            entries.add(replace(entrant, name=name or entrant.name, build=build))
        return
    entrant = _placed(_bot(bot, folder), table, folder)
    is_entry = table.folder and entrant.file  # a file that its author may have left out
    with entries.excluding(folder, name or entrant.name) if is_entry else nullcontext():
        entries.add(_verified(entrant, name))


def _enter_folder(entries: EntryList, table: _EntrantKeys, folder: Path, name: str | None) -> None:
    """It is one entrant's, or holds many."""
    if os.path.lexists(folder / MANIFEST):
        entries.add(_verified(_placed(Entrant.from_folder(folder), table, folder), name))
    elif name or table.build:
        raise no_manifest(folder)
    else:
        entries.enter_all(folder)


def _placed(entrant: Entrant, table: _EntrantKeys, folder: Path) -> Entrant:
    entrant = replace(entrant, folder=folder, build=table.build or entrant.build)
    if table.folder or not entrant.file or entrant.file.is_relative_to(folder):
        return entrant
    # A sandbox shows only the entrant's folder, so a file from elsewhere brings its own.
    assert isinstance(entrant.spec, FileSpec)
    spec = replace(entrant.spec, path=entrant.file)
    return replace(entrant, spec=spec, folder=entrant.file.parent if entrant.build else None)


def _verified(entrant: Entrant, name: str | None) -> Entrant:
    entrant.verify()
    return replace(entrant, name=name or entrant.name)


def _bot(text: str, folder: Path) -> Entrant:
    if "/" in text and os.path.isdir(folder / text):  # noqa: PTH112  (Path raises on a long name)
        raise ValueError(f'it is a folder, so write folder = "{text}"')
    return remote_entrant(text) or Entrant.of(parse_spec(text))
