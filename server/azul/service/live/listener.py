"""How an open stream waits for news of its match."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from azul.service.errors import ApiError

_SLICE = 16  # watchers; sending each of them a frame takes about a millisecond in all


class Listener:
    """One stream's wait. It holds no event: once woken, the stream reads the match itself."""

    __slots__ = ("_loop", "_on_wake", "_waiter", "error", "has_given_up", "seat", "token")

    def __init__(
        self, seat: int | None, on_wake: Callable[[], None] | None = None, token: str = ""
    ) -> None:
        self.seat = seat  # a seat's stream sleeps through the turns of the others
        self.token = token  # the stream ends if this stops working
        self.error: ApiError | None = None
        self.has_given_up = False
        self._on_wake = on_wake  # for a stream that waits on many matches at once
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None

    def wait(self) -> "asyncio.Future[None]":
        """Until the next `wake`. Look at the match first, with no `await` in between."""
        self.check()
        self._waiter = self._loop.create_future()
        return self._waiter

    def wake(self) -> None:
        if self._on_wake is not None:
            self._on_wake()
        elif self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)

    def give_up(self) -> None:
        self.has_given_up = True
        self.wake()

    def end(self, error: ApiError) -> None:
        self.error = self.error or error
        self.wake()

    def check(self) -> None:
        if self.error is not None:
            raise self.error


def wake_in_slices(crowd: list[Listener], start: int = 0) -> None:
    """Wakes a few in each pass of the event loop, so that other matches go on between them."""
    end = start + _SLICE
    for listener in crowd[start:end]:
        listener.wake()
    if end < len(crowd):
        asyncio.get_running_loop().call_soon(wake_in_slices, crowd, end)


class Audience:
    """The listeners of one thing."""

    __slots__ = ("_listeners",)

    def __init__(self) -> None:
        self._listeners: list[Listener] = []

    def __len__(self) -> int:
        return len(self._listeners)

    @contextmanager
    def listening(self, on_wake: Callable[[], None]) -> Iterator[Listener]:
        listener = Listener(None, on_wake)
        self._listeners.append(listener)
        try:
            yield listener
        finally:
            self._listeners.remove(listener)

    def wake(self) -> None:
        for listener in self._listeners:
            listener.wake()

    def end(self, reason: str, message: str) -> None:
        for listener in self._listeners:
            listener.end(ApiError(reason, message))
