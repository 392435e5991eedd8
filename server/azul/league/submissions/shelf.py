"""Versions as folders that can be run. Each machine unpacks and builds a version once."""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from stat import S_ISDIR

from filelock import FileLock

from azul.league.errors import LeagueError
from azul.league.submissions.packages import install
from azul.players.entrants.archive import read_stored, write_folder
from azul.players.entrants.build import BuildError, run_build
from azul.players.entrants.entrant import Entrant, is_machines_fault
from azul.players.entrants.walk import walk
from azul.players.plugins.spec import FileSpec, PluginSpec, SpecError
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core

_HASH_LENGTH, _NAME_LENGTH = 64, 56
_UNUSED_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Shelf:
    """A cache: all of `root` can be deleted while no game runs. It pickles, for Dask's workers."""

    root: Path
    limits: Sandbox
    requirements: tuple[str, ...]
    build_seconds: float
    index: str | None = None

    @property
    def packages(self) -> Path | None:
        """Where the allowed packages are installed. Another list gets another folder."""
        source = self.requirements, sys.version_info[:2], *filter(None, [self.index])
        digest = hashlib.sha256(repr(source).encode())
        return self.root / f"packages-{digest.hexdigest()[:12]}" if self.requirements else None

    @property
    def sandbox(self) -> Sandbox:
        """A bot sees its own folder and the packages, and nothing else of the shelf."""
        # Also an empty list has its folder, so that a bot that lacks a module is told of the list.
        packages = self.packages or self.root / "no-packages"
        return replace(self.limits, hidden=(*self.limits.hidden, self.root), packages=packages)

    def reference(self, name: str, digest: str) -> Entrant:
        """Stands for a version until `place` has made it runnable on the machine that plays it."""
        return Entrant(name, FileSpec(Path("bot.py")), self.root / digest)

    def stock(self) -> None:
        """Makes the shelf, and installs the packages unless they are there."""
        self.root.mkdir(0o700, exist_ok=True)
        # On a worker it lies in a shared folder, where another user could have made it first.
        if sys.platform != "win32" and self.root.lstat().st_uid != os.geteuid():
            raise LeagueError(f"{self.root} belongs to another user")
        if self.packages is not None:
            self._make_once(self.packages, partial(install, self.requirements, self.index))

    def place(self, reference: Entrant, fetch: Callable[[str], bytes]) -> Entrant:
        """The entrant, built. `fetch` gives an archive by its hash.

        Raises `SpecError` or `BuildError` only for the entry's own faults.
        """
        self.stock()
        if isinstance(reference.spec, PluginSpec):
            return reference
        assert reference.folder is not None
        folder = self.root / reference.folder.name
        self._make_once(folder, lambda _: self._build(folder, fetch(folder.name)), _contents)
        return replace(Entrant.from_folder(folder), name=reference.name, build=None)

    def discard(self, digest: str) -> None:
        """Removes a built version. No game may be using it."""
        if digest and (self.root / digest).exists():
            with FileLock(self.root / f"{digest}.lock"):
                _remove_with_mark(self.root / digest)

    def clear_out(self, keep: Collection[str]) -> None:
        """Removes what has not been used for a day, but for the versions with these hashes."""
        for folder in (*self.root.glob("?" * _HASH_LENGTH), *self.root.glob("packages-*")):
            if folder.suffix or folder.name in keep or folder == self.packages:
                continue
            # With no mark, it is what a build left when its server was killed.
            with FileLock(folder.with_suffix(".lock")), suppress(FileNotFoundError):
                mark = folder.with_suffix(".ready")
                if not mark.exists() or mark.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    _remove_with_mark(folder)

    def at_home(self, digest: str) -> str:
        """How its owner names the bot in its own folder, where a lone file has no `bot.toml`."""
        with suppress(SpecError):
            entrant = Entrant.from_folder(self.root / digest)
            spec = entrant.spec
            if isinstance(spec, FileSpec) and not (entrant.build or spec.name or spec.options):
                return f"./{spec.path}"
        return "."

    def scrubbed(self, text: str, digest: str) -> str:
        """The text with the version's folder as `.`, which is what it is at its owner's home."""
        if not digest:
            return text
        return text.replace(f"{self.root}/{digest}", ".").replace(
            digest[:_NAME_LENGTH], "the entry"
        )

    def _make_once(
        self,
        folder: Path,
        make: Callable[[Path], None],
        contents: Callable[[Path], bytes] = lambda _: b"",
    ) -> None:
        """A build may write its folder's path into what it makes, so it can't be made elsewhere
        and then moved. A mark beside the folder says that it is whole, and when it was used.

        The mark holds the folder's `contents`. If those have changed, the folder is made again.
        """
        mark = folder.with_suffix(".ready")
        with FileLock(folder.with_suffix(".lock")):
            if mark.exists() and mark.read_bytes() == contents(folder):
                mark.touch()
                return
            _remove_with_mark(folder)
            try:
                make(folder)
                # No power cut may leave a mark whose files are not on the disk.
                subprocess.run(["sync", "-f", "--", folder], capture_output=True, check=True)
                mark.write_bytes(contents(folder))
            except Exception:
                _remove_with_mark(folder)
                raise

    def _build(self, folder: Path, archive: bytes) -> None:
        if hashlib.sha256(archive).hexdigest() != folder.name:
            raise LeagueError(f"the archive {folder.name} is damaged")
        write_folder(read_stored(archive), folder)
        entrant = replace(Entrant.from_folder(folder), name=folder.name[:_NAME_LENGTH])
        if isinstance(entrant.spec, PluginSpec):
            raise SpecError(
                f"bot.toml names {entrant.spec.name}, and an entry must bring its own code:"
                ' write a line such as bot = "bot.py" or bot = "cmd:./mybot"'
            )
        if entrant.file is not None and not entrant.file.is_relative_to(folder):
            raise SpecError("bot.toml names a file outside the entry's folder")
        with lease_core():  # on all cores, a busy build would slow the bots of rated games
            run_build(entrant, self.sandbox, self.build_seconds)
        _unlock(folder)
        try:
            _contents(folder)
        except OSError as error:
            if is_machines_fault(error):
                raise
            why = f"the build leaves a file that can't be read: {error.strerror}"
            raise BuildError(why, "") from None


def _contents(folder: Path) -> bytes:
    """A digest of the names and sizes of its files."""
    found = [(entry.path, entry.stat(follow_symlinks=False)) for entry in walk(folder)]
    sizes = sorted((path, about.st_size) for path, about in found if not S_ISDIR(about.st_mode))
    return hashlib.sha256(ascii(sizes).encode()).digest()


def _remove_with_mark(folder: Path) -> None:
    folder.with_suffix(".ready").unlink(missing_ok=True)
    _remove(folder)


def _unlock(folder: Path) -> None:
    """A build can leave folders that their owner may not read."""
    subprocess.run(["chmod", "-R", "u+rwX", "--", folder], capture_output=True)


def _remove(folder: Path) -> None:
    """A build can leave folders that are too deep for `shutil.rmtree`."""
    if os.path.lexists(folder):
        _unlock(folder)
        subprocess.run(["rm", "-rf", "--", folder], capture_output=True, check=True)
