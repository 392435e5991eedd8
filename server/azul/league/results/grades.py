"""Grades: every entrant plays each chosen boss on the same secret deals.

A grading keeps its people, versions and terms from its start. So nobody can fit a bot to its deals,
and nothing that happens later changes it. A correction is a new grading.
"""

import csv
import io
import json
import math
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import count

from azul.arena.results.standings import inert
from azul.league.accounts.people import new_id
from azul.league.accounts.registry import Accounts
from azul.league.accounts.roster import folded
from azul.league.errors import refusal
from azul.league.ladder.orders import MAX_SETS, Order, Orders
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.league.submissions.versions import BotVersion, Versions
from azul.league.terms import TermsBook
from azul.rules import new_secret
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb

_KIND = pb.GAME_KIND_GRADED
_COUNTED = {
    "wins": pb.GAME_RESULT_WIN,
    "draws": pb.GAME_RESULT_DRAW,
    "losses": pb.GAME_RESULT_LOSS,
    "forfeits": pb.GAME_RESULT_FORFEIT,
}


@dataclass(frozen=True)
class Grading:
    """`terms` is None if they were not kept. `corrects` is another grading's number."""

    number: int
    name: str
    started: float
    request_id: str
    terms: int | None
    corrects: int | None
    sets: int = 0


@dataclass(frozen=True)
class GradedPerson:
    member: int
    name: str
    student_id: str
    email: str
    entrant: int
    entrant_name: str
    version: int | None
    disqualified: bool


@dataclass(frozen=True)
class Draft:
    """A grading that is not stored yet. An order that has results is not played again."""

    grading: Grading
    people: list[GradedPerson]
    orders: list[Order]

    @property
    def unplayed_versions(self) -> set[int]:
        return {v for order in self.orders if order.results is None for v in order.versions}


