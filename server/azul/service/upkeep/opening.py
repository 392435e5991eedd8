"""Opens the database that the settings name, and starts the upkeep that goes with it."""

from typing import Protocol, cast

from azul.service.config import Config
from azul.service.live.lobby import Lobby
from azul.service.upkeep.alone import Alone
from azul.service.upkeep.chores import Chores
from azul.service.upkeep.first_schema import complete_old_matches
from azul.service.upkeep.sweeping import start_sweeping
from azul.store.kinds import Kind
from azul.store.opening import open_postgres
from azul.store.sqlite.store import SqliteStore


class _Role(Protocol):
    reachable: bool  # whether the database answers

    async def start(self, chores: Chores) -> None: ...

    async def stop(self) -> None: ...


class Upkeep:
    """A lobby with its background work. Call `start`, then `stop` before the ports close, and
    `close` last."""

    def __init__(self, lobby: Lobby, role: _Role) -> None:
        self.lobby, self._role = lobby, role
        self._chores = Chores()
        self._started = False

    @staticmethod
    async def open(config: Config) -> "Upkeep":
        """Raises `StoreError`."""
        kind = cast(Kind, config.kind)
        if not config.database:
            sqlite = SqliteStore.serve(config.data, kind, config.sync)
            await complete_old_matches(sqlite)
            lobby = Lobby(config, sqlite)
            return Upkeep(lobby, Alone(lobby, sqlite))
        postgres = await open_postgres(config.database, kind, config.sync)
        from azul.service.upkeep.cluster import Cluster  # it needs the extra

        await complete_old_matches(postgres)
        lobby = Lobby(config, postgres)
        return Upkeep(lobby, Cluster(lobby, postgres))

    @property
    def reachable(self) -> bool:
        return self._role.reachable

    async def start(self) -> None:
        self.lobby.quotas.matches.recount(await self.lobby.store.count_unfinished())
        await self._role.start(self._chores)
        start_sweeping(self.lobby, self._chores)
        self._started = True

    async def stop(self) -> None:
        await self.lobby.stop_play()
        await self._chores.stop()
        if self._started:
            self._started = False
            await self._role.stop()

    async def close(self) -> None:
        await self.stop()
        await self.lobby.hosting.close()
        await self.lobby.store.close()
