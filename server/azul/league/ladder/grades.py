"""Grades: every entrant plays each chosen boss on the same secret deals."""

import csv
import io
import json
import math
from collections import Counter, defaultdict

from azul.arena.results.standings import inert
from azul.league.accounts.registry import Accounts
from azul.league.errors import refusal
from azul.league.ladder.orders import Orders
from azul.league.storage.database import LeagueDatabase, read_fact, write_fact
from azul.league.submissions.versions import BotVersion, Versions
from azul.rules import new_secret
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb

MAX_SETS = 200_000
_LATEST = "grading"
_LATEST_REQUEST = "grading request"
_ITS_ORDERS = f"FROM league_orders WHERE kind = {pb.GAME_KIND_GRADED} AND request = $1"
_COUNTED = {
    "wins": pb.GAME_RESULT_WIN,
    "draws": pb.GAME_RESULT_DRAW,
    "losses": pb.GAME_RESULT_LOSS,
    "forfeits": pb.GAME_RESULT_FORFEIT,
}


class Grading:
    """A grading fixes its versions when it starts, so nobody can fit a bot to its deals."""

    def __init__(
        self,
        database: LeagueDatabase,
        accounts: Accounts,
        versions: Versions,
        orders: Orders,
        seats: int,
    ) -> None:
        self._database = database
        self._accounts = accounts
        self._versions = versions
        self._orders = orders
        self._seats = seats

    async def start(self, bosses: list[BotVersion], games: int, request_id: str) -> None:
        if request_id and request_id == await read_fact(self._database, _LATEST_REQUEST):
            return
        played, total = await self.progress()
        if played < total:
            raise refusal("NOT_READY", f"a grading is under way: {played} of {total} games")
        graded = self._versions_to_grade()
        if not graded:
            raise refusal("NOT_READY", "no entrant has a version that passed its check")
        deals = [new_secret() for _ in range(math.ceil(games / self._seats))]
        if len(graded) * len(bosses) * len(deals) > MAX_SETS:
            raise invalid(f"a grading has at most {MAX_SETS * self._seats:,} games in all")
        number = str(int(await read_fact(self._database, _LATEST) or 0) + 1)
        sets = [(version, boss, deal) for deal in deals for boss in bosses for version in graded]
        facts = write_fact(_LATEST, number), write_fact(_LATEST_REQUEST, request_id)
        await self._orders.add(pb.GAME_KIND_GRADED, number, sets, *facts)

    async def progress(self) -> tuple[int, int]:
        """The games of the latest grading that are played, and its games in all."""
        number = await read_fact(self._database, _LATEST)
        query = f"SELECT count(results), count(*) {_ITS_ORDERS}"
        [(played, total)] = await self._database.rows(query, number)
        return played * self._seats, total * self._seats

    async def to_csv(self) -> str:
        """A row for each person. A score is the percentage of games won, a shared win as half."""
        number = await read_fact(self._database, _LATEST)
        query = f"SELECT version, rival, results {_ITS_ORDERS} AND results IS NOT NULL"
        graded: dict[int, BotVersion] = {}
        results: defaultdict[tuple[int, int], Counter[int]] = defaultdict(Counter)
        for version_id, boss, outcomes in await self._database.rows(query, number):
            version = graded[self._versions[version_id].entrant] = self._versions[version_id]
            results[version.entrant, boss].update(json.loads(outcomes))
        bosses = sorted({boss for _, boss in results})

        text = io.StringIO()
        text.write("\ufeff")  # or Excel misreads names that are not ASCII
        writer = csv.writer(text)
        heading = ["name", "id", "email", "entrant", "version", "remark"]
        for boss in bosses:
            name = self._accounts[self._versions[boss].entrant].name
            heading += [f"{name} {column}" for column in ("games", *_COUNTED, "score")]
        writer.writerow(heading)
        for member in await self._accounts.members():
            person, entrant = member.person, member.entrant
            own = graded.get(entrant.id)
            remark = "disqualified" if entrant.disqualified else "" if own else "no working version"
            texts = person.name, person.student_id, person.email, entrant.name
            row: list[object] = [*map(inert, texts), own.number if own else "", remark]
            for boss in bosses:
                row += _cells(results[entrant.id, boss])
            writer.writerow(row)
        return text.getvalue()

    def _versions_to_grade(self) -> list[BotVersion]:
        """Each entrant's active version. One whose versions are all suspended gets its newest."""
        chosen = {}
        for version_id in range(len(self._versions)):
            version = self._versions[version_id]
            if version.hash and version.passed and not self._accounts[version.entrant].disqualified:
                chosen[version.entrant] = self._versions.active_of(version.entrant) or version
        return list(chosen.values())


def _cells(results: Counter[int]) -> list[object]:
    games = results.total()
    points = results[pb.GAME_RESULT_WIN] + results[pb.GAME_RESULT_DRAW] / 2
    score = round(100 * points / games, 1) if games else ""
    return [games, *(results[result] for result in _COUNTED.values()), score]
