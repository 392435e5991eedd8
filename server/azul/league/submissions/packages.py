"""Holds an entry's `requirements.txt` against the packages that the league allows."""

from importlib.metadata import distributions, version
from pathlib import Path

from packaging.utils import canonicalize_name

from azul.players.entrants.archive import ArchiveError, Files
from azul.players.entrants.requirements import REQUIREMENTS, unmet_lines
from azul.text import decode_text

ALWAYS_THERE = ("azul-arena", "numpy")
_MAX_BYTES = 64 * 1024


class AllowedPackages:
    """Those that the organizer listed, what they brought along, and what every sandbox has."""

    def __init__(self, folder: Path | None) -> None:
        self._versions = {canonicalize_name(name): version(name) for name in ALWAYS_THERE}
        for package in distributions(path=[str(folder)]) if folder else ():
            self._versions[canonicalize_name(package.name)] = package.version

    @property
    def pinned(self) -> list[str]:
        """As lines for a `requirements.txt`, so that an entrant can have the same at home."""
        return [f"{name}=={number}" for name, number in sorted(self._versions.items())]

    def check(self, files: Files) -> None:
        """Raises `ArchiveError` if the entry asks for more."""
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
            raise ArchiveError(
                f"requirements.txt asks for {', '.join(unmet[:5])[:120]}, which this league does"
                f" not allow. Ask the organizer, or use only these packages:"
                f" {', '.join(self.pinned)}"
            )
