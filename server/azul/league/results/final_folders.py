"""Writes each final out as an ordinary tournament's folder, which can be published and verified.

The latest is `final`, and one that it replaced is `final-1` and so on. A folder holds nothing that
the league does not, so one that is missing is written again.
"""

import asyncio
import json
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from azul.arena.report.files import write_report_files
from azul.arena.results.folder import REPORT, STANDINGS_JSON, TournamentFolder, TournamentManifest
from azul.arena.results.restore import restore
from azul.arena.results.standings import standings
from azul.arena.results.stored_game import StoredForfeit, StoredGame
from azul.arena.setup.entry_list import entrant_to_json
from azul.arena.setup.plan import Fixture, deal_label
from azul.league.ladder.games import BookedGame
from azul.league.results.final import Final, Placing, fixtures_of, plan_of
from azul.match import Forfeited, Match, Moved, Warned, record_of
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import SpecError
from azul.rules import secret_hash
from azul.v1 import league_pb2 as pb

if TYPE_CHECKING:
    from azul.league.league import League

_GAMES_A_FLUSH = 1000


def path_of(league: "League", final: Final) -> Path:
    latest = league.folder.final
    return (
        latest
        if final.number == len(league.finals.all)
        else latest.with_name(f"final-{final.number}")
    )


def due(league: "League") -> list[Final]:
    """Those whose games are all played, and that lack their standings or their folder."""
    over = [final for final in league.finals.all if league.finals.played(final) == final.games]
    return [it for it in over if not (it.standings and (path_of(league, it) / REPORT).exists())]


def make_way(league: "League") -> None:
    """Call it when a final has started. The folder of the one before gets its number."""
    for replaced in league.finals.all[-2:-1]:
        if league.folder.final.exists() and not path_of(league, replaced).exists():
            league.folder.final.rename(path_of(league, replaced))


async def write_due(league: "League") -> None:
    """The caller holds the league's `writing_finals`."""
    for final in due(league):
        placings = await _write(league, final, TournamentFolder(path_of(league, final)))
        if not final.standings:
            await league.finals.conclude(placings, time.time())


async def _write(league: "League", final: Final, folder: TournamentFolder) -> list[Placing]:
    size, entrants = len(final.versions), [_entrant(league, id_) for id_ in final.versions]
    manifest = TournamentManifest(
        name=f"{league.settings.name}: the final",
        plan=plan_of(league.terms[final.terms], size, final.games),
        entrants=list(map(entrant_to_json, entrants)),
        excluded={},
        secret_hash=secret_hash(final.secret).hex(),
        seeded=False,
        directory=str(league.folder.path),
        unread=[],
        archives={},
    )
    with suppress(FileNotFoundError):
        await asyncio.to_thread(shutil.rmtree, folder.path)
    with folder.locked():
        await asyncio.to_thread(folder.create, manifest, final.secret, {})
        fixtures = fixtures_of(manifest.plan, size)
        with folder.appending(None) as appender:
            games = []
            for order in await league.finals.orders_of(final):
                assert order.first_game is not None
                for game in await league.games.set_of(order.first_game):
                    games.append(await _stored(league, game, next(fixtures), manifest.names))
                if len(games) >= _GAMES_A_FLUSH:
                    await asyncio.to_thread(appender.append, games)
                    games = []
            await asyncio.to_thread(appender.append, games)
        await asyncio.to_thread(_report, folder, manifest)
    by_name = dict(zip(manifest.names, final.versions, strict=True))
    rows = json.loads((folder.path / STANDINGS_JSON).read_bytes())["standings"]
    return [Placing.of(by_name[row["name"]], row) for row in rows]


def _entrant(league: "League", version: int) -> Entrant:
    """As it lies in the cache, where `azul tournament --replay` looks for it."""
    reference = league.workers.reference(league.versions[version])
    assert reference.folder is not None
    with suppress(SpecError):
        return replace(Entrant.from_folder(reference.folder), name=reference.name, build=None)
    return reference


async def _stored(
    league: "League", game: BookedGame, fixture: Fixture, names: list[str]
) -> tuple[StoredGame, str]:
    match = await league.matches.read(game.match_id, [names[index] for index in fixture.entrants])
    times: list[list[int]] = [[] for _ in game.seats]
    forfeits: list[StoredForfeit] = []
    warnings: list[StoredForfeit] = []
    told = Match(match.settings)
    for entry in match.log:
        if isinstance(entry, Moved) and entry.chooser == "player":
            times[entry.seat].append(int(entry.seconds * 1e6))
        elif isinstance(entry, Forfeited):
            log = await league.games.log(game, entry.seat)
            forfeits.append(_failure(entry, told, log.forfeit))
        elif isinstance(entry, Warned):
            warnings.append(_failure(entry, told, pb.BotFailure(problem=entry.detail)))
        told.apply(entry)
    assert match.result is not None
    stored = StoredGame(
        game=fixture.number,
        deal=deal_label(fixture.number, len(times)),
        entrants=list(fixture.entrants),
        scores=match.result.scores,
        ranks=match.result.ranks,
        ending=match.result.ending,
        moves=list(map(len, times)),
        microseconds=list(map(sum, times)),
        longest=[max(own, default=0) for own in times],
        forfeits=forfeits,
        record=[],
        warnings=warnings,
    )
    return stored, str(record_of(match))


def _failure(entry: Forfeited | Warned, then: Match, failure: pb.BotFailure) -> StoredForfeit:
    return StoredForfeit(
        seat=entry.seat,
        reason=entry.reason,
        detail=failure.problem.removeprefix(f"{entry.reason}: "),
        turn=then.turn,
        position=then.game.position(),
        stderr=failure.output,
        retry=failure.command,
    )


def _report(folder: TournamentFolder, manifest: TournamentManifest) -> None:
    folder.publish_secret()
    tally, _ = restore(folder, manifest)
    write_report_files(folder, manifest, tally, standings(manifest, tally))
