"""Remembers how a folder stood after its last build, so that it is not built again unchanged."""

import hashlib
import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from azul.players.entrants.walk import walk

_KEPT_SECONDS = 30 * 24 * 3600
_LARGEST_SOURCE = 2**20
_OF_THE_SHELL = {"_", "PWD", "OLDPWD", "SHLVL"}
_UPWARD = re.compile(rb"(?<![.\w])(?:-[A-Z])?((?:\.\.[/\\]+)*\.\.)(?![.\w])")
_ABSOLUTE = re.compile(rb"(?<![\w./<])(?:-[A-Z])?(/[\w.-]+/[\w.-]+|[A-Z]:[/\\]+\w+)")
_AT_HOME = re.compile(rb"~/|\$[({]?HOME\b|%USERPROFILE%")
_OF_THE_SYSTEM = (b"/usr/", b"/bin/", b"/dev/", b"/proc/")


class LastBuild:
    """Make it before the build. It errs only toward building, and its notes can be deleted."""

    def __init__(self, folder: Path, command: str, *, sandboxed: bool) -> None:
        self._folder = folder
        self._command = command
        self._sandboxed = sandboxed
        self._before = _listing(folder)
        cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
        name = hashlib.sha256(os.fsencode(folder)).hexdigest()
        self._file = Path(os.path.expanduser(cache), "azul", "builds", name)  # noqa: PTH111
        try:
            self._state, self._made = json.loads(self._file.read_bytes())
        except (OSError, ValueError):
            self._state, self._made = "", []

    def holds(self) -> bool:
        return bool(self._state == self._state_of(self._before))

    def renew(self) -> None:
        """Call it after a build that went well."""
        after = _listing(self._folder)
        made = {path for path, about in after.items() if self._before.get(path) != about}
        # A file that changed now, and not in the build before, may have been saved meanwhile.
        saved = made.intersection(self._before).difference(self._made)
        with suppress(OSError):
            unsure = saved or (not self._sandboxed and self._reads_elsewhere(after.keys() - made))
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_text(json.dumps(["" if unsure else self._state_of(after), list(made)]))
            for other in self._file.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    other.unlink()

    def _state_of(self, listing: dict[str, tuple[int, ...]]) -> str:
        variables = sorted(item for item in os.environ.items() if item[0] not in _OF_THE_SHELL)
        state = self._command, self._sandboxed, variables, sorted(listing.items())
        return hashlib.sha256(ascii(state).encode()).hexdigest()

    def _reads_elsewhere(self, sources: set[str]) -> bool:
        """Whether the build may depend on files outside the folder, whose changes we can't see."""
        if _names_elsewhere(os.fsencode(self._command), depth=0):
            return True
        for source in map(Path, sources):
            if source.is_symlink():
                if not source.resolve().is_relative_to(self._folder):
                    return True
            elif source.is_file() and source.suffix != ".md":
                with source.open("rb") as file:
                    text = file.read(_LARGEST_SOURCE)
                depth = len(source.relative_to(self._folder).parts) - 1
                if b"\0" not in text and _names_elsewhere(text, depth):
                    return True
        return False


def _names_elsewhere(text: bytes, depth: int) -> bool:
    """Whether a text that lies so many folders deep has a path that leads out of the top one."""
    absolute = (path for path in _ABSOLUTE.findall(text) if not path.startswith(_OF_THE_SYSTEM))
    return (
        any(path.count(b"..") > depth for path in _UPWARD.findall(text))
        or any(map(os.path.exists, absolute))
        or _AT_HOME.search(text) is not None
    )


def _listing(folder: Path) -> dict[str, tuple[int, ...]]:
    listing: dict[str, tuple[int, ...]] = {}
    for entry in walk(folder, skip=lambda inner: inner.name in (".git", "__pycache__")):
        with suppress(OSError):
            if not entry.is_dir(follow_symlinks=False):
                about = entry.stat(follow_symlinks=False)
                listing[entry.path] = about.st_size, about.st_mtime_ns, about.st_ctime_ns
    return listing
