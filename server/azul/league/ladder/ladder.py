"""The ladder: who stands on it, in what order, and how their ratings have moved."""

import asyncio
import math
import time

from google.protobuf.timestamp_pb2 import Timestamp

from azul.league.accounts.registry import Accounts
from azul.league.ladder.ratings import LadderRatings, RatingTable
from azul.league.storage.database import LeagueDatabase
from azul.league.submissions.versions import BotVersion, Versions
from azul.league.terms import TermsBook
from azul.v1 import league_pb2 as pb

_HISTORY_POINTS = 500
_HISTORY_STEP = 1.25  # a point is kept whenever a version's games have grown by this factor
_REST_AFTER_FIT = 5  # times as long as the fit took, so that fitting leaves the cores to the games
_LEAST_REST_SECONDS = 0.25
_ADD_POINT = """
    INSERT INTO league_history VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING"""


class Ladder:
    def __init__(
        self,
        database: LeagueDatabase,
        accounts: Accounts,
        versions: Versions,
        ratings: LadderRatings,
        terms: TermsBook,
    ) -> None:
        self.ratings = ratings
        self._database = database
        self._accounts = accounts
        self._versions = versions
        self._terms = terms

    @property
    def field(self) -> list[BotVersion]:
        """The versions that play."""
        return [v for v in self._versions.active if not self._accounts[v.entrant].disqualified]

    def best_first(self) -> list[BotVersion]:
        field, table = self.field, self.ratings.table
        size, played, elos = len(table.played), table.played, table.elos
        return sorted(
            field, key=lambda v: -elos[v.id] if v.id < size and played[v.id] else math.inf
        )

    def row(self, rank: int, version: BotVersion, name: str) -> pb.LeaderboardRow:
        table = self.ratings.table
        return pb.LeaderboardRow(
            rank=rank,
            name=name,
            version=version.number,
            rating=table.rating(version.id),
            margin=table.margin(version.id),
            games=table.games(version.id),
            boss=version.boss,
            provisional=not self.ratings.matchmaker.is_settled(version.id),
        )

    async def history(self, entrant: int) -> list[pb.RatingPoint]:
        """Oldest first."""
        rows = await self._database.rows(
            "SELECT version, games, fitted, rating, margin FROM league_history"
            f" WHERE terms = $1 AND entrant = $2 ORDER BY fitted DESC LIMIT {_HISTORY_POINTS}",
            self._terms.current,
            entrant,
        )
        return [
            pb.RatingPoint(
                version=self._versions[version].number,
                games=games,
                time=Timestamp(seconds=int(fitted)),
                rating=rating,
                margin=margin,
            )
            for version, games, fitted, rating, margin in reversed(rows)
        ]

    async def bring_up_to_date(self) -> None:
        """Fits until no result is left out, with a rest after each fit."""
        while self.ratings.stale:
            began, before = time.monotonic(), self.ratings.table
            await self.ratings.refit()
            took = time.monotonic() - began
            await self._keep_history(before)
            await asyncio.sleep(max(_LEAST_REST_SECONDS, _REST_AFTER_FIT * took))

    async def _keep_history(self, before: RatingTable) -> None:
        table, now, terms = self.ratings.table, time.time(), self._terms.current
        points = [
            (_ADD_POINT, v.entrant, v.id, games, now, table.rating(v.id), table.margin(v.id), terms)
            for v in self._versions.active
            if _step(games := table.games(v.id)) > _step(before.games(v.id))
        ]
        if points:
            await self._database.write(*points)


def _step(games: int) -> int:
    return int(math.log(games + 1, _HISTORY_STEP))
