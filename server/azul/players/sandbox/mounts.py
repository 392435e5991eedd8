"""Decides which files a sandboxed entrant sees. Each is at its real path."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from azul.players.plugins.spec import CommandSpec, PluginSpec
from azul.players.sandbox.occupant import Occupant
from azul.players.sandbox.toolchains import (
    installation,
    is_too_wide,
    python_paths,
    system_paths,
    tools,
)

_NOT_A_BOTS = ("/dev", "/proc", "/sys", "/etc", "/usr/bin", "/usr/lib", "/usr/share", "/run")
_COPIES = (".git", "__pycache__")  # in a folder that others share, these hold their code too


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
    program, *arguments = entrant.spec.argv
    words = [part for word in arguments for part in {word, *word.replace("=", ":").split(":")}]
    if "/" in program and not _is_installed(program):
        words.append(program)
    paths = [entrant.workplace / word for word in words if word]
    found = [path.resolve() for path in paths if os.path.exists(path)]  # noqa: PTH110  (never raises)
    return [p for p in found if not is_too_wide(p) and not _inside(p, map(Path, _NOT_A_BOTS))]


def own_paths(entrant: Occupant, hidden: Sequence[Path] = ()) -> list[Path]:
    """Its folder; or only what it names there, if that is the likes of a home folder."""
    named = named_paths(entrant)
    if entrant.folder is not None:
        folders = [entrant.workplace]
    else:
        folders = [path if path.is_dir() else path.parent for path in named]
    fit = [folder for folder in folders if not is_too_wide(folder) and folder not in hidden]
    rest = [path for path in named if not _inside(path, fit) and path not in hidden]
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


def mounts(
    entrant: Occupant, others: Iterable[Occupant], hidden: Sequence[Path], writable: bool
) -> list[str]:
    """The arguments that make bubblewrap show these files."""
    own, named = own_paths(entrant, hidden), named_paths(entrant)
    programs = [*tools(), *filter(None, [program_of(entrant)])]
    shown = [path for program in programs for path in installation(program)]
    shown += python_paths(isinstance(entrant.spec, PluginSpec))
    system = system_paths()
    shown = system + [path for path in shown if path.exists() and not _inside(path, system)]

    secrets = set(hidden)
    for other in others:
        theirs = own_paths(other, hidden) + [p for p in named_paths(other) if p.is_file()]
        secrets.update(path for path in theirs if path not in own and path not in named)
    for folder in own:
        if any(path.is_relative_to(folder) for path in secrets):
            secrets.update(folder / name for name in _COPIES)

    plan = dict.fromkeys(shown, "--ro-bind")
    plan |= dict.fromkeys(own, "--bind" if writable else "--ro-bind")
    if writable and entrant.workplace in own and (manifest := entrant.manifest):
        plan[manifest] = "--ro-bind"  # or its build could keep the tournament from resuming
    plan |= {path: "hide" for path in secrets if path.exists() and path not in plan}
    arguments: list[str] = []
    sealing: list[str] = []
    placed: dict[Path, str] = {}
    for path, how in sorted(plan.items()):  # a folder comes before what lies in it
        around = next((placed[parent] for parent in path.parents if parent in placed), "hide")
        if how == around:
            continue
        placed[path] = how
        if how != "hide":
            arguments += [*_parents(path, around), how, str(path), str(path)]
        elif path.is_dir():
            arguments += ["--tmpfs", str(path)]
            sealing += ["--remount-ro", str(path)]
        else:
            arguments += ["--ro-bind", os.devnull, str(path)]
    arguments += [*_parents(entrant.workplace / "_", "hide")]
    return arguments + sealing


def _parents(path: Path, around: str) -> list[str]:
    """Bubblewrap would make them readable by root alone."""
    return ["--perms", "0755", "--dir", str(path.parent)] if around == "hide" else []


def _is_installed(program: str) -> bool:
    return Path(program).is_absolute() and Path(program).parent.name == "bin"


def _inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
