"""Group commit: the one way in which a match changes.

Changes queue up until a pass of the event loop brings no more. Then one synchronous step makes them
in order, stores them in one transaction, and undoes them if that fails. Nothing else runs in
between, so no reader can see what is not stored, and no lock is needed.

`grpc.aio` accepts one new call in every few passes of the loop, however many streams it serves in
them. So a long queue waits for as long as calls keep coming in: the streams rest, the passes get
short, and the calls catch up. A move is stamped as it arrives, so no clock pays for that wait.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from azul.service.counts import Counts
from azul.service.errors import ApiError, as_api_error, not_found
from azul.service.live.live_match import Table, status_of
from azul.store import EventRow, Store, StoreError
from azul.v1 import event_pb2

_T = TypeVar("_T")
_MOST_PASSES = 8
_PAUSE_SECONDS = 0.001
_CHANGES_A_PAUSE = 4  # so a queue waits about as long as its own changes take to serve
_SECONDS_BETWEEN_IDLE_PAUSES = 0.02

_log = logging.getLogger("azul.service")


class Committer:
    """Calls `stored` or `undone` for each table that a transaction changed."""

    def __init__(
        self,
        store: Store,
        counts: Counts,
        stored: Callable[[Table], None],
        undone: Callable[[Table], None],
    ) -> None:
        self._store, self._counts = store, counts
        self._stored, self._undone = stored, undone
        self._loop = asyncio.get_running_loop()
        self._queue: list[tuple[Table, Callable[[], Any], asyncio.Future[Any]]] = []
        self._failing = False
        self._no_pause_until = 0.0
        self.calls_came_in = False

    def change(self, table: Table, change: Callable[[], _T]) -> "asyncio.Future[_T]":
        """Queues a change. Its result or refusal comes once it is stored, also if nobody waits."""
        if not self._queue:
            self._loop.call_soon(self._flush_or_wait, 1, 0, False)
        future: asyncio.Future[_T] = self._loop.create_future()
        self._queue.append((table, change, future))
        return future

    def flush(self) -> None:
        queue, self._queue = self._queue, []
        outcomes = [self._make(table, change) for table, change, _ in queue]
        tables = dict.fromkeys(table for table, _, _ in queue)
        changed = [table for table in tables if len(table.match.log) > table.stored]
        failure = None
        try:
            if changed:
                self.write(lambda: self.add_events(changed))
        except ApiError as error:
            failure = error
        for (table, _, future), outcome in zip(queue, outcomes, strict=True):
            if future.cancelled():
                continue
            if failure and len(table.match.log) > table.stored:
                # A refusal too may rest on a change that is now undone.
                future.set_exception(ApiError(failure.reason, failure.message))
            elif isinstance(outcome, ApiError):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)
        for table in changed:
            if failure:
                table.revert(table.stored)
                self._undone(table)
            else:
                self._stored(table)

    def write(self, statements: Callable[[], object]) -> None:
        """Runs one transaction now. Raises only `ApiError`, and then nothing is written."""
        began = time.perf_counter()
        try:
            try:
                self._store.begin()
                statements()
                self._store.commit()
            except Exception:
                self._store.rollback()
                raise
        except StoreError as error:
            self._counts.storage_failures += 1
            if not self._failing:
                _log.error("storage failed", extra={"cause": str(error)})
            self._failing = True
            message = "the server could not store the change, and did not make it"
            raise ApiError("STORAGE_FAILED", message) from None
        except Exception as error:
            raise as_api_error(error) from None
        if self._failing:
            self._failing = False
            _log.info("storage works again")
        self._counts.commits += 1
        self._counts.commit_seconds += time.perf_counter() - began

    def add_events(self, tables: list[Table]) -> None:
        stamp = event_pb2.Event()
        stamp.time.seconds, stamp.time.nanos = divmod(time.time_ns(), 10**9)
        now = stamp.SerializeToString()
        rows: list[EventRow] = []
        for table in tables:
            rows += table.unstored_events(now)
            status = status_of(table.match)
            if status != table.status:
                summary = table.summary().SerializeToString() if table.match.result else None
                self._store.set_status(table.key, status, summary)
        self._store.add_events(rows)

    def _flush_or_wait(self, seen: int, waits: int, paused: bool) -> None:
        """`seen` is the length of the queue before the last wait."""
        length, now = len(self._queue), time.monotonic()
        calls, self.calls_came_in = self.calls_came_in, False
        if calls and waits < length // _CHANGES_A_PAUSE and now > self._no_pause_until:
            self._loop.call_later(_PAUSE_SECONDS, self._flush_or_wait, length, waits + 1, True)
        elif length > seen and waits < _MOST_PASSES:  # more may be on its way
            self.calls_came_in = calls
            self._loop.call_soon(self._flush_or_wait, length, waits + 1, False)
        else:
            if paused and not calls and length == seen:  # no call was waiting, so the loop idled
                self._no_pause_until = now + _SECONDS_BETWEEN_IDLE_PAUSES
            self.flush()

    def _make(self, table: Table, change: Callable[[], object]) -> object:
        if table.deleted:
            return not_found()
        length = len(table.match.log)
        try:
            return change()
        except Exception as error:
            refusal = as_api_error(error)
            if refusal.reason == "INTERNAL_ERROR":
                table.revert(length)
            return refusal
