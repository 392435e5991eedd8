"""The queries."""

import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from azul.store import files
from azul.store.files import StoreError

_NEWEST = 2**63 - 1


class MatchRow(NamedTuple):
    """What never changes about a match. The schema explains each column."""

    id: str
    header: bytes
    position: str | None
    secret: bytes
    private: bool
    driven: bool
    creator: bytes
    invitations: bytes
    request: bytes | None
    fingerprint: bytes
    opening: int

    def __repr__(self) -> str:
        return f"MatchRow({self.id!r})"


# The match's key, the event's number, the event, and the hashes of a request and a token.
EventRow = tuple[int, int, bytes, bytes | None, bytes | None]

_COLUMNS = ", ".join(MatchRow._fields)


class Store:
    """One connection, for one thread. Every method can raise `StoreError`.

    Write between `begin` and `commit`, and call `rollback` if any of it fails.
    """

    def __init__(
        self, connection: sqlite3.Connection, release: Callable[[], None] | None = None
    ) -> None:
        self._connection = connection
        self._release = release

    @staticmethod
    def serve(folder: Path | None, sync: str = "normal") -> "Store":
        """The one writer of a folder, or of a temporary database if there is no folder."""
        if folder is None:
            return Store(files.open_temporary())
        release = files.claim(folder)
        try:
            return Store(files.open_for_serving(folder, sync), release)
        except BaseException:
            release()
            raise

    @staticmethod
    def read(folder: Path) -> "Store":
        return Store(files.open_for_reading(folder))

    def close(self) -> None:
        self._connection.close()
        if self._release is not None:
            self._release()
            self._release = None

    def begin(self) -> None:
        self._run("BEGIN")

    def commit(self) -> None:
        self._run("COMMIT")

    def rollback(self) -> None:
        if self._connection.in_transaction:  # on a full disk SQLite may have done it already
            self._run("ROLLBACK")

    def add_match(self, row: MatchRow, now: float) -> int:
        """Returns its key, which is higher than any before."""
        marks = "?, " * len(row)
        sql = f"INSERT INTO matches ({_COLUMNS}, status, touched) VALUES ({marks}1, ?)"
        self._run(sql, *row, now)
        key: int = self._run("SELECT last_insert_rowid()")[0][0]
        return key

    def add_events(self, rows: Iterable[EventRow]) -> None:
        try:
            self._connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error

    def set_status(self, key: int, status: int, summary: bytes | None) -> None:
        self._run("UPDATE matches SET status = ?, summary = ? WHERE key = ?", status, summary, key)

    def replace_row(self, key: int, row: MatchRow) -> None:
        sql = "UPDATE matches SET header = ?, driven = ?, invitations = ? WHERE key = ?"
        self._run(sql, row.header, row.driven, row.invitations, key)

    def rewrite(self, key: int, number: int, event: bytes) -> None:
        self._run("UPDATE events SET event = ? WHERE match = ? AND number = ?", event, key, number)

    def touch(self, key: int, when: float) -> None:
        self._run("UPDATE matches SET touched = ? WHERE key = ?", when, key)

    def delete(self, key: int) -> None:
        self._run("DELETE FROM events WHERE match = ?", key)
        self._run("DELETE FROM matches WHERE key = ?", key)

    def match(self, match_id: str) -> tuple[int, MatchRow] | None:
        rows = self._run(f"SELECT key, {_COLUMNS} FROM matches WHERE id = ?", match_id)
        return (rows[0][0], MatchRow(*rows[0][1:])) if rows else None

    def created_by(self, request: bytes) -> str | None:
        rows = self._run("SELECT id FROM matches WHERE request = ?", request)
        return rows[0][0] if rows else None

    def log(self, key: int) -> list[EventRow]:
        return self._run("SELECT * FROM events WHERE match = ? ORDER BY number", key)

    def events(self, key: int, after: int, count: int) -> list[bytes]:
        sql = "SELECT event FROM events WHERE match = ? AND number > ? ORDER BY number LIMIT ?"
        return [event for (event,) in self._run(sql, key, after, count)]

    def listed(
        self, status: int, before: int | None, count: int
    ) -> list[tuple[int, str, bytes | None]]:
        """The key, id and summary of public matches, newest first. Status 0 stands for any."""
        only = f"AND status = {status:d}" if status else ""
        sql = f"SELECT key, id, summary FROM matches WHERE NOT private {only} AND key < ?"
        return self._run(f"{sql} ORDER BY key DESC LIMIT ?", before or _NEWEST, count)

    def ids(self, after: int, count: int) -> list[tuple[int, str]]:
        """The key and id of matches, private ones too, oldest first."""
        sql = "SELECT key, id FROM matches WHERE key > ? ORDER BY key LIMIT ?"
        return self._run(sql, after, count)

    def unfinished(self) -> list[tuple[str, bool]]:
        """The id of each unfinished match, and whether the server must act in it."""
        sql = "SELECT id, driven AND status = 2 FROM matches INDEXED BY unfinished WHERE status < 3"
        return self._run(sql)

    def untouched(self, since: float) -> list[str]:
        """Unfinished matches in which nothing may have happened since then."""
        sql = "SELECT id FROM matches INDEXED BY unfinished WHERE status < 3 AND touched < ?"
        return [match_id for (match_id,) in self._run(sql, since)]

    def _run(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error
