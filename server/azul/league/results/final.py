"""The finals: round robins whose sets the league plays as it does any others."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any

from azul.arena.setup.plan import AskedSize, Fixture, Plan, TournamentError, deal_label, game_secret
from azul.league.errors import refusal
from azul.league.ladder.orders import MAX_SETS, Order, Orders
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.league.submissions.versions import Versions
from azul.league.terms import Terms, TermsBook
from azul.v1 import league_pb2 as pb

_KIND = pb.GAME_KIND_FINAL


@dataclass(frozen=True)
class Placing:
    version: int
    rank: int
    rating: float
    margin: float
    games: int

    @classmethod
    def of(cls, version: int, row: dict[str, Any]) -> "Placing":
        """`row` is one of a tournament's standings.json."""
        margin = round((row["rating_high"] - row["rating_low"]) / 2, 1)
        return cls(version, row["rank"], row["rating"], margin, row["games"])


@dataclass(frozen=True)
class Final:
    """Its field, terms and deals are fixed at its start, and its standings at its end."""

    number: int
    versions: Sequence[int]
    games: int
    secret: bytes
    terms: int
    request_id: str = ""
    started: float | None = None
    ended: float | None = None
    standings: Sequence[Placing] = ()


def plan_of(terms: Terms, entrants: int, games: int) -> Plan:
    """With no `games`, each entrant gets about 100."""
    plan = Plan(
        seats=terms.seats,
        rules=terms.rules,
        clock=terms.clock,
        warnings=terms.warnings,
        startup_seconds=terms.startup_seconds,
        sandbox={"memory_mb": terms.memory_mb, "processes": terms.processes},
    )
    try:
        plan = plan.sized(AskedSize(games or None), entrants)
    except TournamentError as error:
        cause = str(error).partition(" (")[0]
        raise refusal("NOT_READY", f"there can be no final: {cause}") from None
    return plan


def fixtures_of(plan: Plan, entrants: int) -> Iterator[Fixture]:
    return next(plan.stages(entrants, list))  # a round robin has one stage


class Finals:
    def __init__(
        self, database: LeagueDatabase, versions: Versions, orders: Orders, terms: TermsBook
    ) -> None:
        self.all: list[Final] = []
        self._database = database
        self._versions = versions
        self._orders = orders
        self._terms = terms

    async def load(self) -> None:
        self.all = []
        for row in await self._database.rows("SELECT * FROM league_finals ORDER BY number"):
            number, versions, games, secret, terms, request_id, started, ended, standings = row
            placings = [Placing(**placing) for placing in json.loads(standings or "[]")]
            fixed = number, json.loads(versions), games, secret, terms, request_id, started
            self.all.append(Final(*fixed, ended, placings))

    @property
    def latest(self) -> Final | None:
        return self.all[-1] if self.all else None

    @property
    def under_way(self) -> Final | None:
        return self.latest if self.latest and not self.latest.standings else None

    def played(self, final: Final) -> int:
        left = 0 if final.standings else self._orders.count_unplayed(_KIND)
        return final.games - left * self._terms[final.terms].seats

    async def has_void_game(self, final: Final) -> bool:
        query = (
            "SELECT 1 FROM league_orders o JOIN league_games g ON g.id = o.first_game"
            " WHERE o.kind = $1 AND o.about = $2 AND g.void_time IS NOT NULL LIMIT 1"
        )
        return bool(await self._database.rows(query, _KIND, str(final.number)))

    async def start(
        self, field: list[int], games: int, secret: bytes, request_id: str, *also: Statement
    ) -> None:
        """It takes the place of one that is under way, since that has no result to keep."""
        terms = self._terms[self._terms.current]
        games = plan_of(terms, len(field), games).games
        if games > MAX_SETS * terms.seats:
            raise refusal("NOT_READY", f"a final has at most {MAX_SETS * terms.seats:,} games")
        number = len(self.all) + (self.under_way is None)
        fixed = number, field, games, secret, self._terms.current, request_id
        await self.add(Final(*fixed, started=time.time()), *also)

    async def add(self, final: Final, *also: Statement) -> None:
        terms, size = self._terms[final.terms], len(final.versions)
        fixtures = fixtures_of(plan_of(terms, size, final.games), size)
        orders = []
        for place, first in enumerate(islice(fixtures, 0, None, terms.seats)):
            table = [final.versions[index] for index in first.entrants]
            deals = game_secret(final.secret, deal_label(first.number, terms.seats))
            asked = _KIND, table, deals, final.terms, self._versions[table[0]].entrant
            orders.append(Order(*asked, about=str(final.number), place=place))
        fixed = final.number, json.dumps(final.versions), final.games, final.secret, final.terms
        row = insert("league_finals", *fixed, final.request_id, final.started, None, None)
        given_up = "DELETE FROM league_finals WHERE number = $1", final.number
        await self._orders.exchange(await self.orders_of(final), orders, given_up, row, *also)
        self.all[final.number - 1 :] = [final]

    async def conclude(self, standings: list[Placing], now: float) -> None:
        final, text = self.all[-1], json.dumps([asdict(placing) for placing in standings])
        update = "UPDATE league_finals SET ended = $1, standings = $2 WHERE number = $3"
        await self._database.write((update, now, text, final.number))
        self.all[-1] = replace(final, ended=now, standings=standings)

    async def orders_of(self, final: Final) -> list[Order]:
        return await self._orders.about(_KIND, final.number)
