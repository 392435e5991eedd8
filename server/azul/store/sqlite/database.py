"""An SQLite database for an event loop. Whatever can wait for the disk runs in a thread."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from azul.store.database import Row, Schema, Statement
from azul.store.protocol import StoreError
from azul.store.sqlite import files

_T = TypeVar("_T")
Work = Callable[[sqlite3.Connection], _T]


class SqliteDatabase:
    """One connection writes. Two more read, and so see only what is committed and flushed: one
    for short reads on the event loop, and one for long reads in a thread.

    A database that has nothing to flush is a single connection, and uses no thread.
    """

    def __init__(
        self, connection: sqlite3.Connection, path: Path | None = None, patience: float = 0.0
    ) -> None:
        """With a `path`, the connection is the writer of that file."""
        self._path, self._patience = path, patience
        self._writer = connection
        self.reader = files.read_only(path) if path else connection
        self._long_reader = files.read_only(path) if path else connection
        self._writer_thread = ThreadPoolExecutor(1, "sqlite-writer")
        self._reader_thread = ThreadPoolExecutor(1, "sqlite-reader")
        self._writing = asyncio.Lock()
        self._next_group: tuple[list[Work[Any]], asyncio.Task[list[Any]]] | None = None

    @staticmethod
    def open(
        path: Path, schema: Schema, sync: str = "full", admit: files.Admit | None = None
    ) -> "SqliteDatabase":
        return SqliteDatabase(files.open_writer(path, schema, sync, admit), path, schema.patience)

    def read(self, sql: str, *values: object) -> list[Row]:
        """A short read, which costs less than handing it to a thread would."""
        return _run(self.reader, sql, values)

    async def rows(self, sql: str, *values: object) -> list[Row]:
        return await self._in(self._reader_thread, lambda: _run(self._long_reader, sql, values))

    async def transact(self, work: Work[_T]) -> _T:
        """Runs short statements on the event loop, and commits them in the writer's thread.

        All the work that comes during one commit shares the next, and fails or succeeds together.
        The statements stay on the loop because a thread would wait for Python's lock at each row.
        """
        if self._path is None:
            return _in_transaction(self._writer, work)
        if self._next_group is None:
            works: list[Work[Any]] = []
            self._next_group = works, asyncio.create_task(self._commit_group(works))
        works, committed = self._next_group
        place = len(works)
        works.append(work)
        result: _T = (await asyncio.shield(committed))[place]
        return result

    async def write(self, *statements: Statement) -> None:
        def run(connection: sqlite3.Connection) -> None:
            for sql, *values in statements:
                _run(connection, sql, values)

        await self._with_writer(lambda writer: _in_transaction(writer, run), self._patience)

    async def back_up(self, path: Path) -> None:
        def copy() -> None:
            files.create_private(path)
            with closing(sqlite3.connect(path)) as target:
                self._long_reader.backup(target)

        await self._in(self._reader_thread, copy)

    async def scrub(self) -> None:
        await self._with_writer(lambda writer: writer.execute("VACUUM"), self._patience)
        if not await self.empty_log(self._patience):
            raise StoreError("another program keeps reading the database")

    async def empty_log(self, patience: float) -> bool:
        """The write-ahead log holds old pages. Returns False if a reader kept it from emptying."""
        checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)"
        return not await self._with_writer(lambda db: _run(db, checkpoint, ())[0][0], patience)

    async def close(self) -> None:
        await self._in(self._reader_thread, self._long_reader.close)
        async with self._writing:
            self.reader.close()
            await self._in(self._writer_thread, self._writer.close)  # last, so it checkpoints
        self._reader_thread.shutdown()
        self._writer_thread.shutdown()

    async def _commit_group(self, works: list[Work[Any]]) -> list[Any]:
        async with self._writing:
            self._next_group = None
            try:
                await self._begin()
                results = [work(self._writer) for work in works]
                await self._in(self._writer_thread, self._writer.commit)
            except Exception as error:
                await self._in(self._writer_thread, self._writer.rollback)
                if isinstance(error, sqlite3.Error):
                    raise StoreError(str(error)) from error
                raise
        return results

    async def _begin(self) -> None:
        """Waits for another program's write lock without holding up the event loop."""
        give_up_at = time.monotonic() + self._patience
        while True:
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if not getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    raise
            if time.monotonic() > give_up_at:
                raise StoreError("another program holds the database's write lock")
            await asyncio.sleep(0.01)

    async def _with_writer(self, work: Work[_T], patience: float) -> _T:
        """All of this work is done in the thread, where it may wait that long for a lock."""

        def patiently() -> _T:
            self._writer.execute(f"PRAGMA busy_timeout = {patience * 1000:.0f}")
            try:
                return work(self._writer)
            finally:
                self._writer.execute("PRAGMA busy_timeout = 0")

        async def in_turn() -> _T:
            async with self._writing:
                return await self._in(self._writer_thread, patiently)

        return await asyncio.shield(in_turn())  # the thread goes on whether anyone waits or not

    async def _in(self, thread: ThreadPoolExecutor, work: Callable[[], _T]) -> _T:
        try:
            if self._path is None:
                return work()
            return await asyncio.wrap_future(thread.submit(work))
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error


def _in_transaction(connection: sqlite3.Connection, work: Work[_T]) -> _T:
    try:
        with connection:  # commits, or rolls back
            connection.execute("BEGIN IMMEDIATE")
            return work(connection)
    except sqlite3.Error as error:
        raise StoreError(str(error)) from error


def _run(connection: sqlite3.Connection, sql: str, values: Any) -> list[Row]:
    try:
        return connection.execute(sql.replace("$", "?"), values).fetchall()
    except sqlite3.Error as error:
        raise StoreError(str(error)) from error
