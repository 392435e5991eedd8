"""The games that were played: stored once, listed, and copied to the server's matches."""

import asyncio
import json
import secrets
import time
import zlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations

from azul.games.outcome import Outcome
from azul.league.ladder.orders import Order
from azul.league.storage.database import (
    LeagueDatabase,
    Statement,
    insert,
    read_fact,
    write_fact,
)
from azul.league.submissions.versions import BotVersion, Versions
from azul.match import Result
from azul.rules import Record
from azul.service.errors import not_found
from azul.v1 import league_pb2 as pb

# Stores a record as the match of this id, unless that exists. The flag makes the match private.
KeepMatch = Callable[[str, Record, bool], Awaitable[None]]

COPIED = "games copied to matches"
_ADD_RIVALRY = """
    INSERT INTO league_rivalries VALUES ($1, $2, $3, $4, $5) ON CONFLICT (entrant, rival) DO UPDATE
    SET wins = league_rivalries.wins + $3, draws = league_rivalries.draws + $4,
        losses = league_rivalries.losses + $5"""
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class PlayedSet:
    """In game `n`, version `n` sat first. `logs` has one for each seat of each game."""

    versions: list[BotVersion]
    outcomes: list[Outcome]
    logs: list[list[pb.SeatLog]]

    def seated(self, game: int) -> list[BotVersion]:
        return self.versions[game:] + self.versions[:game]

    def places(self, index: int) -> list[int]:
        """The place that one of the versions took in each game."""
        return [o.result.ranks[index - game] for game, o in enumerate(self.outcomes)]

    def record_against(self, index: int, other: int) -> tuple[int, int, int]:
        """How often one version finished ahead of, level with and behind another."""
        gaps = [b - a for a, b in zip(self.places(index), self.places(other), strict=True)]
        return sum(gap > 0 for gap in gaps), gaps.count(0), sum(gap < 0 for gap in gaps)

    @property
    def points(self) -> list[float]:
        points = [0.0] * len(self.versions)
        for index, other in permutations(range(len(points)), 2):
            wins, draws, _ = self.record_against(index, other)
            points[index] += wins + draws / 2
        return points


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
    seats: list[BookedSeat]


@dataclass(frozen=True)
class GameFilter:
    """`rival`, `version` and `result` need `entrant`. `graded` lets games for grades through."""

    entrant: int | None = None
    rival: int | None = None
    version: int | None = None
    result: int | None = None
    graded: bool = False


