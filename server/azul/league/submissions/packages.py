"""Installs the Python packages that a league allows, and holds an entry to them."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distributions, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

from packaging.utils import canonicalize_name

from azul.league.errors import LeagueError
from azul.players.entrants.archive import ArchiveError, Files
from azul.players.entrants.entrant import MANIFEST
from azul.players.entrants.requirements import REQUIREMENTS, unmet_lines
from azul.players.entrants.toml import parse_toml
from azul.text import decode_text

ALWAYS_THERE = ("azul-arena", "numpy")
_MAX_BYTES = 64 * 1024
_OUTPUT_LINES = 25
_IMPORT = re.compile(rb"^[ \t]*+(?:from[ \t]++([\w.]++)[ \t]++)?import[ \t]([^\r\n#;]*)", re.M)


def install(requirements: Iterable[str], index: str | None, folder: Path) -> None:
    """An environment that uv has made holds no pip."""
    command = [sys.executable, "-m", "pip", "install", "--no-input", "--disable-pip-version-check"]
    if find_spec("pip") is None and (uv := shutil.which("uv")):
        command = [uv, "pip", "install", "--python", sys.executable]
    command += ["--extra-index-url", index] if index else []
    command += ["--target", str(folder), "--", *requirements]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        output = done.stdout.decode(errors="replace")
        lines = [line.strip() for line in output.splitlines() if line.strip()]
        # pip names a package when it takes it up, which may be long before its build fails.
        taken_up = [line for line in lines if line.startswith(("Collecting ", "Processing "))]
        told = dict.fromkeys([*taken_up[-1:], *lines[-_OUTPUT_LINES:]])
        raise LeagueError(f"the league's packages could not be installed: {' | '.join(told)}")


class AllowedPackages:
    """Those that the organizer listed, what they brought along, and what every sandbox has."""

    def __init__(self, folder: Path | None) -> None:
        self._versions = {canonicalize_name(name): version(name) for name in ALWAYS_THERE}
        for package in distributions(path=[str(folder)]) if folder else ():
            self._versions[canonicalize_name(package.name)] = package.version

    @classmethod
    def from_pinned(cls, lines: Iterable[str]) -> "AllowedPackages":
        allowed, pins = cls(None), (line.partition("==") for line in lines)
        allowed._versions = {canonicalize_name(name): number for name, _, number in pins}
        return allowed

    @property
    def pinned(self) -> list[str]:
        """As lines for a `requirements.txt`, so that an entrant can have the same at home."""
        return [f"{name}=={number}" for name, number in sorted(self._versions.items())]

    def check(self, files: Files) -> None:
        """Raises `ArchiveError` if the entry asks for more, by `requirements.txt` or an import."""
        self._check_requirements(files)
        for path, module in _imports(files):
            names = _packages_by_module().get(module, [])
            if names and not any(canonicalize_name(name) in self._versions for name in names):
                raise self._refusal(f"{path[:120]} imports {module}")

    def _check_requirements(self, files: Files) -> None:
        file = next((f for path, f in files.items() if path.lower() == REQUIREMENTS), None)
        if file is None:
            return
        if len(file.data) > _MAX_BYTES:
            raise ArchiveError(f"requirements.txt has more than {_MAX_BYTES:,} bytes")
        try:
            text = decode_text(file.data)
        except UnicodeError as error:
            raise ArchiveError(f"requirements.txt: {error}") from None
        if unmet := unmet_lines(text, lambda name: self._versions.get(canonicalize_name(name))):
            raise self._refusal(f"requirements.txt asks for {', '.join(unmet[:5])[:120]}")

    def _refusal(self, what: str) -> ArchiveError:
        return ArchiveError(
            f"{what}, which this league does not allow. Ask the organizer, or use only these"
            f" packages: {', '.join(self.pinned)}"
        )


_packages_by_module = cache(packages_distributions)


def _imports(files: Files) -> Iterator[tuple[str, str]]:
    """Each outside module that the bot imports, with the file that does.

    It follows imports from the files that `bot.toml` names, so a script for training may need more.
    """
    own_names = set(sys.stdlib_module_names)
    by_last_name: dict[str, list[str]] = {}
    for path in files:
        if path.endswith(".py"):
            parts = path.removesuffix("/__init__.py").removesuffix(".py").split("/")
            own_names.update(parts)
            by_last_name.setdefault(parts[-1], []).append(path)
    try:
        commands = " ".join(map(str, parse_toml(files[MANIFEST].data[:_MAX_BYTES]).values()))
    except ValueError:
        return  # the check of the entry tells what is wrong with it
    names = [name for name in by_last_name if f"{name}.py" in commands or f"-m {name}" in commands]
    while names:
        for path in by_last_name.pop(names.pop(), ()):
            for found in _IMPORT.finditer(files[path].data):
                source, listed = (part.decode(errors="replace") for part in found.groups(b""))
                names += re.findall(r"\w+", f"{source} {listed}")
                for module in [source] if source else listed.split(","):
                    if (top := re.split(r"\W", module.strip())[0]) not in own_names:
                        yield path, top
