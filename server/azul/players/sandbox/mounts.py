"""Decides which files a sandboxed entrant sees. Each is at its real path.

The sandbox starts with no files. A *view* then says of some paths whether they are shown or hidden,
and what it says of a folder holds for all in it, unless it says otherwise of a path further down.
"""

import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path

from azul.players.plugins.spec import PluginSpec
from azul.players.sandbox.occupant import Occupant, is_inside, named_paths, own_paths, program_of
from azul.players.sandbox.toolchains import (
    built_in_bots,
    installation,
    python_paths,
    system_paths,
    tools,
)

_COPIES = (".git", "__pycache__")  # in a folder that others share, these hold their code too
_CROWD = 8


class _Access(Enum):
    HIDDEN = ""
    READ = "--ro-bind"
    WRITE = "--bind"


_View = dict[Path, _Access]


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
        self.crowds: dict[Path, list[Path]] = {}  # each with the rest of its content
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
    shared = _shared_paths(program_of(entrant), isinstance(entrant.spec, PluginSpec))
    view = dict.fromkeys(shared, _Access.READ)
    if packages and packages.is_dir():
        view[packages] = _Access.READ
    view |= dict.fromkeys(own, _Access.WRITE if writable else _Access.READ)
    view |= dict.fromkeys(_secrets_in(view, secrets, named, own), _Access.HIDDEN)
    if writable and entrant.workplace in own and (manifest := entrant.manifest):
        view[manifest] = _Access.READ  # or its build could keep the tournament from resuming
    if not isinstance(entrant.spec, PluginSpec) or entrant.names_a_plugin:
        view |= dict.fromkeys(built_in_bots(), _Access.HIDDEN)
    links = _hide_crowds(view, secrets, named)
    return _arguments(view, links, entrant.directory)


@cache
def _shared_paths(program: Path | None, with_plugins: bool) -> list[Path]:
    """The system, the languages, and the Python packages that an entrant may use."""
    programs = [*tools(), *filter(None, [program])]
    shown = [path for program in programs for path in installation(program)]
    shown += python_paths(with_plugins)
    system = system_paths()
    return system + [path for path in shown if path.exists() and not is_inside(path, system)]


def _secrets_in(view: _View, secrets: Secrets, named: list[Path], own: list[Path]) -> list[Path]:
    """What the view would show that is somebody else's."""
    found = {path for shown in view for path in secrets.within(shown) if path not in named}
    found -= view.keys()
    for folder in own:
        if any(path.is_relative_to(folder) for path in (*found, *secrets.crowds)):
            found.update(folder / name for name in _COPIES)
    return [path for path in found if path.exists() and path not in view]


def _hide_crowds(view: _View, secrets: Secrets, named: list[Path]) -> list[Path]:
    """Hides each crowd that the view shows, but for the rest of its content.

    Returns the symbolic links in that rest. A mount would follow them, so they are made anew.
    """
    links = []
    for crowd in sorted(secrets.crowds):
        if (access := _access_to(crowd, view)) is _Access.HIDDEN:
            continue
        view[crowd] = _Access.HIDDEN
        for path in (*secrets.crowds[crowd], *(it for it in named if it.parent == crowd)):
            if path.is_symlink():
                links.append(path)
            elif path.exists():
                view.setdefault(path, access)
    return links


def _access_to(path: Path, view: _View) -> _Access:
    return next((view[above] for above in (path, *path.parents) if above in view), _Access.HIDDEN)


def _arguments(view: _View, links: list[Path], directory: Path) -> list[str]:
    """A mount for each path whose access is not that of the folder around it."""
    arguments: list[str] = []
    covers: list[str] = []  # empty folders that lie over hidden ones
    for path in sorted(view):  # a folder comes before what lies in it
        access, around = view[path], _access_to(path.parent, view)
        if access is around:
            continue
        if access is not _Access.HIDDEN:
            arguments += _folder(path.parent) if around is _Access.HIDDEN else []
            arguments += [access.value, str(path), str(path)]
        elif path.is_dir():
            arguments += ["--tmpfs", str(path)]
            covers.append(str(path))
        else:
            arguments += ["--ro-bind", os.devnull, str(path)]
    for link in links:
        if link not in view:
            arguments += ["--symlink", str(link.readlink()), str(link)]
    arguments += _folder(directory)
    return arguments + [word for cover in covers for word in ("--remount-ro", cover)]


def _folder(path: Path) -> list[str]:
    """Makes it if need be. Left to bubblewrap, it would be readable by root alone."""
    return ["--perms", "0755", "--dir", str(path)]
