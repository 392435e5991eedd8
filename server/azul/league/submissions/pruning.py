"""Frees the room of what was refused. The source of a version that passed is kept for good."""

import time
from contextlib import suppress
from pathlib import Path

from azul.league.storage.database import LeagueDatabase
from azul.league.submissions.shelf import Shelf
from azul.league.submissions.versions import DAY_SECONDS, Versions
from azul.league.threads import in_background
from azul.v1 import league_pb2 as pb

REFUSED_ARCHIVE_DAYS = 90


async def drop_refused_build(digest: str, versions: Versions, shelf: Shelf) -> None:
    """Call it after a refusal. Versions with the same archive share one folder."""
    if all(v.status == pb.VERSION_STATUS_REFUSED for v in versions.all if v.hash == digest):
        await in_background(lambda: shelf.discard(digest))


async def drop_refused_archives(database: LeagueDatabase) -> None:
    """Why each was refused stays, and so do the digests of its files."""
    kept = "SELECT hash FROM league_versions WHERE status <> $1 OR submitted > $2"
    since = time.time() - REFUSED_ARCHIVE_DAYS * DAY_SECONDS
    delete = f"DELETE FROM league_archives WHERE hash NOT IN ({kept})"
    await database.write((delete, pb.VERSION_STATUS_REFUSED, since))


def drop_unfinished_uploads(folder: Path) -> None:
    """Those that have had no new part for a day."""
    for upload in folder.glob("*/*"):
        with suppress(FileNotFoundError):
            if upload.stat().st_mtime < time.time() - DAY_SECONDS:
                upload.unlink()
