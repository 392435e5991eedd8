"""A league as an extension of the ordinary server."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from azul.league.calls.access import (
    CALLS,
    AccessLevel,
    Handler,
    admit,
    audience_of_other_call,
    level_of,
)
from azul.league.calls.visit import LeagueHost, LeagueVisit
from azul.league.errors import LeagueError, StorageError, denied
from azul.league.folder import LeagueFolder
from azul.league.ladder.workers import Capacity
from azul.league.league import League
from azul.league.scheduler import Scheduler
from azul.league.storage.opening import open_tables
from azul.service.access.keys import Caller
from azul.service.calls.api import Extension
from azul.service.config import Config
from azul.service.errors import ApiError, invalid
from azul.service.live.lobby import Lobby
from azul.store import StoreError
from azul.v1 import league_pb2

_SERVICE = league_pb2.DESCRIPTOR.services_by_name["LeagueService"]

_log = logging.getLogger("azul.league")


class LeagueServer:
    """Give `config` and `extension` to a `Server`. The league runs for as long as that does.

    With no `capacity` it answers calls, but checks and plays nothing.
    """

    league: League
    _host: LeagueHost

    def __init__(
        self,
        folder: LeagueFolder,
        database: str | None,
        capacity: Capacity | None,
        **listening: Any,
    ) -> None:
        self._folder = folder
        self._database = database
        self._capacity = capacity
        site = urlsplit(folder.settings.url or "")
        self.config = Config(
            league=True,
            data=None if database else folder.matches,
            database=database or "",
            open=True,  # the league has tokens of its own
            admin_key=folder.organizer_token,
            allowed_origins=(f"{site.scheme}://{site.netloc}",) if site.netloc else (),
            front_page="league.html",
            wheels=folder.wheels,
            **listening,
        )
        handlers = {name: partial(self._call, *call) for name, call in CALLS.items()}
        self.extension = Extension(_SERVICE, handlers, self._running, self._guard)

    def listens_on(self, grpc_address: str) -> None:
        self._host.grpc_port = int(grpc_address.rpartition(":")[2])

    @asynccontextmanager
    async def _running(self, lobby: Lobby) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            database = await stack.enter_async_context(open_tables(self._folder, self._database))
            self.league = league = League(
                self._folder, database, lobby, self._capacity or Capacity()
            )
            await league.load()
            self._host = LeagueHost(Scheduler(league), lobby)
            stack.callback(self._host.drop_sources)
            if self._capacity:
                await league.seat_bosses()
                await stack.enter_async_context(league.workers.running())
                scheduling = asyncio.create_task(self._host.scheduler.run())
                stack.push_async_callback(asyncio.wait, [scheduling])
                stack.callback(scheduling.cancel)
            yield

    def _level_of(self, caller: Caller, entrant: bool) -> AccessLevel:
        """The organizer's token is the server's admin key."""
        return level_of(
            organizer=self._host.lobby.keys.is_admin(caller),
            assistant=bool(self.league.staff.holding(caller.key)),
            entrant=entrant,
            public=self.league.settings.public,
        )

    def _guard(self, method: str, caller: Caller) -> None:
        """Decides on the calls of the server's other services."""
        if method not in CALLS:
            level = self._level_of(caller, self.league.accounts.recognizes(caller.key))
            admit(audience_of_other_call(method, self.league.settings.aliases), level)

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
        try:
            visit = await self._visit(caller)
            admit(audience, self._level_of(caller, visit.entrant is not None))
            reply = await handler(visit, request)
        except (StoreError, StorageError, OSError) as error:
            _log.warning("the league's database or disk failed", extra={"cause": str(error)})
            cause = f" ({error})" if self._host.lobby.keys.is_admin(caller) else ""
            message = f"the database can't be used{cause}: try again"
            raise ApiError("DATABASE_UNAVAILABLE", message) from None
        except LeagueError as error:
            raise invalid(str(error)) from None
        if not request.DESCRIPTOR.name.startswith(("Get", "List")):
            self.league.wake()  # a change may have made work
        return reply

    async def _visit(self, caller: Caller) -> LeagueVisit:
        visit = partial(LeagueVisit, self.league, self._host, caller)
        if not caller.key:
            return visit()
        if self._host.lobby.keys.is_admin(caller):
            return visit(organizer=True)
        if name := self.league.staff.holding(caller.key):
            return visit(assistant=True, name=name)
        if member := await self.league.accounts.holding(caller.key):
            return visit(entrant=member[0], name=member[1])
        raise denied("this token is unknown or revoked: ask the organizer for a new link")
