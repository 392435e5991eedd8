"""The games that were played. Each is a match, and here is what a league knows beyond that."""

import asyncio
import json
import zlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations

from azul.league.ladder.matches import LeagueMatches
from azul.league.ladder.matchmaking import RatedSet
from azul.league.ladder.orders import Order, Orders
from azul.league.ladder.ratings import LadderRatings
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.league.submissions.versions import DAY_SECONDS, BotVersion, Versions
from azul.league.terms import TermsBook
from azul.match import Match, Result
from azul.service.errors import not_found
from azul.v1 import league_pb2 as pb

LOG_DAYS = 365  # for the games that decide no grade and no final
PRIVATE_KINDS = pb.GAME_KIND_GRADED, pb.GAME_KIND_RERUN

_ADD_RIVALRY = """
    INSERT INTO league_rivalries VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (terms, entrant, rival) DO UPDATE
    SET wins = league_rivalries.wins + $3, draws = league_rivalries.draws + $4,
        losses = league_rivalries.losses + $5"""
_GAME_COLUMNS = (
    "g.id, g.match_id, g.kind, g.played, g.first_game, g.terms, g.void_time, g.voided_for"
)
_ROWS_AT_ONCE = 20_000
_MOST_SEATS = 4


@dataclass(frozen=True)
class PlayedSet:
    """In game `n`, version `n` sat first. `logs` has one for each seat of each game."""

    versions: list[BotVersion]
    matches: list[Match]
    logs: list[list[pb.SeatLog]]
    terms: int
    time: float

    def seated(self, game: int) -> list[BotVersion]:
        return self.versions[game:] + self.versions[:game]

    @property
    def results(self) -> list[Result]:
        return [match.result for match in self.matches if match.result is not None]

    @property
    def places(self) -> list[list[int]]:
        """For each version, the place that it took in each game."""
        games = list(enumerate(self.results))
        return [[it.ranks[index - n] for n, it in games] for index in range(len(self.versions))]


@dataclass(frozen=True)
class BookedSeat:
    entrant: int
    version: int
    score: int
    place: int
    result: pb.GameResult.ValueType


@dataclass(frozen=True)
class BookedGame:
    id: int
    match_id: str
    kind: pb.GameKind.ValueType
    played: float
    first_game: int
    terms: int | None
    void_time: float | None
    voided_for: str
    seats: list[BookedSeat]


@dataclass(frozen=True)
class GameFilter:
    """`rival`, `version` and `result` need `entrant`. `private` lets `PRIVATE_KINDS` through."""

    entrant: int | None = None
    rival: int | None = None
    version: int | None = None
    result: int | None = None
    kind: int | None = None
    private: bool = False