class GameBook:
    """A set is stored in one transaction, with all that follows from it, so it counts once."""

    def __init__(self, database: LeagueDatabase, versions: Versions) -> None:
        self._database = database
        self._versions = versions
        self._last = self._copied = 0
        self._storing = asyncio.Lock()

    async def load(self, restore: Callable[[list[int], list[float]], None]) -> None:
        """Hands each rated set to `restore`."""
        [(last,)] = await self._database.rows("SELECT max(id) FROM league_games")
        self._last = last or 0
        self._copied = int(await read_fact(self._database, COPIED) or 0)
        after, query = 0, "SELECT * FROM league_sets WHERE id > $1 ORDER BY id LIMIT $2"
        while rows := await self._database.rows(query, after, _ROWS_AT_ONCE):
            # One long text is parsed several times as fast as many short ones.
            for versions, points in json.loads(f"[{','.join(f'[{v},{p}]' for _, v, p in rows)}]"):
                restore(versions, points)
            after = rows[-1][0]

    async def store(self, played: PlayedSet, order: Order | None) -> None:
        """A set with no order is rated."""
        async with self._storing:
            first = self._last + 1
            rows = _game_rows(first, order.kind if order else pb.GAME_KIND_RATED, played)
            if order:
                results = [result_of(o.result, -n) for n, o in enumerate(played.outcomes)]
                await self._database.write(*rows, order.fulfilled(results))
            else:
                forfeits = [
                    (version.id, log.forfeit if log.HasField("forfeit") else None)
                    for game, logs in enumerate(played.logs)
                    for version, log in zip(played.seated(game), logs, strict=True)
                ]
                await self._versions.count_forfeits(forfeits, *rows, *_rating_rows(first, played))
            self._last += len(played.outcomes)

    async def copy_to_matches(self, keep: KeepMatch) -> None:
        """A game is listed only once it is a match too. After a crash, this catches up."""
        query = "SELECT id, match_id, kind, record FROM league_games WHERE id > $1 ORDER BY id"
        while self._copied < self._last:
            rows = await self._database.rows(f"{query} LIMIT 100", self._copied)
            for _, match_id, kind, record in rows:
                await keep(match_id, _parsed(record), kind == pb.GAME_KIND_GRADED)
            await self._database.write(write_fact(COPIED, rows[-1][0]))
            self._copied = rows[-1][0]

    async def newest(self, wanted: GameFilter, before: int | None, count: int) -> list[BookedGame]:
        values: list[object] = []

        def given(value: object) -> str:
            values.append(value)
            return f"${len(values)}"

        tables, game = "league_games g", "g.id"
        terms = [] if wanted.graded else [f"g.kind <> {pb.GAME_KIND_GRADED}"]
        if wanted.entrant is not None:
            tables, game = "league_seats s JOIN league_games g ON g.id = s.game", "s.game"
            own = {"entrant": wanted.entrant, "version": wanted.version, "result": wanted.result}
            terms += [
                f"s.{key} = {given(value)}" for key, value in own.items() if value is not None
            ]
        if wanted.rival is not None:
            terms.append(
                "EXISTS (SELECT 1 FROM league_seats r WHERE r.game = s.game AND r.seat <> s.seat"
                f" AND r.entrant = {given(wanted.rival)})"
            )
        terms.append(
            f"{game} <= {given(min(self._copied, before - 1) if before else self._copied)}"
        )
        chosen = f"SELECT DISTINCT {game} FROM {tables} WHERE {' AND '.join(terms)}"
        return await self._games(
            f"g.id IN ({chosen} ORDER BY 1 DESC LIMIT {given(count)})", *values
        )

    async def find(self, match_id: str) -> BookedGame:
        games = await self._games("g.match_id = $1", match_id) if match_id.isalnum() else []
        if not games:
            raise not_found()
        return games[0]

    async def record(self, game: BookedGame) -> Record:
        query = "SELECT record FROM league_games WHERE id = $1"
        [(record,)] = await self._database.rows(query, game.id)
        return _parsed(record)

    async def log(self, game: BookedGame, seat: int) -> pb.SeatLog:
        query = "SELECT log FROM league_logs WHERE game = $1 AND seat = $2"
        found = await self._database.rows(query, game.id, seat)
        return (
            pb.SeatLog.FromString(zlib.decompress(found[0][0])) if found else pb.SeatLog(seat=seat)
        )

    async def rivalries(self, entrant: int) -> Sequence[tuple[int, int, int, int]]:
        """Each rival's id, with the entrant's wins, draws and losses; the most played first."""
        query = "SELECT rival, wins, draws, losses FROM league_rivalries WHERE entrant = $1"
        return await self._database.rows(f"{query} ORDER BY wins + draws + losses DESC", entrant)

    async def _games(self, condition: str, *values: object) -> list[BookedGame]:
        rows = await self._database.rows(
            "SELECT g.id, g.match_id, g.kind, g.played, s.entrant, s.version, s.score, s.place,"
            " s.result FROM league_games g JOIN league_seats s ON s.game = g.id"
            f" WHERE {condition} ORDER BY g.id DESC, s.seat",
            *values,
        )
        return [
            BookedGame(id_, match_id, kind, played, [BookedSeat(*seat[4:]) for seat in seats])
            for (id_, match_id, kind, played), seats in groupby(rows, key=lambda row: row[:4])
        ]


def result_of(result: Result, seat: int) -> pb.GameResult.ValueType:
    seat %= len(result.scores)
    if seat in result.forfeits:
        return pb.GAME_RESULT_FORFEIT
    if seat not in result.winners:
        return pb.GAME_RESULT_LOSS
    return pb.GAME_RESULT_WIN if len(result.winners) == 1 else pb.GAME_RESULT_DRAW


def _parsed(record: bytes) -> Record:
    return Record.parse(zlib.decompress(record).decode())


def _game_rows(first: int, kind: int, played: PlayedSet) -> list[Statement]:
    rows = []
    for number, (outcome, logs) in enumerate(zip(played.outcomes, played.logs, strict=True)):
        game, result = first + number, outcome.result
        record = zlib.compress(outcome.record.encode())
        rows.append(insert("league_games", game, secrets.token_hex(8), kind, time.time(), record))
        for seat, (version, log) in enumerate(zip(played.seated(number), logs, strict=True)):
            went = result.scores[seat], result.ranks[seat], result_of(result, seat)
            rows.append(insert("league_seats", game, seat, version.entrant, version.id, *went))
            if log.moves or log.HasField("forfeit"):
                packed = zlib.compress(log.SerializeToString(), 1)
                rows.append(insert("league_logs", game, seat, packed))
    return rows


def _rating_rows(first: int, played: PlayedSet) -> list[Statement]:
    versions = played.versions
    ids = json.dumps([version.id for version in versions])
    rows = [insert("league_sets", first, ids, json.dumps(played.points))]
    for index, other in permutations(range(len(versions)), 2):
        pair = versions[index].entrant, versions[other].entrant
        rows.append((_ADD_RIVALRY, *pair, *played.record_against(index, other)))
    return rows
