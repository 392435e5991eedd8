"""Decides which files a sandboxed entrant sees. Each is at its real path."""

import os
import shutil
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from azul.players.plugins.spec import CommandSpec, PluginSpec
from azul.players.sandbox.occupant import Occupant
from azul.players.sandbox.toolchains import (
    built_in_bots,
    installation,
    is_too_wide,
    python_paths,
    system_paths,
    tools,
)

_NOT_A_BOTS = ("/dev", "/proc", "/sys", "/etc", "/usr/bin", "/usr/lib", "/usr/share", "/run")
_COPIES = (".git", "__pycache__")  # in a folder that others share, these hold their code too
_CROWD = 8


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


def own_paths(entrant: Occupant, named: list[Path], hidden: Container[Path]) -> list[Path]:
    """Its folder; or only what it names there, if that is the likes of a home folder."""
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


class Secrets:
    """What a sandbox must hide, gathered once so that a launch costs the same in any field.

    Each hidden path costs a mount. A folder that holds many of them is a crowd: it is hidden as a
    whole, and the rest of its content is shown again. A build could not write to such a folder.
    """

    def __init__(self, others: Iterable[Occupant], hidden: Sequence[Path], building: bool) -> None:
        self.hidden = frozenset(hidden)
        paths = set(hidden)
        for other in others:
            named = named_paths(other)
            paths.update(own_paths(other, named, self.hidden), filter(Path.is_file, named))
        self.crowds: dict[Path, list[Path]] = {}
        for folder, count in Counter(path.parent for path in paths).items():
            if count > _CROWD and not building:
                with suppress(OSError):
                    rest = [path for path in folder.iterdir() if path not in paths]
                    if len(rest) < count:
                        self.crowds[folder] = rest
        self._secret = sorted(f"{path}/" for path in paths if path.parent not in self.crowds)

    def within(self, folder: Path) -> list[Path]:
        """The secrets at or below the folder, but for those that lie directly in a crowd."""
        # In sorted order, "0" comes right after "/".
        first, last = (bisect_left(self._secret, f"{folder}{end}") for end in "/0")
        return list(map(Path, self._secret[first:last]))


def mounts(
    entrant: Occupant, secrets: Secrets, writable: bool, packages: Path | None = None
) -> list[str]:
    """The arguments that make bubblewrap show these files."""
    named = [path for path in named_paths(entrant) if path not in secrets.hidden]
    own = [path for path in own_paths(entrant, named, secrets.hidden) if path.exists()]
    plan = dict.fromkeys(_shared_paths(entrant, packages), "--ro-bind")
    plan |= dict.fromkeys(own, "--bind" if writable else "--ro-bind")
    hide = {path for shown in plan for path in secrets.within(shown) if path not in named}
    hide -= plan.keys()
    crowds = [folder for folder in secrets.crowds if _inside(folder, plan)]
    for folder in own:
        if any(path.is_relative_to(folder) for path in (*hide, *crowds)):
            hide.update(folder / name for name in _COPIES)
    if writable and entrant.workplace in own and (manifest := entrant.manifest):
        plan[manifest] = "--ro-bind"  # or its build could keep the tournament from resuming
    plan |= {path: "hide" for path in hide if path.exists() and path not in plan}
    if not isinstance(entrant.spec, PluginSpec) or entrant.names_a_plugin:
        plan |= dict.fromkeys(built_in_bots(), "hide")

    arguments: list[str] = []
    sealing: list[str] = []
    placed: dict[Path, str] = {}
    for path in sorted({*plan, *crowds}):  # a folder comes before what lies in it
        around = next((placed[above] for above in (path, *path.parents) if above in placed), "hide")
        how = plan.get(path, around)
        if path in crowds and how != "hide":
            placed[path] = "hide"
            arguments += [*_parents(path, around), "--tmpfs", str(path)]
            sealing += ["--remount-ro", str(path)]
            for part in (*secrets.crowds[path], *(p for p in named if p.parent == path)):
                if part.is_symlink():
                    arguments += ["--symlink", str(part.readlink()), str(part)]
                elif part not in plan and part not in placed and part.exists():
                    placed[part] = how
                    arguments += [how, str(part), str(part)]
        elif how != around:
            placed[path] = how
            if how != "hide":
                arguments += [*_parents(path, around), how, str(path), str(path)]
            elif path.is_dir():
                arguments += ["--tmpfs", str(path)]
                sealing += ["--remount-ro", str(path)]
            else:
                arguments += ["--ro-bind", os.devnull, str(path)]
    arguments += [*_parents(entrant.directory / "_", "hide")]
    return arguments + sealing


def _shared_paths(entrant: Occupant, packages: Path | None) -> list[Path]:
    """The system, the languages, and the Python packages that the entrant may use."""
    programs = [*tools(), *filter(None, [program_of(entrant)])]
    shown = [path for program in programs for path in installation(program)]
    shown += python_paths(isinstance(entrant.spec, PluginSpec))
    system = system_paths()
    shown = [path for path in shown if path.exists() and not _inside(path, system)]
    return system + shown + ([packages] if packages and packages.is_dir() else [])


def _parents(path: Path, around: str) -> list[str]:
    """Bubblewrap would make them readable by root alone."""
    return ["--perms", "0755", "--dir", str(path.parent)] if around == "hide" else []


def _is_installed(program: str) -> bool:
    return Path(program).is_absolute() and Path(program).parent.name == "bin"


def _inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
