"""The part of the migration from format 1 that SQL can't do. It may be cut off, and run again."""

import json
import zlib
from typing import TYPE_CHECKING

from azul.arena.results.folder import MANIFEST, STANDINGS_JSON, TournamentFolder
from azul.arena.results.logs import GameLogs
from azul.arena.results.stored_game import StoredGame
from azul.league.ladder.games import PlayedSet
from azul.league.results.final import Final, Placing
from azul.league.storage.database import LeagueDatabase, read_fact, write_fact
from azul.league.terms import Terms
from azul.match import NO_CLOCK, Clock, Dealt, Joined, Match, Started, match_from_record
from azul.rules import Record, new_secret
from azul.v1 import league_pb2 as pb

if TYPE_CHECKING:
    from azul.league.league import League

_RECORDS = "SELECT id, match_id, kind, record FROM league_old_games ORDER BY id LIMIT 500"
_FINAL = "final"


async def finish_upgrade(league: "League", database: LeagueDatabase) -> None:
    await league.accounts.give_aliases()
    await _records_to_matches(league, database)
    if stored := await read_fact(database, _FINAL):
        await _take_over_final(league, **json.loads(stored))
        await database.write(write_fact(_FINAL, ""))


async def _records_to_matches(league: "League", database: LeagueDatabase) -> None:
    """Format 1 kept each game as a record, and a moment later as a match too."""
    while rows := await database.rows(_RECORDS):
        for _, match_id, kind, record in rows:
            if not await league.matches.exists(match_id):
                match = _match_of(zlib.decompress(record).decode())
                await league.matches.add({match_id: match}, kind == pb.GAME_KIND_GRADED)
        await database.write(("DELETE FROM league_old_games WHERE id <= $1", rows[-1][0]))


async def _take_over_final(league: "League", versions: list[int], games: int) -> None:
    """Format 1 kept the final only as a tournament's folder."""
    folder, terms = TournamentFolder(league.folder.final), league.settings.terms
    if folder.started:
        terms = _terms_of(folder, terms)
    if league.finals.latest is None:
        secret = folder.secret() if folder.started else new_secret()
        await league.finals.add(Final(1, versions, games, secret, await league.terms.id_of(terms)))
    if not folder.started:
        return
    manifest = folder.manifest()
    played, when = list(folder.results()), (folder.path / MANIFEST).stat().st_mtime
    for order in league.orders.unplayed(pb.GAME_KIND_FINAL):
        own = played[order.place * terms.seats :][: terms.seats]
        if len(own) == terms.seats:
            matches = [_match_of(folder.record(it), order.secret, terms.clock) for it in own]
            logs = [_logs(folder, manifest.names, game) for game in own]
            table = [league.versions[version] for version in order.versions]
            await league.games.store(PlayedSet(table, matches, logs, order.terms, when), order)
    standings = folder.path / STANDINGS_JSON
    if standings.exists() and (result := json.loads(standings.read_bytes()))["finished"]:
        by_name = dict(zip(manifest.names, versions, strict=True))
        placings = [Placing.of(by_name[row["name"]], row) for row in result["standings"]]
        await league.finals.conclude(placings, standings.stat().st_mtime)


def _terms_of(folder: TournamentFolder, today: Terms) -> Terms:
    plan = folder.manifest().plan
    assert plan.sandbox is not None
    limits = plan.sandbox["memory_mb"], plan.sandbox["processes"]
    return Terms(today.seats, today.rules, plan.clock, 0, plan.startup_seconds, *limits)


def _match_of(text: str, secret: bytes = b"", clock: Clock = NO_CLOCK) -> Match:
    """With a `secret`, the record's deals came from it."""
    record = Record.parse(text)
    played = match_from_record(record, secret, clock)
    seating = [Joined(seat, name) for seat, name in enumerate(record.players)]
    log = [Dealt(it.factories, not secret) if isinstance(it, Dealt) else it for it in played.log]
    return Match(played.settings, [*seating, Started(), *log])


def _logs(folder: TournamentFolder, names: list[str], game: StoredGame) -> list[pb.SeatLog]:
    logs = []
    for seat, entrant in enumerate(game.entrants):
        logs.append(pb.SeatLog(seat=seat))
        path = GameLogs(folder).path(names[entrant], game.game)
        for thought in map(json.loads, path.read_bytes().splitlines() if path.exists() else ()):
            logs[-1].moves.add(**{key: thought[key] for key in ("turn", "stderr", "note", "value")})
    for forfeit in game.forfeits:
        failure = logs[forfeit["seat"]].forfeit
        failure.during, failure.output = f"move {forfeit['turn'] + 1}", forfeit["stderr"]
        failure.problem = f"{forfeit['reason']}: {forfeit['detail']}"
    return logs
