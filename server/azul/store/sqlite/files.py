"""Connects to an SQLite file and migrates it, or refuses it and leaves it as it is."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from azul.store.database import Schema
from azul.store.protocol import StoreError

# Looks at a database of this version before anything is written, and may raise `StoreError`.
Admit = Callable[[sqlite3.Connection, int], None]

# Checking every page takes time in proportion to the file, and start-up must not.
_FULL_CHECK_BYTES = 16 * 2**20
_SMALLEST_PAGE = 512
# A long read by another program lets the write-ahead log grow. Afterward it is cut back to this.
_LOG_BYTES = 48 * 2**20
_WRITER = f"""
    PRAGMA checkpoint_fullfsync = on;  -- on macOS a plain fsync does not reach the disk
    PRAGMA secure_delete = on;  -- erased names are overwritten
    PRAGMA journal_mode = WAL;
    PRAGMA cache_size = 4000;  -- each match in play keeps rewriting one page
    PRAGMA wal_autocheckpoint = 10000;  -- pages; a checkpoint takes three more flushes
    PRAGMA journal_size_limit = {_LOG_BYTES};
"""


def open_writer(path: Path, schema: Schema, sync: str, admit: Admit | None) -> sqlite3.Connection:
    """Creates or migrates the database if need be."""
    create_private(path)
    with _refusing(path):
        _inspect(path, schema, admit)
    connection = _connect(str(path), timeout=schema.patience)
    try:
        flushes = f"PRAGMA synchronous = {sync}; PRAGMA fullfsync = {sync == 'full'};"
        connection.executescript(flushes + _WRITER)
        migrate(connection, schema)
    except sqlite3.Error as error:
        connection.close()
        raise StoreError(f"cannot prepare {path}: {error}") from None
    # From now on only a commit writes to the file, and no statement waits for a lock.
    connection.executescript("PRAGMA cache_spill = off; PRAGMA busy_timeout = 0")
    return connection


def open_temporary(schema: Schema) -> sqlite3.Connection:
    """A database that ends with the process. Past its cache it spills into a nameless file."""
    connection = _connect("")
    connection.execute("PRAGMA journal_mode = MEMORY")
    migrate(connection, schema)
    return connection


def open_reader(path: Path, schema: Schema) -> sqlite3.Connection:
    """Opens a database that a server may be writing. An older one is migrated in a copy."""
    with _refusing(path):
        connection = read_only(path, alone=not os.access(path.parent, os.W_OK))
        if version_of(connection, schema) == len(schema.migrations):
            return connection
        copy = _connect("")
        with closing(connection):
            connection.backup(copy)
        migrate(copy, schema)
        return copy


def read_only(path: Path, *, alone: bool = False) -> sqlite3.Connection:
    # Even a reader creates side files, unless it is told that nobody writes.
    options = "immutable=1" if alone and not _log_of(path).exists() else "mode=ro"
    return _connect(f"{path.absolute().as_uri()}?{options}", uri=True)


def create_private(path: Path) -> None:
    """It holds the secrets of games in play. SQLite gives its side files the same mode."""
    try:
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
    except OSError as error:
        raise StoreError(f"cannot create {path}: {error.strerror}") from None


def migrate(connection: sqlite3.Connection, schema: Schema) -> None:
    """All the way or not at all. Of several processes that try at once, one does the work."""
    if version_of(connection, schema) < len(schema.migrations):
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for script in schema.scripts_after(version_of(connection, schema)):
                for statement in _statements_in(script):
                    connection.execute(statement)


def version_of(connection: sqlite3.Connection, schema: Schema) -> int:
    """0 if it has no tables yet. Raises `StoreError` for a database that we must not touch."""
    if not connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall():
        return 0
    try:
        found = connection.execute(schema.read_version).fetchall()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_ERROR":  # which is what a missing table gives
            raise
        found = []
    return schema.checked_version(found[0][0] if found else None)


def _connect(name: str, *, timeout: float = 1.0, uri: bool = False) -> sqlite3.Connection:
    return sqlite3.connect(name, timeout, isolation_level=None, check_same_thread=False, uri=uri)


def _statements_in(script: str) -> Iterator[str]:
    """`executescript` would end the transaction first."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def _inspect(path: Path, schema: Schema, admit: Admit | None) -> None:
    """Looks through a read-only connection, since a writer checkpoints even as it closes."""
    logged, size = _size_of(_log_of(path)), _size_of(path)
    if size == 0 and logged:  # SQLite would delete the log
        raise sqlite3.DatabaseError("it is empty, but its write-ahead log is not")
    if 0 < size < _SMALLEST_PAGE:  # SQLite takes a file of one byte for an empty one
        raise sqlite3.DatabaseError("it is shorter than one page")
    with closing(read_only(path, alone=True)) as connection:
        version = version_of(connection, schema)
        if version and size <= _FULL_CHECK_BYTES:
            verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
        if version and admit is not None:
            admit(connection, version)


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise StoreError(f"cannot use {path}: {error}") from None
    except (sqlite3.Error, UnicodeDecodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY")):
            raise StoreError(f"cannot read {path}: {error}") from None
        advice = "restore it from a backup, or move it away"
        raise StoreError(f"{path} is damaged ({error}): {advice}") from None


def _log_of(path: Path) -> Path:
    return path.with_name(path.name + "-wal")


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