class GameBook:
    """A set counts from the one transaction that books it, with all that follows from it.

    Its matches are stored just before. If the booking then fails, they are deleted again.
    """

    def __init__(
        self,
        database: LeagueDatabase,
        matches: LeagueMatches,
        versions: Versions,
        orders: Orders,
        ratings: LadderRatings,
        terms: TermsBook,
    ) -> None:
        self._database = database
        self._matches = matches
        self._versions = versions
        self._orders = orders
        self._ratings = ratings
        self._terms = terms
        self._last = 0
        self._may_have_strays = True
        self.storing = asyncio.Lock()

    async def load(self) -> None:
        [(last,)] = await self._database.rows("SELECT max(id) FROM league_games")
        self._last = last or 0
        await self._delete_strays()
        await self._ratings.load(self._rated_sets())

    async def store(self, played: PlayedSet, order: Order | None) -> None:
        """A set with no order is rated."""
        kind = order.kind if order else pb.GAME_KIND_RATED
        async with self.storing:
            if order and not self._orders.is_wanted(order):
                return  # it was given up while it was played
            await self._delete_strays()
            first = self._last + 1
            ids = [self._matches.id_of(first + n) for n in range(len(played.matches))]
            self._may_have_strays = True
            await self._matches.add(
                dict(zip(ids, played.matches, strict=True)), kind in PRIVATE_KINDS
            )
            rows = _game_rows(first, ids, kind, played)
            if order:
                results = [result_of(result, -n) for n, result in enumerate(played.results)]
                await self._database.write(*rows, order.fulfilled(results, first))
                self._orders.finish(order)
            else:
                await self._rate(first, played, rows)
            self._last += len(ids)
            self._may_have_strays = False

    async def voiding(self, game: BookedGame, reason: str, now: float) -> list[Statement]:
        """The statements that strike out the game's set. Give those of a rated one to `change`."""
        games = await self.set_of(game.first_game)
        mark = "UPDATE league_games SET void_time = $1, voided_for = $2 WHERE id = $3"
        changes: list[Statement] = [(mark, now, reason, it.id) for it in games]
        query = "SELECT terms FROM league_sets WHERE id = $1"
        for (terms,) in await self._database.rows(query, game.first_game):
            entrants = [seat.entrant for seat in games[0].seats]
            place = [{seat.entrant: seat.place for seat in it.seats} for it in games]
            places = [[taken[entrant] for taken in place] for entrant in entrants]
            changes += _rivalry_rows(entrants, places, terms, sign=-1)
            changes.append(("DELETE FROM league_sets WHERE id = $1", game.first_game))
        return changes

    async def change(self, *statements: Statement) -> None:
        """Stores a change to what was played, and fits the ratings to what is left."""
        async with self.storing:
            await self._database.write(*statements)
            await self._ratings.load(self._rated_sets())

    async def drop_old_logs(self, now: float) -> None:
        kinds = f"kind IN ({pb.GAME_KIND_RATED}, {pb.GAME_KIND_UNRATED})"
        old = f"SELECT id FROM league_games WHERE played < $1 AND {kinds}"
        delete = f"DELETE FROM league_logs WHERE game IN ({old})"
        await self._database.write((delete, now - LOG_DAYS * DAY_SECONDS))

    async def newest(self, wanted: GameFilter, before: int | None, count: int) -> list[BookedGame]:
        values: list[object] = []

        def given(value: object) -> str:
            values.append(value)
            return f"${len(values)}"

        tables, game = "league_games g", "g.id"
        terms = [f"g.kind NOT IN {PRIVATE_KINDS}"] * (not wanted.private)
        if wanted.kind is not None:
            terms.append(f"g.kind = {given(wanted.kind)}")
        if wanted.entrant is not None:
            tables, game = "league_seats s JOIN league_games g ON g.id = s.game", "s.game"
            terms.append(f"s.entrant = {given(wanted.entrant)}")
        if wanted.version is not None:
            terms.append(f"s.version = {given(wanted.version)}")
        if wanted.result is not None:
            also = pb.GAME_RESULT_FORFEIT if wanted.result == pb.GAME_RESULT_LOSS else wanted.result
            terms.append(f"s.result IN ({given(wanted.result)}, {given(also)})")
        if wanted.rival is not None:
            terms.append(
                "EXISTS (SELECT 1 FROM league_seats r WHERE r.game = s.game AND r.seat <> s.seat"
                f" AND r.entrant = {given(wanted.rival)})"
            )
        terms.append(f"{game} < {given(before or self._last + 1)}")
        chosen = f"SELECT DISTINCT {game} FROM {tables} WHERE {' AND '.join(terms)}"
        return await self._games(
            f"g.id IN ({chosen} ORDER BY 1 DESC LIMIT {given(count)})", *values
        )

    async def find(self, match_id: str) -> BookedGame:
        games = await self._games("g.match_id = $1", match_id) if match_id.isalnum() else []
        if not games:
            raise not_found()
        return games[0]

    async def set_of(self, first_game: int) -> list[BookedGame]:
        """In the order in which they were played."""
        condition = f"g.id >= $1 AND g.id < $1 + {_MOST_SEATS} AND g.first_game = $1"
        return (await self._games(condition, first_game))[::-1]

    async def log(self, game: BookedGame, seat: int) -> pb.SeatLog:
        query = "SELECT log FROM league_logs WHERE game = $1 AND seat = $2"
        found = await self._database.rows(query, game.id, seat)
        return unpacked(found[0][0]) if found else pb.SeatLog(seat=seat)

    async def rivalries(self, entrant: int) -> Sequence[Sequence[int]]:
        """Each rival's id, with the entrant's wins, draws and losses; the most played first."""
        return await self._database.rows(
            "SELECT rival, wins, draws, losses FROM league_rivalries WHERE terms = $1 AND"
            " entrant = $2 AND wins + draws + losses > 0 ORDER BY wins + draws + losses DESC",
            self._terms.current,
            entrant,
        )

    async def _rate(self, first: int, played: PlayedSet, rows: list[Statement]) -> None:
        ids, places = [version.id for version in played.versions], played.places
        points = [0.0] * len(ids)
        for index, other in permutations(range(len(ids)), 2):
            wins, draws, _ = _record(places[index], places[other])
            points[index] += wins + draws / 2
        rows.append(insert("league_sets", first, json.dumps(ids), json.dumps(points), played.terms))
        rows += _rivalry_rows(
            [version.entrant for version in played.versions], places, played.terms
        )
        forfeits = [
            (version.id, log.forfeit if log.HasField("forfeit") else None)
            for game, logs in enumerate(played.logs)
            for version, log in zip(played.seated(game), logs, strict=True)
        ]
        await self._versions.count_forfeits(forfeits, *rows)
        self._ratings.add(ids, points)

    async def _rated_sets(self) -> AsyncIterator[list[RatedSet]]:
        query = "SELECT id, versions, points FROM league_sets WHERE id > $1 AND terms = $2"
        query, after = f"{query} ORDER BY id LIMIT {_ROWS_AT_ONCE}", 0
        while rows := await self._database.rows(query, after, self._terms.current):
            # One long text is parsed several times as fast as many short ones.
            yield json.loads(f"[{','.join(f'[{v},{p}]' for _, v, p in rows)}]")
            after = rows[-1][0]

    async def _delete_strays(self) -> None:
        """Those of one set at most, but a live backup may hold the matches of many later ones."""
        after = self._last
        while self._may_have_strays:
            ids = [self._matches.id_of(after + n + 1) for n in range(_MOST_SEATS)]
            self._may_have_strays = any([await self._matches.delete(it) for it in ids])
            after += _MOST_SEATS

    async def _games(self, condition: str, *values: object) -> list[BookedGame]:
        rows = await self._database.rows(
            f"SELECT {_GAME_COLUMNS}, s.entrant, s.version, s.score, s.place, s.result"
            " FROM league_games g JOIN league_seats s ON s.game = g.id"
            f" WHERE {condition} ORDER BY g.id DESC, s.seat",
            *values,
        )
        split = _GAME_COLUMNS.count(",") + 1
        return [
            BookedGame(*game, seats=[BookedSeat(*seat[split:]) for seat in seats])  # type: ignore[misc]
            for game, seats in groupby(rows, key=lambda row: row[:split])
        ]


