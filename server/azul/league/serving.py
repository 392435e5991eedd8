"""A league as an extension of the ordinary server."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from azul.league.calls.access import CALLS, READING_MATCHES, AccessLevel, Handler, admit
from azul.league.calls.visit import LeagueHost, LeagueVisit
from azul.league.errors import LeagueError, StorageError, denied
from azul.league.folder import LeagueFolder
from azul.league.ladder.matches import keep_match
from azul.league.ladder.workers import Capacity
from azul.league.league import League
from azul.league.scheduler import Scheduler
from azul.league.storage.opening import open_tables
from azul.service.access.keys import Caller
from azul.service.calls.api import Extension
from azul.service.errors import ApiError, invalid
from azul.service.live.lobby import Lobby
from azul.v1 import league_pb2

_SERVICE = league_pb2.DESCRIPTOR.services_by_name["LeagueService"]

_log = logging.getLogger("azul.league")


class LeagueServer:
    """Give `extension` to a `Server`. The league runs for as long as that does."""

    league: League
    _host: LeagueHost
    _lobby: Lobby

    def __init__(self, folder: LeagueFolder, database: str | None, capacity: Capacity) -> None:
        self._folder = folder
        self._database = database
        self._capacity = capacity
        handlers = {name: partial(self._call, *call) for name, call in CALLS.items()}
        self.extension = Extension(_SERVICE, handlers, self._running, self._guard)

    def listens_on(self, grpc_address: str) -> None:
        self._host = replace(self._host, grpc_port=int(grpc_address.rpartition(":")[2]))

    @asynccontextmanager
    async def _running(self, lobby: Lobby) -> AsyncIterator[None]:
        async with open_tables(self._folder, self._database, "the server") as database:
            self.league = League(self._folder, database, self._capacity)
            await self.league.load()
            scheduler = Scheduler(self.league, partial(keep_match, lobby))
            self._lobby, self._host = lobby, LeagueHost(scheduler, lobby.long_work, 0)
            with self.league.workers.running():
                scheduling = asyncio.create_task(scheduler.run())
                try:
                    yield
                finally:
                    scheduling.cancel()
                    with suppress(asyncio.CancelledError):
                        await scheduling

    def _is_organizer(self, caller: Caller) -> bool:
        """The organizer's token is the server's admin key."""
        return self._lobby.keys.is_admin(caller)

    def _guard(self, method: str, caller: Caller) -> None:
        """Decides on the calls of the server's other services."""
        if method not in CALLS:
            admit(
                AccessLevel.READERS if method in READING_MATCHES else AccessLevel.ORGANIZER,
                organizer=self._is_organizer(caller),
                entrant=self.league.accounts.recognizes(caller.key),
                public=self.league.settings.public,
            )

    async def _call(
        self, audience: AccessLevel, handler: Handler, _: Lobby, request: Any, caller: Caller
    ) -> Any:
        # If the caller hangs up, a change must still reach memory once it has reached the database.
        answer = asyncio.create_task(self._answer(audience, handler, request, caller))
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(answer)

    async def _answer(
        self, audience: AccessLevel, handler: Handler, request: Any, caller: Caller
    ) -> Any:
        league, organizer, entrant = self.league, self._is_organizer(caller), None
        try:
            if caller.key and not organizer:
                entrant = await league.accounts.holding(caller.key)
                if entrant is None:
                    raise denied(
                        "this token is unknown or revoked: ask the organizer for a new link"
                    )
            admit(
                audience, organizer=organizer, entrant=bool(entrant), public=league.settings.public
            )
            visit = LeagueVisit(league, self._host, caller.peer, organizer, entrant)
            reply = await handler(visit, request)
        except StorageError as error:
            _log.warning("the league's database failed", extra={"cause": str(error)})
            raise ApiError(
                "DATABASE_UNAVAILABLE", "the database can't be used: try again"
            ) from None
        except LeagueError as error:
            raise invalid(str(error)) from None
        if not request.DESCRIPTOR.name.startswith(("Get", "List")):
            league.wake()  # a change may have made work
        return reply
