"""Checks a finished tournament from its public files alone."""

import json
import re
from statistics import median
from typing import Any

from azul.arena.results.folder import RECORDS, STANDINGS_JSON, TournamentFolder, TournamentManifest
from azul.arena.results.restore import is_over, restore
from azul.arena.results.standings import standings
from azul.arena.results.stored_game import StoredGame
from azul.arena.results.tally import Tally
from azul.arena.setup.plan import Fixture, TournamentError, game_secret
from azul.match import match_from_record
from azul.rules import Move, Record
from azul.stats.ratings import EXACT_PLAYERS

_COUNTED = ("games", "wins", "draws", "losses", "forfeits")
_RATING_TOLERANCE = 0.5  # another machine, or another release, may round a fit otherwise


def verify(folder: TournamentFolder) -> tuple[int, int]:
    """Returns the numbers of games and deals that were checked, or raises `TournamentError`."""
    manifest = folder.manifest()
    if folder.published_secret() is None:
        raise TournamentError(f"{folder.path} is not over, so its secret is not published yet")
    tally, _ = restore(folder, manifest)
    if not is_over(manifest.plan, tally):
        raise TournamentError(f"{folder.path} lacks games: it holds {tally.games:,}")
    deals, secrets = 0, folder.secrets()
    for played in folder.results():
        try:
            secret = secrets[manifest.part_of(played.game)]
            deals += _check_game(manifest, played, folder.record(played), secret)
        except ValueError as error:
            raise TournamentError(f"{folder.path / RECORDS}: game {played.game}: {error}") from None
    try:
        published = json.loads((folder.path / STANDINGS_JSON).read_bytes())["standings"]
        _check_standings(manifest, tally, published)
    except (ValueError, LookupError, TypeError) as error:
        raise folder.damaged(STANDINGS_JSON, error) from None
    return tally.games, deals


def _check_standings(
    manifest: TournamentManifest, tally: Tally, published: list[dict[str, Any]]
) -> None:
    rows = {row.name: row for row in standings(manifest, tally)}
    if sorted(claimed["name"] for claimed in published) != sorted(rows):
        raise ValueError("it does not list the tournament's entrants")
    totals = dict(zip(manifest.names, tally.totals, strict=True))
    ratings = [claimed["rating"] for claimed in published]
    shift = median(claimed["rating"] - rows[claimed["name"]].rating for claimed in published)
    shift = shift if len(rows) > EXACT_PLAYERS else 0  # a large field's zero is an estimate
    for claimed, due in zip(published, sorted(ratings, reverse=True), strict=True):
        row, own = rows[claimed["name"]], totals[claimed["name"]]
        # The first release gave half a point to each of two entrants that forfeited one game.
        with_void = own.points / (own.games * (tally.seats - 1)) if own.games else row.score
        if (
            any(claimed[key] != getattr(row, key) for key in _COUNTED)
            or claimed["score"] not in (round(row.score, 4), round(with_void, 4))
            or not abs(claimed["rating"] - shift - row.rating) <= _RATING_TOLERANCE
            or (claimed["rating"], claimed["rank"]) != (due, ratings.index(due) + 1)
        ):
            raise ValueError(f"the games give other figures at rank {row.rank}")


def _check_game(manifest: TournamentManifest, played: StoredGame, text: str, secret: bytes) -> int:
    plan, entrants = manifest.plan, [manifest.entrants[i] for i in played.entrants]
    # Only a remote entrant's game has a run, and it may have been tried again.
    remote = re.fullmatch(r"(.*/run/(\d+))(/try/\d+)?", played.deal)
    label, run = (remote[1], int(remote[2])) if remote else (played.deal, 0)
    if label != manifest.deal_label(Fixture(played.game, tuple(played.entrants)), run):
        raise ValueError(f"it must not have the deals of {played.deal}")
    record = Record.parse(text)
    if record.players != [entrant["name"] for entrant in entrants]:
        raise ValueError("the record has other players than the schedule")
    if (record.rules, record.first_player, record.position) != (plan.rules, 0, None):
        raise ValueError("the record has other rules than the tournament, or another start")
    game, own_secret = record.start(), game_secret(secret, played.deal)
    match = match_from_record(record)
    for entry in record.entries:
        if isinstance(entry, tuple):
            if game.deal_from(own_secret) != entry:
                raise ValueError(f"the deal of round {game.round} is not the secret's")
        elif isinstance(entry, Move):
            game.play(entry)
    result = match.result
    if result is None or (result.scores, result.ranks) != (played.scores, played.ranks):
        raise ValueError("the record does not lead to the stored result")
    return sum(isinstance(entry, tuple) for entry in record.entries)
