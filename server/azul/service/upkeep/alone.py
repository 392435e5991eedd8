"""What a server does that has a SQLite database to itself."""

import asyncio
from contextlib import suppress

from azul.service.live.lobby import Lobby
from azul.service.upkeep.chores import Chores, carrying_on
from azul.store import StoreError
from azul.store.sqlite.store import SqliteStore

_KEEP_SECONDS = 0.5  # a crash gives each player back at most this much of the time that was used
_FORGET_SECONDS = 30.0


class Alone:
    reachable = True

    def __init__(self, lobby: Lobby, store: SqliteStore) -> None:
        self._lobby, self._store = lobby, store
        self._to_resume = store.driven()

    async def start(self, chores: Chores) -> None:
        clock = self._lobby.clock
        clock.set(self._store.play_time(), clock.long_hold if self._to_resume else 0.0)
        chores.repeat(self._keep_time, _KEEP_SECONDS)
        chores.repeat(self._look_after_the_store, _FORGET_SECONDS)

    async def stop(self) -> None:
        with suppress(StoreError):
            await self._store.keep_play_time(self._lobby.clock.now())

    async def _keep_time(self) -> None:
        lobby = self._lobby
        await lobby.clock.is_wanted.wait()
        try:
            await self._store.keep_play_time(lobby.clock.now())
        except StoreError as error:  # then no move can be stored either
            lobby.committer.storage_failed(error)
            lobby.clock.forgive_failure(_KEEP_SECONDS)

    async def _look_after_the_store(self) -> None:
        while self._to_resume:
            with carrying_on():
                await self._lobby.find(self._to_resume.pop())
            await asyncio.sleep(0)
        await self._store.forget_removed_data()
        await self._store.keep_play_time(self._lobby.clock.now())
