"""Runs background work that must go on whatever fails."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from azul.service.errors import as_api_error


class Chores:
    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[None]] = []

    def repeat(
        self,
        chore: Callable[[], Awaitable[None]],
        seconds: float,
        sooner: asyncio.Event | None = None,
    ) -> None:
        """Does the chore now, and again after each pause of `seconds`, or once `sooner` is set."""

        async def forever(wake: asyncio.Event) -> None:
            while True:
                wake.clear()
                with carrying_on():
                    await chore()
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await wake.wait()

        self._tasks.append(asyncio.create_task(forever(sooner or asyncio.Event())))

    async def stop(self) -> None:
        tasks, self._tasks = self._tasks, []
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@contextmanager
def carrying_on() -> Iterator[None]:
    """One damaged match, or a full disk, must not stop the upkeep of the rest."""
    try:
        yield
    except Exception as error:
        as_api_error(error)  # logs it, unless it is a refusal