class Gradings:
    """Only the latest can be under way."""

    def __init__(
        self,
        database: LeagueDatabase,
        accounts: Accounts,
        versions: Versions,
        orders: Orders,
        terms: TermsBook,
    ) -> None:
        self.all: list[Grading] = []
        self._database = database
        self._accounts = accounts
        self._versions = versions
        self._orders = orders
        self._terms = terms

    async def load(self) -> None:
        rows = await self._database.rows("SELECT * FROM league_gradings ORDER BY number")
        self.all = [Grading(*row) for row in rows]

    @property
    def under_way(self) -> Grading | None:
        return self.all[-1] if self._orders.count_unplayed(_KIND) else None

    def named(self, name: str) -> Grading:
        for grading in self.all:
            if folded(grading.name) == folded(name):
                return grading
        known = (
            f"there are {', '.join(it.name for it in self.all)}" if self.all else "there is none"
        )
        raise refusal("NOT_IN_LEAGUE", f"no grading is named {name[:64]!r}: {known}")

    def requested_as(self, request_id: str) -> Grading | None:
        return next((it for it in self.all if request_id == it.request_id != ""), None)

    def replacement_of(self, grading: Grading) -> Grading | None:
        return next((it for it in self.all if it.corrects == grading.number), None)

    def progress(self, grading: Grading) -> tuple[int, int]:
        """Its games that are played, and its games in all."""
        left = self._orders.count_unplayed(_KIND) if grading == self.under_way else 0
        seats = self._terms[self._terms.current].seats
        return (grading.sets - left) * seats, grading.sets * seats

    async def draft(self, name: str, bosses: list[BotVersion], games: int) -> Draft:
        terms = self._terms.current
        grading, people = self._next(name, terms, None), await self._people_today()
        deals = [new_secret() for _ in range(math.ceil(games / self._terms[terms].seats))]
        orders = self._sets(people, [(boss.id, deal) for deal in deals for boss in bosses], terms)
        if not orders:
            raise refusal("NOT_READY", "no entrant has a version that passed its check")
        return Draft(grading, people, orders)

    async def draft_regrading(self, name: str, old: Grading, entrants: Collection[int]) -> Draft:
        """These entries play the same bosses on the same deals, with what they have today."""
        grading = self._next(name, old.terms, old)
        anew = [person for person in await self._people_today() if person.entrant in entrants]
        if empty := set(entrants) - {person.entrant for person in anew}:
            raise invalid(f"{self._accounts[min(empty)].name} has no member to be graded")
        orders, members = await self.orders_of(old), {person.member for person in anew}
        # Someone who has left one of these entries keeps the marks of the version that they had.
        stay = [person for person in await self._people(old) if person.member not in members]
        kept = {person.version for person in stay}
        fixtures = list(dict.fromkeys((order.versions[1], order.secret) for order in orders))
        to_play = [person for person in anew if person.version not in kept]
        new = self._sets(to_play, fixtures, orders[0].terms)
        if not new and not kept - {None}:
            raise refusal("NOT_READY", "no entrant would have a version that passed its check")
        return Draft(grading, stay + anew, [it for it in orders if it.versions[0] in kept] + new)

    async def draft_replay(self, first_game: int) -> Draft | None:
        """Plays one set again. None if no grading that stands counts the set."""
        for order in await self._orders.stored("kind = $1 AND first_game = $2", _KIND, first_game):
            old = next(it for it in self.all if str(it.number) == order.about)
            if self.replacement_of(old) is None:
                again = replace(order, results=None, first_game=None)
                orders = [again if it == order else it for it in await self.orders_of(old)]
                return Draft(self._next("", old.terms, old), await self._people(old), orders)
        return None

    async def start(self, draft: Draft, request_id: str, *also: Statement) -> None:
        grading = replace(draft.grading, request_id=request_id, sets=len(draft.orders))
        rows = [insert("league_graded", grading.number, *astuple(it)) for it in draft.people]
        orders = [
            replace(order, id=new_id(), about=str(grading.number), place=place)
            for place, order in enumerate(draft.orders)
        ]
        await self._orders.add(orders, insert("league_gradings", *astuple(grading)), *rows, *also)
        self.all.append(grading)

    async def cancel(self, grading: Grading, *also: Statement) -> None:
        rows = "DELETE FROM league_graded WHERE grading = $1", grading.number
        itself = "DELETE FROM league_gradings WHERE number = $1", grading.number
        await self._orders.exchange(await self.orders_of(grading), [], rows, itself, *also)
        self.all.remove(grading)

    async def leave_out(self, entrant: int) -> None:
        """An entry that is disqualified plays no more games of a grading that is under way."""
        if left := [it for it in self._orders.unplayed(_KIND) if it.entrant == entrant]:
            mark = (
                "UPDATE league_graded SET disqualified = TRUE WHERE grading = $1 AND entrant = $2"
            )
            unplayed = [replace(order, results=()) for order in left]
            await self._orders.exchange(left, unplayed, (mark, self.all[-1].number, entrant))

    async def face_new_boss(self, old: BotVersion, new: BotVersion) -> None:
        """If a boss changes in the middle of a grading, everyone plays the new one."""
        orders = await self.orders_of(self.under_way) if self.under_way else []
        stale = [order for order in orders if order.versions[1] == old.id]
        anew = [
            replace(it, versions=(it.versions[0], new.id), results=None, first_game=None)
            for it in stale
        ]
        await self._orders.exchange(stale, anew)

    async def orders_of(self, grading: Grading) -> list[Order]:
        return await self._orders.about(_KIND, grading.number)

    async def boss_names(self, grading: Grading) -> list[str]:
        query = "SELECT DISTINCT versions FROM league_orders WHERE kind = $1 AND about = $2"
        pairs = await self._database.rows(query, _KIND, str(grading.number))
        return [self._name(boss) for boss in sorted({json.loads(pair)[1] for (pair,) in pairs})]

    async def changed_since(self, grading: Grading) -> list[str]:
        """The entries whose members, version or standing are no longer what the grading has."""

        def states(people: Iterable[GradedPerson]) -> set[tuple[int, int, int | None, bool]]:
            return {(it.entrant, it.member, it.version, it.disqualified) for it in people}

        changes = states(await self._people(grading)) ^ states(await self._people_today())
        changed = {entrant for entrant, *_ in changes}
        return [entrant.name for entrant in self._accounts.entries if entrant.id in changed]

    async def to_csv(self, grading: Grading) -> str:
        """A row for each person. A score is the percentage of games won, a shared win as half."""
        results: defaultdict[tuple[int | None, int], Counter[int]] = defaultdict(Counter)
        for order in await self.orders_of(grading):
            version, boss = order.versions
            results[version, boss].update(order.results or ())
        bosses = sorted({boss for _, boss in results})

        text = io.StringIO()
        text.write("\ufeff")  # or Excel misreads names that are not ASCII
        writer = csv.writer(text)
        columns = [f"{self._name(b)} {it}" for b in bosses for it in ("games", *_COUNTED, "score")]
        writer.writerow(
            ["name", "id", "email", "entrant", "version", "remark", *map(inert, columns)]
        )
        for person in await self._people(grading):
            number = "" if person.version is None else self._versions[person.version].number
            remark = (
                "disqualified" if person.disqualified else "" if number else "no working version"
            )
            texts = person.name, person.student_id, person.email, person.entrant_name
            cells = [cell for boss in bosses for cell in _cells(results[person.version, boss])]
            writer.writerow([*map(inert, texts), number, remark, *cells])
        return text.getvalue()

    def _name(self, version: int) -> str:
        return self._accounts[self._versions[version].entrant].name

    def _next(self, name: str, terms: int | None, old: Grading | None) -> Grading:
        if running := self.under_way:
            played, games = self.progress(running)
            raise refusal("NOT_READY", f"{running.name} is under way: {played} of {games} games")
        if old and (newer := self.replacement_of(old)):
            raise refusal("NOT_READY", f"{old.name} is replaced by {newer.name}: correct that one")
        taken, number = {folded(it.name) for it in self.all}, len(self.all) + 1
        if folded(name) in taken:
            raise refusal("NAME_TAKEN", f"there is a grading named {name}, and it never changes")
        first = old
        while first and first.corrects:
            first = self.all[first.corrects - 1]
        names = (
            f"{first.name}-{n}" if first else f"grading-{n}" for n in count(2 if first else number)
        )
        name = name or next(it for it in names if folded(it) not in taken)
        return Grading(number, name, time.time(), "", terms, old.number if old else None)

    def _sets(
        self, people: list[GradedPerson], fixtures: Sequence[tuple[int, bytes]], terms: int
    ) -> list[Order]:
        """`fixtures` are a boss's version and a secret."""
        graded = {it.version: it.entrant for it in people if it.version is not None}
        if len(graded) * len(fixtures) > MAX_SETS:
            raise invalid(f"a grading has at most {MAX_SETS * self._terms[terms].seats:,} games")
        return [
            Order(_KIND, (version, boss), deal, terms, entrant)
            for boss, deal in fixtures
            for version, entrant in graded.items()
        ]

    async def _people(self, grading: Grading) -> list[GradedPerson]:
        query = "SELECT * FROM league_graded WHERE grading = $1 ORDER BY student_id, email, member"
        rows = await self._database.rows(query, grading.number)
        people = [GradedPerson(*row[1:-1], disqualified=bool(row[-1])) for row in rows]  # type: ignore[misc]
        return sorted(people, key=lambda it: (folded(it.entrant_name), folded(it.name)))

    async def _people_today(self) -> list[GradedPerson]:
        people = []
        for member in await self._accounts.members():
            person, entrant = member.person, member.entrant
            version = None if entrant.disqualified else self._versions.standing_for(entrant.id)
            about = (
                member.id,
                person.name,
                person.student_id,
                person.email,
                entrant.id,
                entrant.name,
            )
            people.append(
                GradedPerson(*about, version.id if version else None, entrant.disqualified)
            )
        return people


def _cells(results: Counter[int]) -> list[object]:
    games = results.total()
    points = results[pb.GAME_RESULT_WIN] + results[pb.GAME_RESULT_DRAW] / 2
    score = round(100 * points / games, 1) if games else ""
    return [games, *(results[result] for result in _COUNTED.values()), score]
