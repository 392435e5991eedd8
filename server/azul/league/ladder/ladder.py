"""The ladder: who stands on it, in what order, and how their ratings have moved."""

import asyncio
import math
import time
from collections.abc import Sequence

from azul.league.accounts.registry import Accounts
from azul.league.ladder.ratings import LadderRatings, RatingTable
from azul.league.storage.database import LeagueDatabase, Row
from azul.league.submissions.versions import BotVersion, Versions
from azul.v1 import league_pb2 as pb

_HISTORY_POINTS = 500
_HISTORY_STEP = 1.25  # a point is kept whenever a version's games have grown by this factor
_REST_AFTER_FIT = 5  # times as long as the fit took, so that fitting leaves the cores to the games
_LEAST_REST_SECONDS = 0.25
_ADD_POINT = "INSERT INTO league_history VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING"


class Ladder:
    def __init__(
        self,
        database: LeagueDatabase,
        accounts: Accounts,
        versions: Versions,
        ratings: LadderRatings,
    ) -> None:
        self.ratings = ratings
        self._database = database
        self._accounts = accounts
        self._versions = versions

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

    def row(self, rank: int, version: BotVersion) -> pb.LeaderboardRow:
        entrant, table = self._accounts[version.entrant], self.ratings.table
        return pb.LeaderboardRow(
            rank=rank,
            name=entrant.name,
            version=version.number,
            rating=table.rating(version.id),
            margin=table.margin(version.id),
            games=table.games(version.id),
            boss=entrant.boss,
            provisional=not self.ratings.matchmaker.is_settled(version.id),
        )

    async def history(self, entrant: int) -> Sequence[Row]:
        """The version's id, its games, the time, the rating and the margin; oldest first."""
        columns = "version, games, fitted, rating, margin"
        query = f"SELECT {columns} FROM league_history WHERE entrant = $1 ORDER BY fitted DESC"
        return (await self._database.rows(f"{query} LIMIT {_HISTORY_POINTS}", entrant))[::-1]

    async def bring_up_to_date(self) -> None:
        """Fits until no result is left out, with a rest after each fit."""
        while self.ratings.stale:
            began, before = time.monotonic(), self.ratings.table
            await self.ratings.refit()
            took = time.monotonic() - began
            await self._keep_history(before)
            await asyncio.sleep(max(_LEAST_REST_SECONDS, _REST_AFTER_FIT * took))

    async def _keep_history(self, before: RatingTable) -> None:
        table, now = self.ratings.table, time.time()
        points = [
            (_ADD_POINT, v.entrant, v.id, games, now, table.rating(v.id), table.margin(v.id))
            for v in self._versions.active
            if _step(games := table.games(v.id)) > _step(before.games(v.id))
        ]
        if points:
            await self._database.write(*points)


def _step(games: int) -> int:
    return int(math.log(games + 1, _HISTORY_STEP))
