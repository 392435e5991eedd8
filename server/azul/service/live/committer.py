"""Group commit: the one way in which a match changes.

Changes wait in a queue while more keep arriving. Then they are made in order, on a draft of each
match, and the drafts are stored in one transaction. Only then does a draft become the match that
readers see, so nobody ever sees what is not stored.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from azul.service.counts import Counts
from azul.service.errors import ApiError, as_api_error, not_found
from azul.service.live.draft import Draft
from azul.service.live.live_match import LiveMatch, status_of, summary_of
from azul.store import EventRow, MatchRow, Store, StoreError
from azul.v1 import event_pb2

_T = TypeVar("_T")
_MOST_PASSES = 8

_log = logging.getLogger("azul.service")


class Committer:
    """Calls `stored` or `undone` for each match that a transaction changed."""

    def __init__(
        self,
        store: Store,
        counts: Counts,
        stored: Callable[[LiveMatch, Draft], None],
        undone: Callable[[LiveMatch], None],
    ) -> None:
        self._store, self._counts = store, counts
        self._stored, self._undone = stored, undone
        self._loop = asyncio.get_running_loop()
        self._queue: list[tuple[LiveMatch, Callable[[Draft], Any], asyncio.Future[Any]]] = []
        self._failing = False

    def change(self, live: LiveMatch, change: Callable[[Draft], _T]) -> "asyncio.Future[_T]":
        """Queues a change. Its result or refusal comes once it is stored, also if nobody waits."""
        if not self._queue:
            self._loop.call_soon(self._flush_or_wait, 1, 0)
        future: asyncio.Future[_T] = self._loop.create_future()
        self._queue.append((live, change, future))
        return future

    def flush(self) -> None:
        queue, self._queue = self._queue, []
        drafts = {live: live.draft() for live, _, _ in queue if not live.deleted}
        outcomes = [_outcome(change, drafts.get(live)) for live, change, _ in queue]
        failures = {
            live: outcome
            for (live, _, _), outcome in zip(queue, outcomes, strict=True)
            if isinstance(outcome, ApiError) and outcome.reason == "INTERNAL_ERROR"
        }
        changed = [
            live
            for live, draft in drafts.items()
            if len(draft.match.log) > live.last_event and live not in failures
        ]
        try:
            if changed:
                self.write(lambda: self.add_events([(m.key, m.row, drafts[m]) for m in changed]))
        except ApiError as error:
            failures |= dict.fromkeys(changed, error)
        for (live, _, future), outcome in zip(queue, outcomes, strict=True):
            outcome = failures.get(live, outcome)  # a refusal too may rest on the failed draft
            if future.cancelled():
                continue
            if isinstance(outcome, ApiError):
                future.set_exception(ApiError(outcome.reason, outcome.message))
            else:
                future.set_result(outcome)
        for live, draft in drafts.items():
            if live in failures:
                self._undone(live)
            else:
                self._stored(live, draft)

    def write(self, statements: Callable[[], _T]) -> _T:
        """Runs one transaction now. Raises only `ApiError`, and then nothing is written."""
        began = time.perf_counter()
        try:
            try:
                self._store.begin()
                result = statements()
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
        return result

    def add_events(self, drafts: list[tuple[int, MatchRow, Draft]]) -> None:
        stamp = event_pb2.Event()
        stamp.time.seconds, stamp.time.nanos = divmod(time.time_ns(), 10**9)
        now = stamp.SerializeToString()
        rows: list[EventRow] = []
        for key, row, draft in drafts:
            rows += draft.new_events(key, now)
            if draft.row is not row:
                self._store.replace_row(key, draft.row)
            for number, event in draft.rewritten.items():
                self._store.rewrite(key, number, event)
            over = draft.match.result is not None
            if (status := status_of(draft.match)) != status_of(draft.before) or over:
                summary = summary_of(draft.row, draft.match).SerializeToString() if over else None
                self._store.set_status(key, status, summary)
        self._store.add_events(rows)

    def _flush_or_wait(self, seen: int, passes: int) -> None:
        """`seen` is the length of the queue before the loop's last pass."""
        if len(self._queue) > seen and passes < _MOST_PASSES:
            self._loop.call_soon(self._flush_or_wait, len(self._queue), passes + 1)
        else:
            self.flush()


def _outcome(change: Callable[[Draft], object], draft: Draft | None) -> object:
    try:
        return not_found() if draft is None else change(draft)
    except Exception as error:
        return as_api_error(error)
