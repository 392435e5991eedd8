"""One call to a league: who makes it, and so what it may see and do."""

from dataclasses import dataclass

from azul.league.accounts.registry import LeagueEntrant
from azul.league.errors import denied, refusal
from azul.league.ladder.games import BookedGame
from azul.league.league import League
from azul.league.scheduler import Scheduler
from azul.service.errors import invalid, not_found
from azul.service.long_work import LongWork
from azul.v1 import league_pb2 as pb


@dataclass(frozen=True)
class LeagueHost:
    """What the calls need of the server around the league."""

    scheduler: Scheduler
    long_work: LongWork
    grpc_port: int


@dataclass(frozen=True)
class LeagueVisit:
    """`entrant` is the caller's own entry. A stranger has none, and is not the organizer."""

    league: League
    host: LeagueHost
    peer: str
    organizer: bool
    entrant: LeagueEntrant | None

    def may_read_private(self, entrant_id: int) -> bool:
        return self.organizer or (self.entrant is not None and self.entrant.id == entrant_id)

    async def about(self, name: str) -> LeagueEntrant:
        """The entrant that a request names, or else the caller's own."""
        if name:
            return await self.league.accounts.named(name)
        if self.entrant is None:
            raise invalid("`entrant` must name an entrant")
        return self.entrant

    async def owned(self, name: str) -> LeagueEntrant:
        """`about`, for what only its owner and the organizer may see or do."""
        entrant = await self.about(name)
        if not self.may_read_private(entrant.id):
            raise denied(f"only {entrant.name} and the organizer may do this")
        return entrant

    def competitor(self) -> LeagueEntrant:
        """The caller's entry, which must be in good standing."""
        if self.entrant is None:
            raise denied("only an entrant can do this: use an entrant's token")
        if self.entrant.disqualified:
            raise refusal("DISQUALIFIED", "the organizer has disqualified this entry")
        return self.entrant

    async def game(self, match_id: str) -> BookedGame:
        """Grades are private, so to anyone else a game for grades does not exist."""
        game = await self.league.games.find(match_id)
        is_own = any(self.may_read_private(seat.entrant) for seat in game.seats)
        if game.kind == pb.GAME_KIND_GRADED and not is_own:
            raise not_found()
        return game
