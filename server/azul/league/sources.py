"""Every entry's source, a folder each, as JPlag and MOSS read it."""

import asyncio
import re
import zipfile
from typing import IO

from azul.league.accounts.roster import folded
from azul.league.league import League
from azul.players.entrants.archive import read_stored


async def write_sources(league: League, file: IO[bytes]) -> None:
    """As a zip archive. Each entry has the version that a grading would take."""
    taken: set[str] = set()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for entrant in league.accounts.entries:
            if version := league.versions.standing_for(entrant.id):
                stored = await league.versions.archive(version.hash)
                await asyncio.to_thread(_add, archive, _folder_name(entrant.name, taken), stored)


def _folder_name(name: str, taken: set[str]) -> str:
    """One that every system takes, and that no command takes for a flag."""
    name = re.sub(r'[/\\:*?"<>|]|^[.-]|[. ]$', "_", name.encode()[:200].decode(errors="ignore"))
    while folded(name) in taken:
        name += "_"
    taken.add(folded(name))
    return name


def _add(archive: zipfile.ZipFile, folder: str, stored: bytes) -> None:
    for path, file in read_stored(stored).items():
        archive.writestr(f"{folder}/{path}", file.data)
