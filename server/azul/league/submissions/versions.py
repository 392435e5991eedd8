"""Every version that was handed in, and which of an entrant's versions plays."""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from azul.league.errors import refusal
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.v1 import league_pb2 as pb

DAY_SECONDS = 24 * 3600
# A version is suspended once it has forfeited so many of its last so many rated games.
FORFEITS_TO_SUSPEND, GAMES_WATCHED = 8, 20

_COLUMNS = "id, entrant, number, hash, submitted, request_id, status, active, recent_forfeits"
_UPDATE = "UPDATE league_versions SET status = $1, active = $2, recent_forfeits = $3 WHERE id = $4"


@dataclass(frozen=True, slots=True)
class BotVersion:
    """`id` counts all versions from 0, and `number` an entrant's from 1. A boss has no `hash`."""

    id: int
    entrant: int
    number: int
    hash: str
    submitted: float
    request_id: str
    status: pb.VersionStatus.ValueType
    active: bool = False
    recent_forfeits: int = 0

    @property
    def passed(self) -> bool:
        return self.status in (pb.VERSION_STATUS_ACCEPTED, pb.VERSION_STATUS_SUSPENDED)


class Versions:
    """Memory follows the database: a change shows only once it is stored."""

    def __init__(self, database: LeagueDatabase) -> None:
        self._database = database
        self._all: list[BotVersion] = []
        self._ids: defaultdict[int, list[int]] = defaultdict(list)
        self._active: dict[int, int] = {}
        self._waiting: dict[int, None] = {}
        self._changing = asyncio.Lock()

    async def load(self) -> None:
        for row in await self._database.rows(f"SELECT {_COLUMNS} FROM league_versions ORDER BY id"):
            self._remember(BotVersion(*row))

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, version_id: int) -> BotVersion:
        return self._all[version_id]

    def of(self, entrant: int) -> list[BotVersion]:
        """An entrant's versions, oldest first."""
        return [self[version_id] for version_id in self._ids.get(entrant, ())]

    def numbered(self, entrant: int, number: int) -> BotVersion:
        ids = self._ids.get(entrant, [])
        if not 1 <= number <= len(ids):
            raise refusal("NOT_IN_LEAGUE", f"this entrant has no version {number}")
        return self[ids[number - 1]]

    def active_of(self, entrant: int) -> BotVersion | None:
        return self[self._active[entrant]] if entrant in self._active else None

    @property
    def active(self) -> list[BotVersion]:
        return [self[version_id] for version_id in self._active.values()]

    @property
    def waiting(self) -> list[BotVersion]:
        """Those whose check is not over, oldest first."""
        return [self[version_id] for version_id in self._waiting]

    def submitted_today(self, entrant: int) -> list[BotVersion]:
        return [v for v in self.of(entrant) if v.submitted > time.time() - DAY_SECONDS]

    def requested_as(self, entrant: int, request_id: str) -> BotVersion | None:
        return next((v for v in self.of(entrant) if request_id == v.request_id != ""), None)

    async def add(
        self, entrant: int, archive: bytes, request_id: str, weights_file: str
    ) -> BotVersion:
        digest = await asyncio.to_thread(lambda: hashlib.sha256(archive).hexdigest())
        keep = "INSERT INTO league_archives VALUES ($1, $2) ON CONFLICT DO NOTHING", digest, archive
        return await self._add(entrant, digest, request_id, weights_file, keep)

    async def seat_bosses(self, bosses: list[int]) -> None:
        """Puts these bosses on the ladder, and retires any others."""
        for boss in bosses:
            versions = self.of(boss) or [await self._add(boss, "", "", "")]
            await self.activate(versions[0])
        async with self._changing:
            retired = [v for v in self.active if not v.hash and v.entrant not in bosses]
            await self._change([replace(version, active=False) for version in retired])

    async def conclude(self, version: BotVersion, failures: Sequence[pb.BotFailure]) -> None:
        """Ends a check. Only a version that passed takes the place of the active one."""
        if not failures:
            await self.activate(version)
            return
        async with self._changing:
            refused = replace(version, status=pb.VERSION_STATUS_REFUSED)
            await self._change([refused], _keep_failures(version, failures))

    async def activate(self, version: BotVersion) -> None:
        async with self._changing:
            version, before = self[version.id], self.active_of(version.entrant)
            if version == before:
                return
            if version.status != pb.VERSION_STATUS_ACCEPTED:
                version = replace(version, status=pb.VERSION_STATUS_ACCEPTED, recent_forfeits=0)
            changed = [replace(before, active=False)] if before else []
            await self._change([*changed, replace(version, active=True)])

    async def count_forfeits(
        self, games: Iterable[tuple[int, pb.BotFailure | None]], *also: Statement
    ) -> None:
        """Takes each version's part in each rated game, and stores it together with `also`.

        A version that keeps forfeiting is suspended. If it was active, the newest version of its
        entrant that is in good standing plays in its place.
        """
        async with self._changing:
            changed: dict[int, BotVersion] = {}
            reasons: list[Statement] = []
            for version_id, forfeit in games:
                version = changed.get(version_id, self[version_id])
                if not version.hash or version.status != pb.VERSION_STATUS_ACCEPTED:
                    continue
                recent = (version.recent_forfeits << 1 | (forfeit is not None)) % 2**GAMES_WATCHED
                changed[version_id] = replace(version, recent_forfeits=recent)
                if forfeit is not None and recent.bit_count() >= FORFEITS_TO_SUSPEND:
                    changed |= {v.id: v for v in self._suspension(changed[version_id])}
                    reasons.append(_keep_failures(version, [forfeit]))
            await self._change([v for v in changed.values() if v != self[v.id]], *reasons, *also)

    async def failures(self, version: BotVersion) -> Sequence[pb.BotFailure]:
        query = "SELECT failures FROM league_versions WHERE id = $1"
        [(stored,)] = await self._database.rows(query, version.id)
        return pb.GetVersionResponse.FromString(stored).failures

    async def archive(self, digest: str) -> bytes:
        query = "SELECT data FROM league_archives WHERE hash = $1"
        [(data,)] = await self._database.rows(query, digest)
        return bytes(data)

    async def archive_part(self, digest: str, offset: int, length: int) -> tuple[bytes, int]:
        """The part, and the size of the whole."""
        query = "SELECT substr(data, $2, $3), length(data) FROM league_archives WHERE hash = $1"
        [(part, size)] = await self._database.rows(query, digest, offset + 1, length)
        return bytes(part), size

    def _suspension(self, version: BotVersion) -> list[BotVersion]:
        changes = [replace(version, status=pb.VERSION_STATUS_SUSPENDED, active=False)]
        others = [v for v in self.of(version.entrant) if v.id != version.id]
        standing = [v for v in others if v.status == pb.VERSION_STATUS_ACCEPTED]
        if version.active and standing:
            changes.append(replace(standing[-1], active=True))
        return changes

    async def _add(
        self, entrant: int, digest: str, request_id: str, weights_file: str, *also: Statement
    ) -> BotVersion:
        async with self._changing:
            number = len(self._ids.get(entrant, ())) + 1
            status = pb.VERSION_STATUS_WAITING
            fields = len(self), entrant, number, digest, time.time(), request_id, status
            row = insert("league_versions", *fields, False, 0, b"", weights_file, None)
            await self._database.write(row, *also)
            self._remember(BotVersion(*fields))
            return self._all[-1]

    async def _change(self, versions: list[BotVersion], *also: Statement) -> None:
        updates = [(_UPDATE, v.status, bool(v.active), v.recent_forfeits, v.id) for v in versions]
        await self._database.write(*updates, *also)
        for version in versions:
            self._remember(version)

    def _remember(self, version: BotVersion) -> None:
        if version.id == len(self._all):
            self._all.append(version)
            self._ids[version.entrant].append(version.id)
        self._all[version.id] = version
        if version.active:
            self._active[version.entrant] = version.id
        elif self._active.get(version.entrant) == version.id:
            del self._active[version.entrant]
        if version.status == pb.VERSION_STATUS_WAITING:
            self._waiting[version.id] = None
        else:
            self._waiting.pop(version.id, None)


def _keep_failures(version: BotVersion, failures: Sequence[pb.BotFailure]) -> Statement:
    stored = pb.GetVersionResponse(failures=failures).SerializeToString()
    return "UPDATE league_versions SET failures = $1 WHERE id = $2", stored, version.id
