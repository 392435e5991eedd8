"""Writes a copy of a finished tournament that anyone may read, and that still verifies.

The copy is built from the facts that are known to be public. So nothing that an entrant wrote or
printed, and no path of the organizer's, can get into it by being overlooked.
"""

import tempfile
from contextlib import chdir
from dataclasses import replace
from itertools import islice
from pathlib import Path

from azul.arena.report.files import write_report_files
from azul.arena.results.folder import SECRET, TournamentFolder, TournamentManifest
from azul.arena.results.restore import restore
from azul.arena.results.standings import standings
from azul.arena.results.stored_game import StoredForfeit, StoredGame
from azul.arena.results.verify import verify
from azul.arena.setup.entry_list import REMOTE, entrant_from_json
from azul.arena.setup.plan import TournamentError
from azul.files import flush_folder
from azul.games.names import distinct, public_name, without_arguments
from azul.rules import Record

_WITHHELD = "only the organizer has the details"
_GAMES_A_WRITE = 1000


def write_public_copy(source: TournamentFolder, out: Path) -> int:
    """Makes the folder `out`, whole or not at all, and returns the number of its games."""
    manifest = _public_manifest(source.manifest())
    if source.published_secret() is None:
        raise TournamentError(f"{source.path} is not over, and its games would give deals away")
    source, out = TournamentFolder(source.path.resolve()), out.resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise TournamentError(f"{out} is in the way: give --publish a new or empty folder")
    restore(source, source.manifest())  # so that any damage is reported of the source
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".azul-", dir=out.parent) as scratch, chdir(scratch):
        copy = TournamentFolder(Path(out.name))  # the report quotes this path in its commands
        copy.path.mkdir()
        copy.write_manifest(manifest)
        copy.write(SECRET, [f"{secret.hex()}\n" for secret in source.secrets()])
        _copy_games(source, copy, manifest.names)
        tally, _ = restore(copy, manifest)
        write_report_files(copy, manifest, tally, standings(manifest, tally))
        verify(copy)
        if out.exists():
            out.rmdir()
        copy.path.rename(out)
    flush_folder(out.parent)
    return tally.games


def _copy_games(source: TournamentFolder, copy: TournamentFolder, names: list[str]) -> None:
    def public(played: StoredGame) -> tuple[StoredGame, str]:
        record = Record.parse(source.record(played))
        renamed = replace(record, players=[names[entrant] for entrant in played.entrants])
        return _public_game(played), str(renamed)

    games = map(public, source.results())
    with copy.appending(None) as appender:
        while some := list(islice(games, _GAMES_A_WRITE)):
            appender.append(some)


def _public_manifest(manifest: TournamentManifest) -> TournamentManifest:
    played = [
        # The first format took a command's name from any of its arguments.
        without_arguments(entrant_from_json(it)).name if it["bot"] else it["name"]
        for it in manifest.entrants
    ]
    public = distinct(map(public_name, [*played, *manifest.excluded]))
    names = dict(zip([*manifest.names, *manifest.excluded], public, strict=True))
    # Remote entrants and bots that entered twice have other deals, so --verify must know them.
    entrants = [
        {
            "name": names[entrant["name"]],
            "bot": entrant["bot"] if entrant["bot"] == str(REMOTE) else "",
            "folder": None,
            "build": None,
        }
        | ({"same_as": entrant["same_as"]} if "same_as" in entrant else {})
        for entrant in manifest.entrants
    ]
    trusted = tuple(names[name] for name in manifest.plan.trusted if name in names)
    return TournamentManifest(
        manifest.name,
        replace(manifest.plan, trusted=trusted),
        entrants,
        {names[name]: _WITHHELD for name in manifest.excluded},
        manifest.secret_hash,
        manifest.seeded,
        directory="",
        unread=[],
        public=True,
        extensions=manifest.extensions,
    )


def _public_game(played: StoredGame) -> StoredGame:
    return StoredGame(
        played.game,
        played.deal,
        played.entrants,
        played.scores,
        played.ranks,
        played.ending,
        played.moves,
        played.microseconds,
        played.longest,
        list(map(_public_forfeit, played.forfeits)),
        record=[],
        warnings=list(map(_public_forfeit, played.warnings)),
        counts=played.counts,
        repeats=played.repeats,
    )


def _public_forfeit(forfeit: StoredForfeit) -> StoredForfeit:
    return StoredForfeit(
        seat=forfeit["seat"],
        reason=forfeit["reason"],
        detail=_WITHHELD,
        turn=forfeit["turn"],
        position=forfeit["position"],
        stderr="",
        retry="",
    )
