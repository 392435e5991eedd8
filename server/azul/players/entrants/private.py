"""What stays at home when an entry is handed in: the files that git ignores, and secrets."""

import os
import re
import subprocess
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from azul.players.entrants.archive import ArchiveLimits, Files, read_path
from azul.players.entrants.entrant import MANIFEST

_SECRET_NAMES = re.compile(
    r"(.*/)?(\.env(\.(?!example$|sample$|template$).*)?|\.envrc|[._]netrc|\.pypirc"
    r"|\.git-credentials|\.(ssh|aws|gnupg)/.*)"
)
_PRIVATE_KEY = re.compile(rb"^-----BEGIN [A-Z ]*PRIVATE KEY", re.MULTILINE)


def read_for_handing_in(
    path: Path, limits: ArchiveLimits, token: str = "", include: tuple[str, ...] = ()
) -> tuple[Files, dict[str, str]]:
    """The entry, and by path why each other file was left out. `include` has paths or patterns."""
    root, left_out = path.resolve(), {}
    ignored = _ignored_by_git(root) if path.is_dir() else set()
    wanted = [PurePosixPath(pattern.replace("\\", "/")) for pattern in include]

    def is_included(name: str) -> bool:
        places = [PurePosixPath(name), *PurePosixPath(name).parents]
        return any(place.match(str(it)) for place in places for it in wanted if it.name)

    def leave_out(file: Path) -> bool:
        name = file.relative_to(root)
        if ignored.isdisjoint([name, *name.parents]) or is_included(name.as_posix()):
            return False
        if file.is_dir() and any(it.is_relative_to(name.as_posix()) for it in wanted):
            return False
        left_out[name.as_posix()] = "git ignores it"
        return True

    files = read_path(path, limits, leave_out)
    for name, file in list(files.items()):
        if _SECRET_NAMES.fullmatch(name) or _PRIVATE_KEY.search(file.data):
            why = "it may hold secrets"
        elif token and token.encode() in file.data:
            why = "it holds your token"
        else:
            continue
        if not is_included(name):
            left_out[name] = why
            del files[name]
    return files, left_out


def _ignored_by_git(folder: Path) -> set[Path]:
    """Asks the folder's repository. If it is in none, only its own `.gitignore` files count."""
    listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    try:
        found = _git(folder, *listing)
        # A repository above may ignore the whole folder, as one for a home folder does.
        if found is None or not {Path(), Path(MANIFEST)}.isdisjoint(found):
            with TemporaryDirectory() as empty:
                _git(Path(empty), "init", "--quiet")
                found = _git(folder, f"--git-dir={empty}/.git", "--work-tree=.", *listing)
    except FileNotFoundError:
        return set()  # with no git, nothing is ignored
    return found or set()


def _git(folder: Path, *arguments: str) -> set[Path] | None:
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    paths = os.fsdecode(done.stdout).split("\0")
    return None if done.returncode else set(map(Path, filter(None, paths)))
