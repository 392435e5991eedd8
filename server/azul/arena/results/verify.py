"""Checks a finished tournament from its public files alone."""

import json

from azul.arena.results.folder import RECORDS, STANDINGS_JSON, TournamentFolder, TournamentManifest
from azul.arena.results.restore import is_over, restore
from azul.arena.results.standings import standings
from azul.arena.results.stored_game import StoredGame
from azul.arena.setup.entry_list import REMOTE
from azul.arena.setup.plan import TournamentError, deal_label, game_secret
from azul.match import match_from_record
from azul.rules import Move, Record

_COUNTED = ("name", "games", "wins", "draws", "losses", "forfeits", "score")


def verify(folder: TournamentFolder) -> tuple[int, int]:
    """Returns the numbers of games and deals that were checked, or raises `TournamentError`."""
    manifest = folder.manifest()
    secret = folder.published_secret()
    if secret is None:
        raise TournamentError(f"{folder.path} is not over, so its secret is not published yet")
    tally, _ = restore(folder, manifest)
    if not is_over(manifest.plan, tally):
        raise TournamentError(f"{folder.path} lacks games: it holds {tally.games:,}")
    deals = 0
    for played in folder.results():
        try:
            deals += _check_game(manifest, played, folder.record(played), secret)
        except ValueError as error:
            raise TournamentError(f"{folder.path / RECORDS}: game {played.game}: {error}") from None
    try:
        published = json.loads((folder.path / STANDINGS_JSON).read_bytes())["standings"]
        for row, claimed in zip(standings(folder, manifest, tally), published, strict=True):
            same = all(claimed[key] == getattr(row, key) for key in _COUNTED)
            if not same or abs(claimed["rating"] - row.rating) > 0.5:
                raise ValueError(f"the games give other figures at rank {row.rank}")
    except (ValueError, LookupError, TypeError) as error:
        raise folder.damaged(STANDINGS_JSON, error) from None
    return tally.games, deals


def _check_game(manifest: TournamentManifest, played: StoredGame, text: str, secret: bytes) -> int:
    plan, entrants = manifest.plan, [manifest.entrants[i] for i in played.entrants]
    remote = any(entrant["bot"] == str(REMOTE) for entrant in entrants)
    run = int(played.deal.rpartition("/")[2]) if remote else None
    if played.deal != deal_label(played.game, plan.seats, run):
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
            game.deal_from(own_secret)
            if game.factories != entry:
                raise ValueError(f"the deal of round {game.round} is not the secret's")
        elif isinstance(entry, Move):
            game.play(entry)
    result = match.result
    if result is None or (result.scores, result.ranks) != (played.scores, played.ranks):
        raise ValueError("the record does not lead to the stored result")
    return sum(isinstance(entry, tuple) for entry in record.entries)
