"""Group commit: the one way in which a match changes.

Changes wait in a queue while the commit before them is under way. Then they are made in order, on
a draft of each match, and the drafts are stored in one transaction. Only then does a draft become
the match that readers see, so nobody ever sees what is not stored.

If another server has added to a match meanwhile, the store turns that draft down. The committer
then reads the other server's events, and makes the same changes again on top of them.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextvars import Context
from time import monotonic
from typing import Any, TypeVar

from azul.service.counts import Counts
from azul.service.errors import ApiError, as_api_error, not_found
from azul.service.live.committed_elsewhere import Follower, Observer, answer, answer_all
from azul.service.live.draft import Draft, Moment
from azul.service.live.live_match import LiveMatch
from azul.service.live.timekeeping import FairClock
from azul.service.tracing import current_trace
from azul.store import Append, Store, StoreError, StoreUnavailable

_T = TypeVar("_T")
# A commit costs as much as several moves. So after one that had a crowd of changes, the next waits
# for as long as more keep coming, for a few pauses at most. A lone change waits for nothing.
_CROWD, _ENOUGH, _PAUSE_SECONDS, _MOST_PAUSES = 4, 64, 0.001, 4
_MOST_CHANGES = 1024  # in one transaction, which on a slow disk bounds the moves of a second
_SLICE = 16  # matches; between two slices of a transaction the loop serves other calls

_log = logging.getLogger("azul.service")


class _Change:
    __slots__ = ("future", "is_retry", "live", "make", "outcome", "queued_at", "trace")

    def __init__(
        self, live: LiveMatch, make: Callable[[Draft], object], future: "asyncio.Future[Any]"
    ) -> None:
        self.live, self.make, self.future = live, make, future
        self.queued_at = monotonic()
        self.trace = current_trace.get()
        self.is_retry = False
        self.outcome: object = None  # what `make` returned, or its refusal


class _Share:
    """One match's share of a transaction."""

    __slots__ = ("append", "changes", "draft", "live")

    def __init__(self, first: _Change) -> None:
        self.live, self.changes = first.live, [first]
        self.draft: Draft | None = None
        self.append: Append | None = None  # None if there is nothing to store

    def make_changes(self, moment: Moment) -> None:
        """A refusal is the outcome of one change. A fault of ours spoils the whole draft."""
        try:
            if self.live.deleted:
                raise not_found()
            draft = self.live.draft()
            for change in self.changes:
                current_trace.set(change.trace)
                try:
                    change.outcome = change.make(draft)
                except Exception as error:
                    change.outcome = refusal = as_api_error(error)
                    if refusal.reason == "INTERNAL_ERROR":
                        raise refusal from None
            if draft.has_events:
                self.append = self.live.append_of(draft, moment)
            self.draft = draft
        except Exception as error:
            refusal = as_api_error(error)
            for change in self.changes:
                change.outcome = refusal


