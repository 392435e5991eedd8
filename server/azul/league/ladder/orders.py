"""Sets of games that somebody asked for. They are stored, so a restart loses none."""

import json
import math
import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from azul.league.errors import refusal
from azul.league.settings import LeagueSettings
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.league.submissions.versions import DAY_SECONDS, BotVersion
from azul.rules import new_secret
from azul.v1 import league_pb2 as pb

MAX_SETS = 200_000  # of one grading or final

# Somebody is waiting at a page for the first two.
_BY_URGENCY = pb.GAME_KIND_RERUN, pb.GAME_KIND_UNRATED, pb.GAME_KIND_GRADED, pb.GAME_KIND_FINAL
_COLUMNS = (
    "kind, versions, secret, terms, entrant, about, request_id, place, results, first_game, id"
)


@dataclass(frozen=True, slots=True)
class Order:
    """One set, or one game that is run again. storage/schema.py explains the fields."""

    kind: pb.GameKind.ValueType
    versions: Sequence[int]
    secret: bytes
    terms: int
    entrant: int
    about: str = ""
    request_id: str = ""
    place: int = 0
    results: Sequence[int] | None = None
    first_game: int | None = None
    id: int = field(default_factory=lambda: secrets.randbits(63))

    def fulfilled(self, results: Sequence[int], first_game: int) -> Statement:
        update = "UPDATE league_orders SET results = $1, first_game = $2 WHERE id = $3"
        return update, json.dumps(results), first_game, self.id


class Orders:
    def __init__(self, database: LeagueDatabase, settings: LeagueSettings) -> None:
        self._database = database
        self._settings = settings
        self._unplayed: dict[int, dict[int, Order]] = {kind: {} for kind in _BY_URGENCY}
        self._unrated = Counter[int]()

    async def load(self) -> None:
        self._enqueue(await self.stored("results IS NULL"))

    async def stored(self, condition: str, *values: object) -> list[Order]:
        query = f"SELECT {_COLUMNS} FROM league_orders WHERE {condition} ORDER BY made, place, id"
        return [_order(*row) for row in await self._database.rows(query, *values)]

    async def about(self, kind: int, subject: object) -> list[Order]:
        return await self.stored("kind = $1 AND about = $2", kind, str(subject))

    def unplayed(self, kind: int) -> list[Order]:
        return list(self._unplayed[kind].values())

    def count_unplayed(self, kind: int) -> int:
        return len(self._unplayed[kind])

    def unrated_games_waiting(self, entrant: int) -> int:
        return self._unrated[entrant] * self._settings.seats

    def is_wanted(self, order: Order) -> bool:
        return order.id in self._unplayed[order.kind]

    def most_urgent(self, can_start: Callable[[Order], bool]) -> Order | None:
        queued = (order for queue in self._unplayed.values() for order in queue.values())
        return next(filter(can_start, queued), None)

    def finish(self, order: Order) -> None:
        if self._unplayed[order.kind].pop(order.id, None) and order.kind == pb.GAME_KIND_UNRATED:
            self._unrated[order.entrant] -= 1

    async def request_unrated(
        self, version: BotVersion, rival: BotVersion, games: int, terms: int, request_id: str
    ) -> int:
        """Returns the number of games, which is rounded up to whole sets."""
        seats, kind, entrant = self._settings.seats, pb.GAME_KIND_UNRATED, version.entrant
        since = time.time() - DAY_SECONDS
        today = await self.stored("entrant = $1 AND made > $2 AND kind = $3", entrant, since, kind)
        if request_id and (repeated := sum(order.request_id == request_id for order in today)):
            return repeated * seats
        sets, most = math.ceil(max(games, 1) / seats), self._settings.unrated_games_a_day
        if (len(today) + sets) * seats > most:
            left = max(0, most // seats - len(today)) * seats
            raise refusal(
                "DAILY_LIMIT", f"the limit is {most} unrated games a day: {left} are left"
            )
        pair, deals = (version.id, rival.id), [new_secret() for _ in range(sets)]
        await self.add([Order(kind, pair, deal, terms, entrant, "", request_id) for deal in deals])
        return sets * seats

    async def add(self, orders: Sequence[Order], *also: Statement) -> None:
        await self.exchange([], orders, *also)

    async def exchange(self, old: Sequence[Order], new: Sequence[Order], *also: Statement) -> None:
        """Drops the old orders and adds the new ones, in one transaction."""
        now = time.time()
        dropped = [("DELETE FROM league_orders WHERE id = $1", order.id) for order in old]
        await self._database.write(*dropped, *(_row(order, now) for order in new), *also)
        for order in old:
            self.finish(order)
        self._enqueue([order for order in new if order.results is None])

    def _enqueue(self, orders: list[Order]) -> None:
        for order in orders:
            self._unplayed[order.kind][order.id] = order
            self._unrated[order.entrant] += order.kind == pb.GAME_KIND_UNRATED


def _order(
    kind: pb.GameKind.ValueType,
    versions: str,
    secret: bytes,
    terms: int,
    entrant: int,
    about: str,
    request_id: str,
    place: int,
    results: str | None,
    first_game: int | None,
    id_: int,
) -> Order:
    played = json.loads(results) if results else None
    asked = kind, json.loads(versions), secret, terms, entrant, about, request_id, place
    return Order(*asked, played, first_game, id_)


def _row(order: Order, made: float) -> Statement:
    asked = order.id, order.kind, json.dumps(order.versions), order.secret, order.terms
    origin = order.entrant, order.about, order.request_id, made, order.place
    results = None if order.results is None else json.dumps(order.results)
    return insert("league_orders", *asked, *origin, results, order.first_game)
