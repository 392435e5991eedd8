"""Compares an entrant's `requirements.txt` with what is installed. Nothing is ever installed."""

import re
import shutil
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import distributions
from pathlib import Path

from azul.players.entrants.entrant import Entrant, is_plain_file
from azul.players.plugins.spec import CommandSpec
from azul.players.processes.system import command_line
from azul.text import decode_text

REQUIREMENTS = "requirements.txt"
_MOST_BYTES = 256 * 1024
_MOST_LINES = 1000
_LONGEST_LINE = 500
_MOST_NAMED = 5


def file_in(folder: Path) -> Path | None:
    paths = (folder / name for name in (REQUIREMENTS, REQUIREMENTS.capitalize()))
    return next(filter(is_plain_file, paths), None)


def unmet(folder: Path, packages: Path | None = None) -> list[str]:
    """The file's lines that neither this Python nor the folder `packages` satisfies."""
    try:
        if (path := file_in(folder)) is None:
            return []
        with path.open("rb") as file:
            text = decode_text(file.read(_MOST_BYTES))
    except (OSError, ValueError):
        return []
    places = [str(packages), *sys.path] if packages else sys.path
    return unmet_lines(text, partial(_version_in, places))


def unmet_lines(text: str, version_of: Callable[[str], str | None]) -> list[str]:
    """`version_of` gives the version of the package of this name, if there is such a package."""
    # A comment or one of pip's options, such as --hash, ends a requirement.
    lines = (re.split(r"(?:^|\s)(?:#|-|\\$)", line)[0].strip() for line in text.splitlines())
    wanted = dict.fromkeys(line[:_LONGEST_LINE] for line in lines if line)
    return [line for line in list(wanted)[:_MOST_LINES] if not _is_met(line, version_of)]


def warning(entrant: Entrant) -> str | None:
    """A sentence for a Python bot that asks for packages that are not there."""
    if not _runs_on_our_python(entrant) or not (missing := unmet(entrant.directory)):
        return None
    more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
    install = [sys.executable, "-m", "pip", "install", "-r", str(file_in(entrant.directory))]
    return (
        f"the {REQUIREMENTS} of {entrant.name} asks for {', '.join(missing[:_MOST_NAMED])}{more},"
        f" which is not installed. If you trust the file, run: {command_line(install)}"
    )


def _version_in(places: list[str], name: str) -> str | None:
    return next((found.version for found in distributions(name=name, path=places)), None)


def _runs_on_our_python(entrant: Entrant) -> bool:
    if not isinstance(entrant.spec, CommandSpec) or entrant.folder is None:
        return entrant.file is not None
    program = Path(shutil.which(entrant.spec.argv[0]) or "")
    return program.name.startswith("python") and program.parent == Path(sys.executable).parent


def _is_met(line: str, version_of: Callable[[str], str | None]) -> bool:
    from packaging.requirements import Requirement

    try:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate():
            return True
    except (ValueError, KeyError, RecursionError):  # such as a path, or a link to a repository
        return False
    found = version_of(wanted.name)
    return found is not None and wanted.specifier.contains(found, prereleases=True)