class Committer:
    """One task does all the work, so one transaction is under way at a time."""

    def __init__(self, store: Store, clock: FairClock, counts: Counts, observer: Observer) -> None:
        self._store, self._clock, self._counts, self._observer = store, clock, counts, observer
        self._loop = asyncio.get_running_loop()
        self._queue: list[_Change] = []  # a change leaves it once it is answered
        self._shares: dict[LiveMatch, _Share] = {}  # of the transaction that is under way
        self._follower = Follower(store, observer, committing=self._shares)
        self.catch_up, self.refresh = self._follower.catch_up, self._follower.refresh
        self._task: asyncio.Task[None] | None = None
        self._riders: list[asyncio.Future[None]] = []
        self._is_crowded = False
        self._failing = False

    @property
    def longest_wait(self) -> float:
        """The age of the oldest change that is not answered yet."""
        return monotonic() - self._queue[0].queued_at if self._queue else 0.0

    def change(self, live: LiveMatch, make: Callable[[Draft], _T]) -> "asyncio.Future[_T]":
        """Queues a change. Its result or refusal comes once it is stored, also if nobody waits.

        `make` may be called more than once, so it must change nothing but the draft.
        """
        future: asyncio.Future[_T] = self._loop.create_future()
        self._queue.append(_Change(live, make, future))
        if self._task is None:  # it serves every caller, so it takes on no caller's context
            self._task = self._loop.create_task(self._work(), context=Context())
        return future

    async def finish(self) -> None:
        """Waits until every queued change is answered."""
        if self._task is not None:
            await asyncio.shield(self._task)

    async def before_next_write(self) -> None:
        """Waits for the next transaction, if one may come, so that a write can share its flush.

        In SQLite, a write that went in between would hold up every move for a whole flush.
        """
        if self._task is not None and not self._store.shared:
            self._riders.append(self._loop.create_future())
            await self._riders[-1]

    async def write(self, transaction: Awaitable[_T]) -> _T:
        """Awaits a write of the store, and counts it. Raises only `ApiError`."""
        began = monotonic()
        try:
            result = await transaction
        except StoreError as error:
            raise self.storage_failed(error) from None
        except Exception as error:
            raise as_api_error(error) from None
        self.storage_works()
        self._counts.commits += 1
        self._counts.commit_seconds += monotonic() - began
        return result

    def storage_failed(self, error: StoreError) -> ApiError:
        """Logs the first of a run of failures, and returns what a caller hears."""
        self._counts.storage_failures += 1
        if not self._failing:
            _log.error("storage failed", extra={"cause": str(error)})
        self._failing = True
        if isinstance(error, StoreUnavailable):
            return as_api_error(error)
        message = "the server could not store the change, and did not make it"
        return ApiError("STORAGE_FAILED", message)

    def storage_works(self) -> None:
        if self._failing:
            self._failing = False
            _log.info("storage works again")

    async def _work(self) -> None:
        try:
            while self._queue:
                if self._is_crowded:
                    await self._let_more_arrive()
                changes = self._queue[:_MOST_CHANGES]
                self._is_crowded = len(changes) >= _CROWD
                try:
                    outdated = await self._commit(changes)
                except Exception as error:
                    self._fail(changes, as_api_error(error))
                    outdated = []
                self._shares.clear()
                self._follower.commit_ended()
                again = await self._catch_up_for(outdated) if outdated else []
                self._queue[: len(changes)] = again
        finally:
            self._task = None
            self._release_riders()

    def _release_riders(self) -> None:
        answer_all(self._riders, None)
        self._riders = []

    async def _let_more_arrive(self) -> None:
        for _ in range(_MOST_PAUSES):
            waiting = len(self._queue)
            await asyncio.sleep(_PAUSE_SECONDS)
            if len(self._queue) == waiting or waiting >= _ENOUGH:
                return

    async def _commit(self, changes: list[_Change]) -> list[_Share]:
        """Drafts, stores and shows the changes. Returns those that rested on an outdated match."""
        for change in changes:
            if change.live in self._shares:
                self._shares[change.live].changes.append(change)
            else:
                self._shares[change.live] = _Share(change)
        shares, moment = list(self._shares.values()), Moment.now(self._clock)

        for count, share in enumerate(shares, 1):
            share.make_changes(moment)
            if count % _SLICE == 0:
                await asyncio.sleep(0)
        current_trace.set(None)

        self._release_riders()
        behind: set[int] = set()
        if appends := [share.append for share in shares if share.append]:
            try:
                behind = await self.write(self._store.append(appends, moment.play))
            except ApiError as error:  # a refusal too may rest on a change that is now lost
                self._fail([c for c in changes if self._shares[c.live].append], error)
                shares = [share for share in shares if not share.append]

        outdated = []
        for count, share in enumerate(shares, 1):
            if share.live.key in behind or self._is_unchecked(share):
                outdated.append(share)
            else:
                self._show(share)
            if count % _SLICE == 0:
                await asyncio.sleep(0)
        current_trace.set(None)
        return outdated

    def _is_unchecked(self, share: _Share) -> bool:
        """The store checks only an append. Any other answer needs a look at the store first."""
        return self._store.shared and not share.append and not share.changes[-1].is_retry

    def _show(self, share: _Share) -> None:
        live, draft = share.live, share.draft
        if draft is not None and not live.deleted:
            live.adopt(draft, share.append)
            if share.append:
                current_trace.set(share.changes[-1].trace)
                self._observer.changed(live, draft.before, here=True)
        for change in share.changes:
            answer(change.future, change.outcome)

    async def _catch_up_for(self, outdated: list[_Share]) -> list[_Change]:
        """Returns the changes to make again. Refuses those whose match can't be read."""
        again = []
        for share, reading in [(share, self.refresh(share.live)) for share in outdated]:
            try:
                await reading
            except ApiError as error:
                self._fail(share.changes, error)
            else:
                for change in share.changes:
                    change.is_retry = True
                again += share.changes
        return again

    def _fail(self, changes: list[_Change], error: ApiError) -> None:
        if error.reason != "INTERNAL_ERROR":
            self._clock.forgive_failure(monotonic() - changes[0].queued_at)
        for change in changes:
            answer(change.future, error)
        for live in {change.live for change in changes if not change.live.deleted}:
            self._observer.failed(live)
