"""One call to a league: who makes it, and so what it may see and do."""

import asyncio
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import IO

from azul.league.accounts.people import LeagueEntrant
from azul.league.accounts.roster import folded
from azul.league.accounts.staff import action
from azul.league.errors import denied, refusal
from azul.league.ladder.games import PRIVATE_KINDS, BookedGame
from azul.league.league import League
from azul.league.scheduler import Scheduler
from azul.league.storage.database import Statement
from azul.league.submissions.versions import DAY_SECONDS
from azul.service.access.keys import Caller
from azul.service.errors import invalid, not_found
from azul.service.live.lobby import Lobby


@dataclass
class LeagueHost:
    """What the calls need of the server around the league, and what they keep between them."""

    scheduler: Scheduler
    lobby: Lobby
    grpc_port: int = 0
    # The archives that `GetSources` is handing out, by their ids.
    sources: dict[str, IO[bytes]] = field(default_factory=dict)
    # One move is judged at a time, since the games need the cores.
    judging: asyncio.Lock = field(default_factory=asyncio.Lock)
    _judged: dict[int, deque[float]] = field(default_factory=lambda: defaultdict(deque))

    def judged_today(self, entrant: int) -> deque[float]:
        """When each of an entrant's moves was judged."""
        times = self._judged[entrant]
        while times and times[0] < time.monotonic() - DAY_SECONDS:
            times.popleft()
        return times

    def drop_sources(self) -> None:
        while self.sources:
            self.sources.popitem()[1].close()


@dataclass(frozen=True)
class LeagueVisit:
    """`name` is a member's or an assistant's, and `entrant` a member's entry."""

    league: League
    host: LeagueHost
    caller: Caller
    organizer: bool = False
    assistant: bool = False
    entrant: LeagueEntrant | None = None
    name: str = ""

    @property
    def staff(self) -> bool:
        return self.organizer or self.assistant

    @property
    def reader(self) -> bool:
        return self.staff or self.entrant is not None or self.league.settings.public

    def is_own(self, entrant_id: int) -> bool:
        return self.entrant is not None and self.entrant.id == entrant_id

    def may_read_private(self, entrant_id: int) -> bool:
        return self.staff or self.is_own(entrant_id)

    def may_see_private_games(self, entrant_id: int) -> bool:
        """An entry that may still hand in for a grading must not learn that grading's deals."""
        is_extended = self.league.accounts[entrant_id].extension_runs
        return self.staff or (self.is_own(entrant_id) and not is_extended)

    def name_of(self, entrant_id: int) -> str:
        accounts, is_known = self.league.accounts, self.may_read_private(entrant_id)
        return accounts[entrant_id].name if is_known else accounts.public_name(entrant_id)

    async def named(self, name: str) -> LeagueEntrant:
        """The entrant that the caller knows by this name."""
        is_own = self.entrant is not None and folded(self.entrant.name) == folded(name)
        if self.league.settings.aliases and not (self.staff or is_own):
            return await self.league.accounts.aliased(name)
        return await self.league.accounts.named(name)

    async def about(self, name: str) -> LeagueEntrant:
        """The entrant that a request names, or else the caller's own."""
        if name:
            return await self.named(name)
        if self.entrant is None:
            raise invalid("`entrant` must name an entrant")
        return self.entrant

    async def owned(self, name: str) -> LeagueEntrant:
        """`about`, for what only its owner and the staff may see."""
        entrant = await self.about(name)
        if not self.may_read_private(entrant.id):
            raise denied(f"this is only for {self.name_of(entrant.id)} and the staff")
        return entrant

    async def entry(self, name: str) -> LeagueEntrant:
        """`named`, for what can't be done to a boss, or to someone who is forgotten."""
        entrant = await self.named(name)
        if entrant.boss or entrant.forgotten:
            raise invalid(f"{entrant.name} is {'a boss' if entrant.boss else 'no longer an entry'}")
        return entrant

    def competitor(self) -> LeagueEntrant:
        """The caller's entry, which must be in good standing."""
        if self.entrant is None:
            raise denied("only an entrant can do this: use an entrant's token")
        if self.entrant.disqualified:
            raise refusal("DISQUALIFIED", "the organizer has disqualified this entry")
        return self.entrant

    def can_see(self, game: BookedGame) -> bool:
        is_own = any(self.may_see_private_games(seat.entrant) for seat in game.seats)
        return is_own or game.kind not in PRIVATE_KINDS

    async def game(self, match_id: str) -> BookedGame:
        """Grades are private, so to anyone else a game for grades does not exist."""
        game = await self.league.games.find(match_id)
        if not self.can_see(game):
            raise not_found()
        return game

    def did(
        self, what: str, detail: str = "", entrant: int | None = None, member: int | None = None
    ) -> Statement:
        """A line for the list of what the staff have done."""
        return action(self.name, what, detail, entrant, member)