def result_of(result: Result, seat: int) -> pb.GameResult.ValueType:
    seat %= len(result.scores)
    if seat in result.forfeits:
        return pb.GAME_RESULT_FORFEIT
    if seat not in result.winners:
        return pb.GAME_RESULT_LOSS
    return pb.GAME_RESULT_WIN if len(result.winners) == 1 else pb.GAME_RESULT_DRAW


def packed(log: pb.SeatLog) -> bytes:
    return zlib.compress(log.SerializeToString(), 1)


def unpacked(data: bytes) -> pb.SeatLog:
    return pb.SeatLog.FromString(zlib.decompress(data))


def _game_rows(first: int, match_ids: list[str], kind: int, played: PlayedSet) -> list[Statement]:
    rows = []
    for number, (result, logs) in enumerate(zip(played.results, played.logs, strict=True)):
        game, about = first + number, (kind, played.time, first, played.terms, None, "")
        rows.append(insert("league_games", game, match_ids[number], *about))
        for seat, (version, log) in enumerate(zip(played.seated(number), logs, strict=True)):
            went = result.scores[seat], result.ranks[seat], result_of(result, seat)
            rows.append(insert("league_seats", game, seat, version.entrant, version.id, *went))
            if log != pb.SeatLog(seat=seat):
                rows.append(insert("league_logs", game, seat, packed(log)))
    return rows


def _rivalry_rows(
    entrants: list[int], places: list[list[int]], terms: int, sign: int = 1
) -> list[Statement]:
    rows: list[Statement] = []
    for one, other in permutations(range(len(entrants)), 2):
        counts = [sign * count for count in _record(places[one], places[other])]
        rows.append((_ADD_RIVALRY, entrants[one], entrants[other], *counts, terms))
    return rows


def _record(own: list[int], rivals: list[int]) -> tuple[int, int, int]:
    """From their places, how often one version finished ahead of, level with and behind another."""
    gaps = [theirs - ours for ours, theirs in zip(own, rivals, strict=True)]
    return sum(gap > 0 for gap in gaps), gaps.count(0), sum(gap < 0 for gap in gaps)
