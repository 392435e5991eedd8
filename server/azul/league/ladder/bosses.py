"""Puts the bosses on the ladder. One whose code has changed is a new version, with a new rating."""

import asyncio
import hashlib
import logging
from pathlib import Path

from azul.files import write_whole
from azul.league.accounts.registry import Accounts
from azul.league.errors import LeagueError
from azul.league.folder import SETTINGS, LeagueFolder
from azul.league.settings import ANCHOR
from azul.league.storage.database import Statement
from azul.league.submissions.inspection import Inspector
from azul.league.submissions.versions import BotVersion, Versions
from azul.league.threads import in_background
from azul.players.entrants.archive import ArchiveError, read_path, read_stored, write_zip
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.digest import bot_digest
from azul.players.plugins.spec import PluginSpec, SpecError, parse_spec

# These play alike in every release, which lets ratings be measured from the first.
_UNCHANGING = ANCHOR, "random"

_log = logging.getLogger("azul.league")


class Bosses:
    def __init__(
        self, folder: LeagueFolder, accounts: Accounts, versions: Versions, inspector: Inspector
    ) -> None:
        self._folder = folder
        self._accounts = accounts
        self._versions = versions
        self._inspector = inspector

    @property
    def playing(self) -> dict[str, BotVersion]:
        """By name."""
        return {self._accounts[v.entrant].name: v for v in self._versions.active if v.boss}

    @property
    def added(self) -> list[str]:
        """The names of those that were made of a version."""
        return [
            name for name in self._folder.bosses if name not in self._folder.settings.boss_paths
        ]

    def has_changed(self, version: BotVersion) -> bool:
        """Whether it is an installed bot that an upgrade has replaced, so that it can't play."""
        return not version.hash and version != self._versions.of(version.entrant)[-1]

    async def seat_all(self) -> None:
        """Those of the folder play, and any others are retired."""
        seated = []
        for name, path in self._folder.bosses.items():
            boss = await self._accounts.boss(name)
            if path is None:
                version = await self._installed(boss.id, name)
            else:
                version = await self._from_path(boss.id, name, path)
            if not version.active:
                await self._versions.activate(version)
            seated.append(boss.id)
        await self._versions.retire({v.entrant for v in self.playing.values()} - set(seated))

    async def add(self, name: str, original: BotVersion, *also: Statement) -> None:
        """Its archive is kept as a file too, so that next year's league can start from it."""
        boss, archive = await self._accounts.boss(name), await self._versions.archive(original.hash)
        version = await self._with_files(boss.id, archive)
        version = version or await self._versions.add_boss(boss.id, archive)
        self._folder.added_bosses.mkdir(exist_ok=True)
        await asyncio.to_thread(
            write_whole, self._folder.added_bosses / f"{boss.name}.zip", archive
        )
        await self._versions.activate(version, *also)

    async def remove(self, name: str, *also: Statement) -> None:
        await self._versions.retire([(await self._accounts.boss(name)).id], *also)
        (self._folder.added_bosses / f"{name}.zip").unlink(missing_ok=True)

    async def _installed(self, boss: int, name: str) -> BotVersion:
        spec = parse_spec(name)
        assert isinstance(spec, PluginSpec)
        try:
            Entrant.of(spec).verify()
        except SpecError as error:
            hint = f'; for your own, write "./{name}"' * (self._folder.path / name).exists()
            raise LeagueError(f"{SETTINGS}: the boss {name}: {error}{hint}") from None
        code = "" if name in _UNCHANGING else bot_digest(spec)
        versions = self._versions.of(boss)
        if versions and not versions[-1].hash and versions[-1].fingerprint == code:
            return versions[-1]
        return await self._versions.add_boss(boss, code)

    async def _from_path(self, boss: int, name: str, path: Path) -> BotVersion:
        playing = self._versions.active_of(boss)
        if not path.exists() and playing and playing.hash:
            _log.warning("a boss's files are gone, so it plays as it was", extra={"boss": name})
            return playing
        try:
            archive = write_zip(read_path(path, self._folder.settings.archive_limits))
        except (ArchiveError, OSError) as error:
            raise LeagueError(f"{SETTINGS}: the boss {name}: {error}") from None
        if version := await self._with_files(boss, archive):
            return version
        digest = hashlib.sha256(archive).hexdigest()
        failures = await in_background(
            lambda: self._inspector.inspect(name, digest, lambda _: archive)
        )
        self._inspector.forget(digest)
        for failure in failures:
            cause = f"{failure.during}: {failure.problem}\n{failure.output}".strip()
            raise LeagueError(f"the boss {name} fails the check that entries get, at {cause}")
        return await self._versions.add_boss(boss, archive)

    async def _with_files(self, boss: int, archive: bytes) -> BotVersion | None:
        """The boss's newest version, if it has the same files. Their times don't matter."""
        versions = self._versions.of(boss)
        if not (versions and versions[-1].hash):
            return None
        stored = await self._versions.archive(versions[-1].hash)
        is_same = await asyncio.to_thread(lambda: read_stored(stored) == read_stored(archive))
        return versions[-1] if is_same else None
