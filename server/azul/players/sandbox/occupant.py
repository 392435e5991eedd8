"""What a sandbox must know of the bot that it runs, and which files are that bot's own."""

import os
import shutil
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Protocol

from azul.players.plugins.spec import CommandSpec, Spec
from azul.players.sandbox.toolchains import is_too_wide, tools

_NOT_A_BOTS = ("/dev", "/proc", "/sys", "/etc", "/usr/bin", "/usr/lib", "/usr/share", "/run")


class Occupant(Protocol):
    """An `Entrant` has all of this."""

    @property
    def spec(self) -> Spec: ...

    @property
    def folder(self) -> Path | None: ...

    @property
    def workplace(self) -> Path: ...

    @property
    def directory(self) -> Path: ...

    @property
    def names_a_plugin(self) -> bool: ...

    @property
    def file(self) -> Path | None: ...

    @property
    def manifest(self) -> Path | None: ...


def named_paths(entrant: Occupant) -> list[Path]:
    """The files and folders that its specification names, other than installed programs.

    With a folder, only those in it: its author may have written the specification, which must
    neither widen its view nor hide a file from the others.
    """
    paths = [path for path in _mentioned(entrant) if os.path.exists(path)]  # noqa: PTH110
    return [p for p in paths if entrant.folder is None or p.is_relative_to(entrant.workplace)]


def _mentioned(entrant: Occupant) -> list[Path]:
    if entrant.file is not None:
        return [entrant.file]
    if not isinstance(entrant.spec, CommandSpec):
        return []
    program, *arguments = entrant.spec.command
    words = [part for word in arguments for part in {word, *word.replace("=", ":").split(":")}]
    if "/" in program and not _is_installed(program):
        words.append(program)
    paths = [entrant.workplace / word for word in words if word]
    found = [path.resolve() for path in paths if os.path.exists(path)]  # noqa: PTH110  (never raises)
    return [p for p in found if not is_too_wide(p) and not is_inside(p, map(Path, _NOT_A_BOTS))]


def own_paths(entrant: Occupant, named: list[Path], hidden: Container[Path]) -> list[Path]:
    """Its folder; or only what it names there, if that is the likes of a home folder."""
    if entrant.folder is not None:
        folders = [entrant.workplace]
    else:
        folders = [path if path.is_dir() else path.parent for path in named]
    fit = [folder for folder in folders if not is_too_wide(folder) and folder not in hidden]
    rest = [path for path in named if not is_inside(path, fit) and path not in hidden]
    return list(dict.fromkeys(fit + rest))


def program_of(entrant: Occupant) -> Path | None:
    """The installed program that its command starts, unless that is a language's usual one."""
    if not isinstance(entrant.spec, CommandSpec):
        return None
    program = entrant.spec.argv[0]
    if "/" in program:
        return Path(program) if entrant.folder is None and _is_installed(program) else None
    if any((tool.parent / program).exists() for tool in tools()):
        return None
    found = shutil.which(program)
    return Path(found).absolute() if found else None


def _is_installed(program: str) -> bool:
    return Path(program).is_absolute() and Path(program).parent.name == "bin"


def is_inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
