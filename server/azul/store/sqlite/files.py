"""Opens a data folder, or refuses it and leaves it as it is."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from azul.store.protocol import StoreError
from azul.store.sqlite import schema

FILE_NAME = "azul.sqlite3"

# Checking every page takes time in proportion to the file, and start-up must not.
_FULL_CHECK_BYTES = 16 * 2**20
_SMALLEST_PAGE = 512
# A long read by another program lets the write-ahead log grow. Afterward it is cut back to this.
_LOG_BYTES = 20 * 2**20


def claim(folder: Path) -> Callable[[], None]:
    """Makes the folder if need be, and holds it against other servers until the result is called.

    The system lets go of it when the process dies, so no stale lock is ever left.
    """
    from filelock import FileLock, Timeout  # slow to import, and a test server needs no folder

    lock = FileLock(folder / "lock", mode=0o600, thread_local=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise StoreError(f"{folder} is already in use by another server") from None
    except FileExistsError:
        raise StoreError(f"{folder} is not a folder") from None
    except OSError as error:
        raise StoreError(f"cannot use {folder}: {error.strerror}") from None
    return lock.release


def open_for_serving(folder: Path, sync: str) -> sqlite3.Connection:
    """Opens the database of a claimed folder, and creates or migrates it if need be."""
    path = folder / FILE_NAME
    try:
        # It holds the secrets of games in play. SQLite gives its side files the same mode.
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except OSError as error:
        raise StoreError(f"cannot open {path}: {error.strerror}") from None
    _inspect(path)
    connection = sqlite3.connect(path, isolation_level=None, timeout=1)
    try:
        connection.execute(f"PRAGMA synchronous = {sync}")
        # On macOS a plain fsync does not reach the disk, and a torn checkpoint would do damage.
        connection.execute(f"PRAGMA fullfsync = {sync == 'full'}")
        connection.execute("PRAGMA checkpoint_fullfsync = on")
        connection.execute("PRAGMA secure_delete = on")  # erased names are overwritten
        if 0 < schema.version_of(connection) < len(schema.MIGRATIONS):
            _require_no_other_user(connection, folder)
        connection.execute("PRAGMA journal_mode = WAL")
        # Each match in play keeps rewriting one page. Leave room for over a thousand of them.
        connection.execute("PRAGMA cache_size = 2000")
        connection.execute("PRAGMA wal_autocheckpoint = 4000")
        connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        schema.migrate(connection)
        connection.execute("PRAGMA busy_timeout = 0")  # the store waits without blocking the loop
    except sqlite3.Error as error:
        connection.close()
        raise StoreError(f"cannot prepare {path}: {error}") from None
    return connection


def _require_no_other_user(connection: sqlite3.Connection, folder: Path) -> None:
    """A server of the first release holds no lock that `claim` sees, and must not find its schema
    changed. SQLite leaves the write-ahead mode only if no other connection is open."""
    try:
        connection.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        connection.close()
        raise StoreError(f"{folder} is already in use by another server") from None


def open_temporary() -> sqlite3.Connection:
    """A database that ends with the process. Past its cache it spills into a nameless file."""
    connection = sqlite3.connect("", isolation_level=None)
    connection.execute("PRAGMA journal_mode = MEMORY")
    schema.migrate(connection)
    return connection


def open_for_reading(folder: Path) -> sqlite3.Connection:
    """Opens a database that a server may be writing."""
    path = folder / FILE_NAME
    if not path.is_file():
        raise StoreError(f"{folder} holds no matches: it has no {FILE_NAME}")
    try:
        connection = _read_only(path, alone=not os.access(folder, os.W_OK))
        if _check_version(connection, path) < len(schema.MIGRATIONS):
            return _migrated_copy(connection)
    except sqlite3.Error as error:
        raise _unusable(path, error) from None
    return connection


def _migrated_copy(old: sqlite3.Connection) -> sqlite3.Connection:
    """A reader must leave the file as it is, since an older server may still be using it."""
    copy = sqlite3.connect("", isolation_level=None)
    with closing(old):
        old.backup(copy)
    schema.migrate(copy)
    return copy


def _inspect(path: Path) -> None:
    """Looks through a read-only connection, since a writer checkpoints even as it closes."""
    size = path.stat().st_size
    if size == 0:
        if _has_log(path):  # SQLite would delete it
            raise _unusable(path, "it is empty, but its write-ahead log is not")
        return
    if size < _SMALLEST_PAGE:  # SQLite takes a file of one byte for an empty one
        raise _unusable(path, "it is shorter than one page")
    try:
        with closing(_read_only(path, alone=True)) as connection:
            if _check_version(connection, path) == 0:
                return
            for table in ("matches", "events"):
                connection.execute(f"SELECT * FROM {table} LIMIT 1").fetchall()
            if size <= _FULL_CHECK_BYTES:
                verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
                if verdict != "ok":
                    raise _unusable(path, verdict.splitlines()[-1])
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise _unusable(path, error) from None


def _read_only(path: Path, *, alone: bool) -> sqlite3.Connection:
    # Even a reader creates side files, unless it is told that nobody writes.
    options = "immutable=1" if alone and not _has_log(path) else "mode=ro"
    return sqlite3.connect(f"{path.absolute().as_uri()}?{options}", uri=True, isolation_level=None)


def _has_log(path: Path) -> bool:
    log = path.with_name(path.name + "-wal")
    return log.exists() and log.stat().st_size > 0


def _check_version(connection: sqlite3.Connection, path: Path) -> int:
    version, known = schema.version_of(connection), len(schema.MIGRATIONS)
    has_tables = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    ours = connection.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID
    if (version or has_tables) and not (ours and version > 0):
        raise StoreError(f"{path} is not a database of Azul Arena")
    if version > known:
        raise StoreError(
            f"{path} was written by a newer Azul Arena: its schema has version {version},"
            f" and this one knows {known}"
        )
    return version


def _unusable(path: Path, cause: object) -> StoreError:
    name = getattr(cause, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY")):
        return StoreError(f"cannot read {path}: {cause}")
    return StoreError(f"{path} is damaged ({cause}): restore it from a backup, or move it away")
