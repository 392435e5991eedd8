"""A data set's file, written so that an interrupted run goes on and a finished one can grow.

Beside FILE lies FILE.json. It holds the settings, how many games are whole, and how many bytes of
JSON lines they take. Parquet is written from such lines once a run has them all.
"""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from azul.files import flush, write_whole

FORMATS = (".jsonl", ".parquet")
_SECONDS_BETWEEN_NOTES = 1.0


class DatasetError(Exception):
    """The file can't be written as asked. The text is a sentence for the user."""


@contextmanager
def only_writer(path: Path) -> Iterator[None]:
    lock = path.with_name(f".{path.name}.lock")
    try:
        with FileLock(lock, blocking=False):
            yield
            with suppress(OSError):  # Windows keeps a file that is open
                lock.unlink()
    except Timeout:
        raise DatasetError(f"another run is writing {path}") from None


def _notes_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def earlier_settings(path: Path) -> dict[str, Any]:
    """Those of the run that began the file, if one did."""
    settings: dict[str, Any] = _read_notes(path).get("settings", {})
    return settings


class Output:
    """`games` counts the games that the file has so far."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self._path, self._settings = path, settings
        self._lines = _lines_of(path)
        notes = _read_notes(path)
        if not notes and path.exists() and path.stat().st_size:
            raise DatasetError(f"{path} exists: delete it, or choose another name")
        for name, value in notes.get("settings", {}).items():
            if settings.get(name) != value:
                raise DatasetError(
                    f"{path} was begun with {name} {value}, not {settings.get(name)}:"
                    " give the same settings to go on, or choose another name"
                )
        self.games: int = notes.get("games", 0)
        self._bytes: int = notes.get("bytes", 0)

    def extend(self, games: Iterable[bytes]) -> None:
        """Adds each game's lines, and completes the file."""
        is_parquet = self._lines != self._path
        if is_parquet:
            from azul.dataset import parquet

            if self.games and not self._lines.exists():
                self._bytes = parquet.to_lines(self._path, self._lines)
        with self._lines.open("ab") as file:
            if file.tell() < self._bytes:
                raise DatasetError(f"{self._lines} is shorter than it was written: delete it")
            file.truncate(self._bytes)  # what came after the last note may be half a game
            self._note(file)
            self._append(games, file)
        if is_parquet:
            parquet.from_lines(self._lines, self._path, self._settings["values"] is not None)
            self._lines.unlink()

    def _append(self, games: Iterable[bytes], file: IO[bytes]) -> None:
        noted = time.monotonic()
        for lines in games:
            self._bytes += file.write(lines)
            self.games += 1
            if time.monotonic() - noted > _SECONDS_BETWEEN_NOTES:
                self._note(file)
                noted = time.monotonic()
        self._note(file)

    def _note(self, file: IO[bytes]) -> None:
        flush(file)
        notes = {"settings": self._settings, "games": self.games, "bytes": self._bytes}
        write_whole(_notes_of(self._path), json.dumps(notes).encode())


def _lines_of(path: Path) -> Path:
    return path if path.suffix == ".jsonl" else path.with_name(f"{path.name}.partial")


def _read_notes(path: Path) -> dict[str, Any]:
    """Notes whose file has been deleted count for nothing."""
    if not (_notes_of(path).exists() and (path.exists() or _lines_of(path).exists())):
        return {}
    notes: dict[str, Any] = json.loads(_notes_of(path).read_bytes())
    return notes
