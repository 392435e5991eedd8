"""Brings matches in memory up to date with what other servers have committed."""

import asyncio
from collections.abc import Container, Iterable
from contextvars import Context
from typing import Any, Protocol

from azul.match import Match
from azul.service.errors import ApiError, as_api_error
from azul.service.live.live_match import LiveMatch
from azul.store import EventRow, Store, StoreUnavailable, Version


class Observer(Protocol):
    def changed(self, live: LiveMatch, before: Match, *, here: bool) -> None:
        """The match has new events, from this server or from another."""

    def deleted(self, live: LiveMatch) -> None: ...

    def failed(self, live: LiveMatch) -> None:
        """A change to the match could not be stored."""


class Follower:
    """Reads for all who wait in one query, and does not wait for this server's own commits.

    `committing` holds the matches of such a commit. News of those is read again after it.
    """

    def __init__(self, store: Store, observer: Observer, committing: Container[LiveMatch]) -> None:
        self._store, self._observer, self._committing = store, observer, committing
        self._loop = asyncio.get_running_loop()
        # Each match to read, with those who wait for it.
        self._due: dict[LiveMatch, list[asyncio.Future[None]]] = {}
        self._after_the_commit: dict[LiveMatch, list[asyncio.Future[None]]] = {}
        self._unread: set[LiveMatch] = set()  # their reading failed
        self._task: asyncio.Task[None] | None = None

    def catch_up(self, lives: Iterable[LiveMatch]) -> None:
        """Soon reads what other servers have added to these, and to any that could not be read."""
        for live in (*lives, *self._unread):
            self._due.setdefault(live, [])
        self._unread.clear()
        self._start()

    def refresh(self, live: LiveMatch) -> "asyncio.Future[None]":
        """Is done once the match shows all that any server had stored before this call."""
        future: asyncio.Future[None] = self._loop.create_future()
        self._due.setdefault(live, []).append(future)
        self._start()
        return future

    def commit_ended(self) -> None:
        while self._after_the_commit:
            live, waiting = self._after_the_commit.popitem()
            self._due.setdefault(live, []).extend(waiting)
            self._start()

    def _start(self) -> None:
        if self._due and self._task is None:  # it serves every caller, so it takes no one's context
            self._task = self._loop.create_task(self._work(), context=Context())

    async def _work(self) -> None:
        try:
            while self._due:
                due, self._due = self._due, {}
                try:
                    await self._read(due)
                except Exception as error:
                    self._unread.update(due)
                    refusal = as_api_error(error)
                    for waiting in due.values():
                        answer_all(waiting, refusal)
        finally:
            self._task = None

    async def _read(self, due: dict[LiveMatch, list["asyncio.Future[None]"]]) -> None:
        asked = {live: live.version for live in due}
        lacking = await self._store.catch_up(list(asked.values()))
        for live, waiting in due.items():
            try:
                is_current = live.key not in lacking
                if is_current or await self._follow(live, asked[live], lacking[live.key]):
                    answer_all(waiting, None)
                else:
                    again = self._after_the_commit if live in self._committing else self._due
                    again.setdefault(live, []).extend(waiting)
            except StoreUnavailable:
                raise
            except Exception as error:  # a damaged match holds up no other
                answer_all(waiting, as_api_error(error))

    async def _follow(self, live: LiveMatch, asked: Version, events: list[EventRow] | None) -> bool:
        """No events means that the match was edited or deleted. Returns False if a commit of this
        server has come between the question and the answer."""
        stored = await self._store.load(live.row.id) if events is None else None
        if live in self._committing or live.version != asked:
            return False
        before = live.match
        if events is not None:
            live.follow(events)
        elif stored is not None and stored.key == live.key:
            live.reload(stored)
        else:
            self._observer.deleted(live)
        if not live.deleted:
            self._observer.changed(live, before, here=False)
        return True


def answer_all(futures: Iterable["asyncio.Future[Any]"], outcome: object) -> None:
    for future in futures:
        answer(future, outcome)


def answer(future: "asyncio.Future[Any]", outcome: object) -> None:
    if future.done():
        return
    if isinstance(outcome, ApiError):  # a copy, since raising one adds to its traceback
        future.set_exception(ApiError(outcome.reason, outcome.message, outcome.code))
    else:
        future.set_result(outcome)
