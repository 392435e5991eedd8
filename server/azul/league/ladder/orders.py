"""Sets of games that somebody asked for. They are stored, so a restart loses none."""

import json
import math
import secrets
import time
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

from azul.league.errors import refusal
from azul.league.settings import LeagueSettings
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.league.submissions.versions import DAY_SECONDS, BotVersion
from azul.rules import new_secret
from azul.v1 import league_pb2 as pb


@dataclass(frozen=True, slots=True)
class Order:
    """One set of `version` against `rival`, who takes all the other seats."""

    id: int
    kind: pb.GameKind.ValueType
    version: int
    rival: int
    secret: bytes
    request: str
    entrant: int

    def fulfilled(self, results: Sequence[int]) -> Statement:
        return "UPDATE league_orders SET results = $1 WHERE id = $2", json.dumps(results), self.id


class Orders:
    """Unrated games come before those for grades, since somebody is waiting for them."""

    def __init__(self, database: LeagueDatabase, settings: LeagueSettings) -> None:
        self._database = database
        self._settings = settings
        self._queues: dict[int, deque[Order]] = {
            pb.GAME_KIND_UNRATED: deque(),
            pb.GAME_KIND_GRADED: deque(),
        }
        self._unplayed: Counter[tuple[int, int]] = Counter()

    async def load(self) -> None:
        columns = "id, kind, version, rival, secret, request, entrant"
        query = f"SELECT {columns} FROM league_orders WHERE results IS NULL ORDER BY made, id"
        self._enqueue([Order(*row) for row in await self._database.rows(query)])

    def unrated_games_waiting(self, entrant: int) -> int:
        return self._unplayed[pb.GAME_KIND_UNRATED, entrant] * self._settings.seats

    def take(self) -> Order | None:
        """The next order. Hand it to `finish` or to `put_back`."""
        return next((queue.popleft() for queue in self._queues.values() if queue), None)

    def put_back(self, order: Order) -> None:
        self._queues[order.kind].append(order)

    def finish(self, order: Order) -> None:
        self._unplayed[order.kind, order.entrant] -= 1

    async def request_unrated(
        self, version: BotVersion, rival: BotVersion, games: int, request_id: str
    ) -> int:
        """Returns the number of games, which is rounded up to whole sets."""
        seats, kind = self._settings.seats, pb.GAME_KIND_UNRATED
        query = "SELECT request FROM league_orders WHERE entrant = $1 AND made > $2 AND kind = $3"
        today = await self._database.rows(query, version.entrant, time.time() - DAY_SECONDS, kind)
        if request_id and (repeated := today.count((request_id,))):
            return repeated * seats
        sets, most = math.ceil(max(games, 1) / seats), self._settings.unrated_games_a_day
        if (len(today) + sets) * seats > most:
            left = max(0, most // seats - len(today)) * seats
            raise refusal(
                "DAILY_LIMIT", f"the limit is {most} unrated games a day: {left} are left"
            )
        await self.add(kind, request_id, [(version, rival, new_secret()) for _ in range(sets)])
        return sets * seats

    async def add(
        self,
        kind: pb.GameKind.ValueType,
        request: str,
        sets: list[tuple[BotVersion, BotVersion, bytes]],
        *also: Statement,
    ) -> None:
        orders = [
            Order(
                secrets.randbits(63), kind, version.id, rival.id, secret, request, version.entrant
            )
            for version, rival, secret in sets
        ]
        now = time.time()
        rows = [
            insert(
                "league_orders",
                o.id,
                kind,
                o.version,
                o.rival,
                o.secret,
                request,
                o.entrant,
                now,
                None,
            )
            for o in orders
        ]
        await self._database.write(*rows, *also)
        self._enqueue(orders)

    def _enqueue(self, orders: list[Order]) -> None:
        for order in orders:
            self._queues[order.kind].append(order)
            self._unplayed[order.kind, order.entrant] += 1
