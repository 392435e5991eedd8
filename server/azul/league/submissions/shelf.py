"""Versions as folders that can be run. Each machine unpacks and builds a version once."""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from azul.league.errors import LeagueError
from azul.players.entrants.archive import ArchiveLimits, read_upload, write_folder
from azul.players.entrants.build import BuildError, build
from azul.players.entrants.entrant import Entrant
from azul.players.entrants.walk import walk
from azul.players.plugins.spec import CommandSpec, FileSpec, PluginSpec, SpecError
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core

BUILT_MB = 1024
_HASH_LENGTH, _NAME_LENGTH = 64, 56
_UNUSED_SECONDS = 24 * 3600
# An archive was held to the league's limits when it came in, and those may be lower by now.
_ANY_STORED = ArchiveLimits(packed_mb=1024, unpacked_mb=1024)
_EMPTY_FOLDER = "empty"
_NOT_BUILT = "This version passed its check, but now its build fails. The server's log says why."


@dataclass(frozen=True)
class Shelf:
    """A cache: all of `root` can be deleted while no game runs. It pickles, for Dask's workers."""

    root: Path
    limits: Sandbox
    requirements: tuple[str, ...]
    build_seconds: float

    @property
    def packages(self) -> Path | None:
        """Where the allowed packages are installed. Another list gets another folder."""
        digest = hashlib.sha256(repr((self.requirements, sys.version_info[:2])).encode())
        return self.root / f"packages-{digest.hexdigest()[:12]}" if self.requirements else None

    @property
    def sandbox(self) -> Sandbox:
        """A bot sees its own folder and the packages, and nothing else of the shelf."""
        return replace(self.limits, hidden=(*self.limits.hidden, self.root), packages=self.packages)

    def reference(self, name: str, digest: str) -> Entrant:
        """Stands for a version until `place` has made it runnable on the machine that plays it."""
        return Entrant(name, FileSpec(Path("bot.py")), self.root / digest)

    def stand_in(self, name: str) -> Entrant:
        """Plays for a version that can't be built again. It forfeits each game, and says why."""
        command = CommandSpec(("sh", "-c", 'echo "$0" >&2; exit 1', _NOT_BUILT))
        return Entrant(name, command, self.root / _EMPTY_FOLDER)

    def stock(self) -> None:
        """Makes the shelf, and installs the packages unless they are there."""
        self.root.mkdir(0o700, exist_ok=True)
        # On a worker it lies in a shared folder, where another user could have made it first.
        if sys.platform != "win32" and self.root.lstat().st_uid != os.geteuid():
            raise LeagueError(f"{self.root} belongs to another user")
        if self.packages is not None:
            self._make_once(self.packages, self._install)

    def place(self, reference: Entrant, fetch: Callable[[str], bytes]) -> Entrant:
        """The entrant, built. `fetch` gives an archive by its hash.

        Raises `SpecError` or `BuildError` for the entry's own faults.
        """
        self.stock()
        if isinstance(reference.spec, PluginSpec):
            return reference
        assert reference.folder is not None
        folder = self.root / reference.folder.name
        if folder.name == _EMPTY_FOLDER:
            folder.mkdir(exist_ok=True)
            return replace(reference, folder=folder)
        self._make_once(folder, lambda _: self._build(folder, fetch(folder.name)))
        return replace(Entrant.from_folder(folder), name=reference.name, build=None)

    def clear_out(self, keep: Collection[str]) -> None:
        """Removes the versions that have not played for a day, but for those with these hashes."""
        for mark in self.root.glob(f"{'?' * _HASH_LENGTH}.ready"):
            with FileLock(mark.with_suffix(".lock")):
                if mark.stem not in keep and mark.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    mark.unlink()
                    _remove(mark.with_suffix(""))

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

    def _make_once(self, folder: Path, make: Callable[[Path], None]) -> None:
        """A build may write its folder's path into what it makes, so it can't be made elsewhere
        and then moved. A mark beside the folder says that it is whole, and when it was used."""
        mark = folder.with_suffix(".ready")
        with FileLock(folder.with_suffix(".lock")):
            if not mark.exists():
                _remove(folder)
                try:
                    make(folder)
                except Exception:
                    _remove(folder)
                    raise
            mark.touch()

    def _build(self, folder: Path, archive: bytes) -> None:
        if hashlib.sha256(archive).hexdigest() != folder.name:
            raise LeagueError(f"the archive {folder.name} is damaged")
        write_folder(read_upload(archive, limits=_ANY_STORED), folder)
        entrant = replace(Entrant.from_folder(folder), name=folder.name[:_NAME_LENGTH])
        if isinstance(entrant.spec, PluginSpec):
            raise SpecError(
                f"bot.toml names {entrant.spec.name}, and an entry must bring its own code:"
                ' write a line such as bot = "bot.py" or bot = "cmd:./mybot"'
            )
        if entrant.file is not None and not entrant.file.is_relative_to(folder):
            raise SpecError("bot.toml names a file outside the entry's folder")
        with lease_core():  # on all cores, a busy build would slow the bots of rated games
            build(entrant, self.sandbox, self.build_seconds)
        _unlock(folder)
        try:
            size = sum(entry.stat(follow_symlinks=False).st_size for entry in walk(folder))
        except OSError as error:
            why = f"the build leaves a file that can't be read: {error.strerror}"
            raise BuildError(why, "") from None
        if size > BUILT_MB * 2**20:
            raise BuildError(f"the build leaves more than {BUILT_MB} MB in the folder", "")

    def _install(self, folder: Path) -> None:
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input"]
        command += ["--disable-pip-version-check", "--target", str(folder), "--"]
        done = subprocess.run([*command, *self.requirements], capture_output=True, text=True)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise LeagueError(f"pip could not install the league's packages: {cause}")


def _unlock(folder: Path) -> None:
    """A build can leave folders that their owner may not read."""
    subprocess.run(["chmod", "-R", "u+rwX", "--", folder], capture_output=True)


def _remove(folder: Path) -> None:
    """A build can leave folders that are too deep for `shutil.rmtree`."""
    if os.path.lexists(folder):
        _unlock(folder)
        subprocess.run(["rm", "-rf", "--", folder], capture_output=True, check=True)
