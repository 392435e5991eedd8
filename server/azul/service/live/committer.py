"""Group commit: the one way in which a match changes.

Changes wait in a queue while more keep arriving. Then they are made in order, on a draft of each
match, and the drafts are stored in one transaction. Only then does a draft become the match that
readers see, so nobody ever sees what is not stored.

If another server has added to a match meanwhile, the store turns that draft down. The committer
then reads the other server's events, and makes the same changes again on top of them.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextvars import Context
from time import monotonic
from typing import Any, Protocol, TypeVar

from azul.match import Match
from azul.service.counts import Counts
from azul.service.errors import ApiError, as_api_error, not_found
from azul.service.live.draft import Draft, Moment
from azul.service.live.live_match import LiveMatch
from azul.service.live.timekeeping import FairClock
from azul.service.tracing import current_trace
from azul.store import Append, EventRow, Store, StoreError, StoreUnavailable

_T = TypeVar("_T")
_MOST_PASSES = 8  # of the event loop, to wait for more changes
# The most changes in one transaction. A new call takes some twenty passes of the loop, and a pass
# may hold a whole transaction. A shared database leaves the loop free, and each trip to it is slow.
_MOST_CHANGES = 512
_MOST_CHANGES_IF_SHARED = 256

_log = logging.getLogger("azul.service")


class Observer(Protocol):
    def changed(self, live: LiveMatch, before: Match, *, here: bool) -> None:
        """The match has new events, from this server or from another."""

    def deleted(self, live: LiveMatch) -> None: ...

    def failed(self, live: LiveMatch) -> None:
        """A change to the match could not be stored."""


class _Change:
    __slots__ = ("future", "is_retry", "live", "make", "outcome", "queued_at", "trace")

    def __init__(
        self, live: LiveMatch, make: Callable[[Draft], object], future: "asyncio.Future[Any]"
    ) -> None:
        self.live, self.make, self.future = live, make, future
        self.queued_at = monotonic()
        self.trace = current_trace.get()
        self.is_retry = False
        self.outcome: object = None


class Committer:
    """One task does all the work, so that no match is read and written at the same time."""

    def __init__(self, store: Store, clock: FairClock, counts: Counts, observer: Observer) -> None:
        self._store, self._clock, self._counts, self._observer = store, clock, counts, observer
        self._loop = asyncio.get_running_loop()
        self._queue: list[_Change] = []  # a change leaves it once it is answered
        self._behind: set[LiveMatch] = set()
        self._still_behind: set[LiveMatch] = set()  # their reading failed
        self._readers: list[tuple[LiveMatch, asyncio.Future[None]]] = []
        self._task: asyncio.Task[None] | None = None
        self._failing = False
        self._most_changes = _MOST_CHANGES_IF_SHARED if store.shared else _MOST_CHANGES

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
        self._start()
        return future

    def catch_up(self, lives: Iterable[LiveMatch]) -> None:
        """Soon reads what other servers have added to these, and to any that could not be read."""
        self._behind.update(lives, self._still_behind)
        self._still_behind.clear()
        if self._behind:
            self._start()

    def refresh(self, live: LiveMatch) -> "asyncio.Future[None]":
        """Is done once the match shows all that any server had stored before this call."""
        future: asyncio.Future[None] = self._loop.create_future()
        self._readers.append((live, future))
        self.catch_up([live])
        return future

    async def finish(self) -> None:
        """Waits until every queued change is answered."""
        if self._task is not None:
            await asyncio.shield(self._task)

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

    def _start(self) -> None:
        if self._task is None:  # it serves every caller, so it takes on no caller's context
            self._task = self._loop.create_task(self._work(), context=Context())

    async def _work(self) -> None:
        try:
            while self._queue or self._behind:
                await self._let_more_arrive()
                changes = self._queue[: self._most_changes]
                try:
                    possible = await self._read_for(changes) if self._behind else changes
                    again = await self._commit(possible)
                except Exception as error:
                    self._fail(changes, as_api_error(error))
                    again = []
                self._queue[: len(changes)] = again
        finally:
            self._task = None

    async def _let_more_arrive(self) -> None:
        for _ in range(_MOST_PASSES):
            waiting = len(self._queue)
            await asyncio.sleep(0)
            if len(self._queue) == waiting or waiting >= self._most_changes:
                return

    async def _read_for(self, changes: list[_Change]) -> list[_Change]:
        """Catches up. Refuses the changes to a match that can't be read, and returns the others."""
        lives = {live.key: live for live in self._behind if not live.deleted}
        readers, self._readers, self._behind = self._readers, [], set()
        try:
            unreadable = await self._read(lives)
        except Exception as error:
            self._still_behind.update(lives.values())
            refusal = as_api_error(error)
            for _, reader in readers:
                _answer(reader, refusal)
            raise refusal from None
        for live, reader in readers:
            _answer(reader, unreadable.get(live))
        for change in changes:
            if change.live in unreadable:
                _answer(change.future, unreadable[change.live])
        return [change for change in changes if change.live not in unreadable]

    async def _read(self, lives: dict[int, LiveMatch]) -> dict[LiveMatch, ApiError]:
        """Returns the matches whose new events can't be played, such as damaged ones."""
        unreadable: dict[LiveMatch, ApiError] = {}
        lacking = await self._store.catch_up([live.version for live in lives.values()])
        for key, events in lacking.items():
            try:
                await self._follow(lives[key], events)
            except StoreUnavailable:
                raise
            except Exception as error:
                unreadable[lives[key]] = as_api_error(error)
        return unreadable

    async def _follow(self, live: LiveMatch, events: list[EventRow] | None) -> None:
        before = live.match
        if events is not None:
            live.follow(events)
        elif (stored := await self._store.load(live.row.id)) and stored.key == live.key:
            live.reload(stored)
        else:
            self._observer.deleted(live)
        if not live.deleted:
            self._observer.changed(live, before, here=False)

    async def _commit(self, changes: list[_Change]) -> list[_Change]:
        """Returns the changes that must be made again, once their matches have caught up."""
        drafts = _drafts_after(changes)
        moment = Moment.now(self._clock)
        appends: dict[LiveMatch, Append] = {}
        for live, draft in drafts.items():
            if draft.has_events:
                appends[live] = live.append_of(draft, moment)
        behind: set[LiveMatch] = set()
        if appends:
            try:
                keys = await self.write(self._store.append(list(appends.values()), moment.play))
            except ApiError as error:
                # A refusal too may rest on a change that is now lost.
                self._fail([change for change in changes if change.live in appends], error)
                drafts = {live: draft for live, draft in drafts.items() if live not in appends}
            else:
                behind = {live for live in appends if live.key in keys} if keys else behind
        if self._store.shared:  # an answer that stored nothing may rest on an outdated match
            behind.update(c.live for c in changes if c.live not in appends and not c.is_retry)
        again = []
        for change in changes:
            if change.live in behind:
                change.is_retry = True
                again.append(change)
            else:
                _answer(change.future, change.outcome)
        self._behind |= behind
        traces = {change.live: change.trace for change in changes}
        for live, draft in drafts.items():
            if live not in behind and not live.deleted:
                live.adopt(draft, appends.get(live))
                if live in appends:
                    current_trace.set(traces[live])
                    self._observer.changed(live, draft.before, here=True)
        current_trace.set(None)
        return again

    def _fail(self, changes: list[_Change], error: ApiError) -> None:
        if changes and error.reason != "INTERNAL_ERROR":
            self._clock.forgive_failure(monotonic() - changes[0].queued_at)
        for change in changes:
            _answer(change.future, error)
        for live in {change.live for change in changes if not change.live.deleted}:
            self._observer.failed(live)


def _drafts_after(changes: list[_Change]) -> dict[LiveMatch, Draft]:
    """Makes the changes, and notes each one's outcome. A fault of ours spoils its whole draft."""
    drafts: dict[LiveMatch, Draft] = {}
    spoiled: dict[LiveMatch, ApiError] = {}
    for change in changes:
        live = change.live
        current_trace.set(change.trace)
        try:
            if live.deleted:
                raise not_found()
            if live not in drafts:
                drafts[live] = live.draft()
            change.outcome = change.make(drafts[live])
        except Exception as error:
            change.outcome = refusal = as_api_error(error)
            if refusal.reason == "INTERNAL_ERROR":
                spoiled[live] = refusal
    current_trace.set(None)
    for change in changes if spoiled else ():
        if change.live in spoiled:
            change.outcome = spoiled[change.live]
            drafts.pop(change.live, None)
    return drafts


def _answer(future: "asyncio.Future[Any]", outcome: object) -> None:
    if future.done():
        return
    if isinstance(outcome, ApiError):  # a copy, since raising one adds to its traceback
        future.set_exception(ApiError(outcome.reason, outcome.message, outcome.code))
    else:
        future.set_result(outcome)
