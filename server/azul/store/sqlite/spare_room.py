"""Keeps a little of the disk aside, so that a match can still be deleted when the rest is full."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_BYTES = 2**20  # a deletion writes a few dozen pages of 4 KiB


class SpareRoom:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "spare-room"
        self._take()

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Frees the room for a moment, and then takes back what is left of it."""
        self.give_up()
        try:
            yield
        finally:
            self._take()

    def give_up(self) -> None:
        self._file.unlink(missing_ok=True)

    def _take(self) -> None:
        with suppress(OSError):  # on a full disk, the part that was written is kept
            self._file.touch(mode=0o600)
            self._file.write_bytes(bytes(_BYTES))
