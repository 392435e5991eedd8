"""Finds files that two entrants have both handed in, in any of their versions."""

import asyncio
import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from azul import starters
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.league.submissions.versions import BotVersion
from azul.players.entrants.archive import read_stored

_LEAST_BYTES = 200
_ARCHIVES_AT_ONCE = 50
# Tools write such files the same for everyone.
_BOILERPLATE = re.compile(
    r"(.*/)?(licen[cs]e.*|copying.*|readme.*|\..*|bot\.toml|cargo\.toml|.*\.lock|.*-lock\.json"
    r"|go\.sum|requirements\.txt|gradlew.*|mvnw.*)",
    re.IGNORECASE,
)
# What more than so many entrants have, and more than this share of them, was given to all.
_FEW, _SHARE = 5, 0.25


class IdenticalFiles:
    """Each archive is read once, and the digests of its files are stored. They outlast it."""

    def __init__(self, database: LeagueDatabase) -> None:
        self._database = database
        self._reading = asyncio.Lock()
        self._files: dict[str, dict[str, str]] = {}  # by an archive's hash, its paths by digest

    async def load(self) -> None:
        files: dict[str, dict[str, str]] = {}
        async with self._reading:
            query = "SELECT hash, path, digest FROM league_files"
            for archive, path, digest in await self._database.rows(query):
                files.setdefault(archive, {}).update({digest: path} if path else {})
            self._files = files

    def has_own_files(self, version: BotVersion) -> bool:
        """Whether it is more than a starter."""
        return bool(self._files.get(version.hash))

    async def among(self, versions: list[BotVersion]) -> dict[tuple[int, int], list[str]]:
        """The shared paths, by the ids of a later version and of the first one that had them.

        Takes the versions oldest first.
        """
        async with self._reading:
            unread = list({version.hash for version in versions} - self._files.keys())
            for start in range(0, len(unread), _ARCHIVES_AT_ONCE):
                await self._read(unread[start : start + _ARCHIVES_AT_ONCE])
            return await asyncio.to_thread(self._shared, versions)

    def _shared(self, versions: list[BotVersion]) -> dict[tuple[int, int], list[str]]:
        holders: dict[str, dict[int, BotVersion]] = {}
        for version in versions:
            for digest in self._files[version.hash]:
                holders.setdefault(digest, {}).setdefault(version.entrant, version)
        most = max(_FEW, _SHARE * len({version.entrant for version in versions}))
        shared: dict[tuple[int, int], list[str]] = {}
        for digest, by_entrant in holders.items():
            first, *later = by_entrant.values()
            for version in later if len(by_entrant) <= most else ():
                path = self._files[version.hash][digest]
                shared.setdefault((version.id, first.id), []).append(path)
        return shared

    async def _read(self, archives: Iterable[str]) -> None:
        read: dict[str, dict[str, str]] = {}
        rows: list[Statement] = []
        for archive in archives:
            query = "SELECT data FROM league_archives WHERE hash = $1"
            stored = await self._database.rows(query, archive)
            paths = await asyncio.to_thread(_own_files, bytes(stored[0][0])) if stored else {}
            read[archive] = paths
            # A row with no path says that the archive has been read.
            for digest, path in (paths or {"": ""}).items():
                rows.append(insert("league_files", archive, path, digest))
        await self._database.write(*rows)
        self._files |= read


def _own_files(archive: bytes) -> dict[str, str]:
    return {
        hashlib.sha256(file.data).hexdigest(): path
        for path, file in read_stored(archive).items()
        if len(file.data) >= _LEAST_BYTES
        and not _BOILERPLATE.fullmatch(path)
        and not _is_from_a_starter(file.data)
    }


def _is_from_a_starter(data: bytes) -> bool:
    """`azul new-bot` writes the bot's name into some files, and Windows adds carriage returns."""
    text = data.replace(b"\r\n", b"\n")
    return text in _starter_files() or any(
        pattern.fullmatch(text) for pattern in _starter_files().values() if pattern
    )


@cache
def _starter_files() -> dict[bytes, re.Pattern[bytes] | None]:
    """Each file's text, with a pattern if it has a place for the name."""
    files: dict[bytes, re.Pattern[bytes] | None] = {}
    for path in filter(Path.is_file, Path(starters.__file__).parent.glob("[!_]*/**/*")):
        text = path.read_bytes().replace(b"\r\n", b"\n")
        around = list(map(re.escape, text.split(b"starter-name")))
        files[text] = re.compile(rb'[^"\s]{1,200}'.join(around)) if len(around) > 1 else None
    return files
