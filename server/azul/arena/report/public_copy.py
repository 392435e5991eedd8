"""Writes a copy of a finished tournament that anyone may read, and that still verifies.

The copy is built from the facts that are known to be public. So nothing that an entrant wrote or
printed, and no path of the organizer's, can get into it by being overlooked.
"""

import tempfile
from contextlib import chdir
from itertools import islice
from pathlib import Path

from azul.arena.report.files import write_report_files
from azul.arena.results.folder import SECRET, TournamentFolder, TournamentManifest
from azul.arena.results.restore import restore
from azul.arena.results.standings import standings
from azul.arena.results.stored_game import StoredForfeit, StoredGame
from azul.arena.results.verify import verify
from azul.arena.setup.entry_list import REMOTE
from azul.arena.setup.plan import TournamentError

_WITHHELD = "only the organizer has the details"
_GAMES_A_WRITE = 1000


def write_public_copy(source: TournamentFolder, out: Path) -> int:
    """Makes the folder `out`, whole or not at all, and returns the number of its games."""
    manifest, secret = _public_manifest(source.manifest()), source.published_secret()
    if secret is None:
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
        copy.write(SECRET, [secret.hex(), "\n"])
        _copy_games(source, copy)
        tally, _ = restore(copy, manifest)
        write_report_files(copy, manifest, tally, standings(manifest, tally))
        verify(copy)
        if out.exists():
            out.rmdir()
        copy.path.rename(out)
    return tally.games


def _copy_games(source: TournamentFolder, copy: TournamentFolder) -> None:
    games = ((_public_game(played), source.record(played)) for played in source.results())
    with copy.appending(None) as appender:
        while some := list(islice(games, _GAMES_A_WRITE)):
            appender.append([(played, _bare(record)) for played, record in some])


def _bare(record: str) -> str:
    """A stored record without the heading and the blank line that storing it adds."""
    return record.partition("\n")[2].removesuffix("\n")


def _public_manifest(manifest: TournamentManifest) -> TournamentManifest:
    # A remote entrant's games have other deals, so --verify must know who was one.
    entrants = [
        {
            "name": entrant["name"],
            "bot": entrant["bot"] if entrant["bot"] == str(REMOTE) else "",
            "folder": None,
            "build": None,
        }
        for entrant in manifest.entrants
    ]
    return TournamentManifest(
        manifest.name,
        manifest.plan,
        entrants,
        dict.fromkeys(manifest.excluded, _WITHHELD),
        manifest.secret_hash,
        manifest.seeded,
        directory="",
        unread=[],
        public=True,
    )


def _public_game(played: StoredGame) -> StoredGame:
    forfeits = [
        StoredForfeit(
            seat=forfeit["seat"],
            reason=forfeit["reason"],
            detail=_WITHHELD,
            turn=forfeit["turn"],
            position=forfeit["position"],
            stderr="",
            retry="",
        )
        for forfeit in played.forfeits
    ]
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
        forfeits,
        record=[],
    )
