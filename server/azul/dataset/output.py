"""A data set's file, written so that an interrupted run goes on and a finished one can grow.

Beside FILE lies FILE.json. It holds the settings, how many games are whole, and how many bytes of
JSON lines they take. For Parquet, a run keeps its lines in FILE.partial, and adds them to FILE once
it has them all.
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
            try:
                yield
            finally:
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
        self.games: int = notes.get("games", 0)
        self._bytes: int = notes.get("bytes", 0)
        self._in_parquet = 0 if self._lines == path else _games_in_parquet(path)
        size = self._lines.stat().st_size if self._lines.exists() else 0
        if self._lines != path and (not size or notes.get("in_parquet", 0) != self._in_parquet):
            self.games, self._bytes = self._in_parquet, 0  # no lines go on from where it ends
        elif size < self._bytes or (notes.get("finished") and size > self._bytes):
            raise _changed(self._lines)
        for name, value in notes.get("settings", {}).items():
            if self.games and settings.get(name) != value:
                raise DatasetError(
                    f"{path} was begun with {name} {value}, not {settings.get(name)}:"
                    " give the same settings to go on, or choose another name"
                )

    def extend(self, games: Iterable[bytes]) -> None:
        """Adds each game's lines, and completes the file."""
        with self._lines.open("ab") as file:
            file.truncate(self._bytes)  # what came after the last note may be half a game
            self._note(file)
            try:
                self._append(games, file)
            except BaseException:
                self._note(file)
                raise
            self._note(file, finished=True)
        if self._lines != self._path:
            from azul.dataset import parquet

            if self._bytes or not self._in_parquet:
                parquet.add_lines(self._lines, self._path, self._settings["values"] is not None)
            self._lines.unlink()

    def _append(self, games: Iterable[bytes], file: IO[bytes]) -> None:
        noted = time.monotonic()
        for lines in games:
            file.write(lines)
            self.games, self._bytes = self.games + 1, self._bytes + len(lines)
            if time.monotonic() - noted > _SECONDS_BETWEEN_NOTES:
                self._note(file)
                noted = time.monotonic()

    def _note(self, file: IO[bytes], finished: bool = False) -> None:
        flush(file)
        notes = {"settings": self._settings, "games": self.games, "bytes": self._bytes}
        notes |= {"in_parquet": self._in_parquet, "finished": finished}
        write_whole(_notes_of(self._path), json.dumps(notes).encode())


def _games_in_parquet(path: Path) -> int:
    from azul.dataset import parquet  # its library is an extra

    try:
        return parquet.last_game(path)
    except (ValueError, LookupError):
        raise _changed(path) from None


def _changed(path: Path) -> DatasetError:
    return DatasetError(f"{path} has changed since it was written: delete or move it")


def _lines_of(path: Path) -> Path:
    return path if path.suffix == ".jsonl" else path.with_name(f"{path.name}.partial")


def _read_notes(path: Path) -> dict[str, Any]:
    """Notes whose file has been deleted count for nothing."""
    if not (_notes_of(path).exists() and (path.exists() or _lines_of(path).exists())):
        return {}
    notes: dict[str, Any] = json.loads(_notes_of(path).read_bytes())
    return notes
