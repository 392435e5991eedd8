"""What a server's data folder holds beside the database: a lock, and spare room."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from azul.files import flush_folder
from azul.store.protocol import StoreError

FILE_NAME = "azul.sqlite3"
_SPARE_BYTES = 2**20  # a deletion writes a few dozen pages of 4 KiB


def make_private(folder: Path) -> None:
    """SQLite flushes the names in the folder, but not the folder's own."""
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for made in missing:
        flush_folder(made.parent)


def claim(folder: Path) -> Callable[[], None]:
    """Makes the folder if need be, and holds it against other servers until the result is called.

    The system lets go of it when the process dies, so no stale lock is ever left.
    """
    from filelock import FileLock, Timeout  # slow to import, and a test server needs no folder

    lock = FileLock(folder / "lock", mode=0o600, thread_local=False)
    try:
        make_private(folder)
        lock.acquire(blocking=False)
    except Timeout:
        raise StoreError(f"{folder} is already in use by another server") from None
    except FileExistsError:
        raise StoreError(f"{folder} is not a folder") from None
    except OSError as error:
        raise StoreError(f"cannot use {folder}: {error.strerror}") from None
    return lock.release


class SpareRoom:
    """Keeps a little of the disk aside, so that a match can be deleted when the rest is full."""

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
            self._file.write_bytes(bytes(_SPARE_BYTES))
