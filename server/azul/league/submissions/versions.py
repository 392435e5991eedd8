"""Every version that was handed in, and which of an entrant's versions plays."""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from azul.league.accounts.staff import action
from azul.league.errors import refusal
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.v1 import league_pb2 as pb

DAY_SECONDS = 24 * 3600
# A version is suspended once it has forfeited so many of its last so many rated games.
FORFEITS_TO_SUSPEND, GAMES_WATCHED = 8, 20

_LOAD = """
    SELECT v.id, entrant, number, hash, submitted, request_id, status, active, recent_forfeits,
        chosen, predecessor, by_organizer, fingerprint, e.boss
    FROM league_versions v JOIN league_entrants e ON e.id = v.entrant ORDER BY v.id"""
_UPDATE = """
    UPDATE league_versions SET status = $1, active = $2, recent_forfeits = $3, chosen = $4,
        predecessor = $5 WHERE id = $6"""


@dataclass(frozen=True, slots=True)
class BotVersion:
    """`id` counts all versions from 0, and `number` an entrant's from 1.

    A boss that is an installed bot has a `fingerprint` in place of a `hash`. Of an entrant's
    versions, the one with the highest `chosen` was handed in or picked last. `predecessor` is the
    id of the version whose place it took when it passed its check.
    """

    id: int
    entrant: int
    number: int
    hash: str
    submitted: float
    request_id: str
    status: pb.VersionStatus.ValueType
    active: bool = False
    recent_forfeits: int = 0
    chosen: int = 0
    predecessor: int | None = None
    by_organizer: bool = False
    fingerprint: str = ""
    boss: bool = False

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
        for row in await self._database.rows(_LOAD):
            self._remember(BotVersion(*row))

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, version_id: int) -> BotVersion:
        return self._all[version_id]

    @property
    def all(self) -> Sequence[BotVersion]:
        return self._all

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

    def standing_for(self, entrant: int) -> BotVersion | None:
        """What an entry is judged by: its active version, or else the last that was suspended."""
        suspended = [v for v in self.of(entrant) if v.status == pb.VERSION_STATUS_SUSPENDED]
        return self.active_of(entrant) or max(suspended, key=lambda v: v.chosen, default=None)

    def lineage(self, version: BotVersion) -> Iterator[BotVersion]:
        """Its predecessor, then that one's, and so on. It skips those that were gone back from."""
        while version.predecessor is not None:
            version = self[version.predecessor]
            yield version

    @property
    def active(self) -> list[BotVersion]:
        return [self[version_id] for version_id in self._active.values()]

    @property
    def waiting(self) -> list[BotVersion]:
        """Those whose check is not over, oldest first."""
        return [self[version_id] for version_id in self._waiting]

    def submitted_today(self, entrant: int) -> list[BotVersion]:
        since = time.time() - DAY_SECONDS
        return [v for v in self.of(entrant) if v.submitted > since and not v.by_organizer]

    def requested_as(self, entrant: int, request_id: str) -> BotVersion | None:
        return next((v for v in self.of(entrant) if request_id == v.request_id != ""), None)

    async def add(
        self,
        entrant: int,
        archive: bytes,
        request_id: str,
        weights_file: str,
        *,
        by_organizer: bool = False,
    ) -> BotVersion:
        """A version that waits for its check."""
        digest, keep = await _kept(archive)
        async with self._changing:
            version = self._next(entrant, digest, pb.VERSION_STATUS_WAITING)
            version = replace(version, request_id=request_id, by_organizer=by_organizer)
            note = action("", "handed in for an entry", f"version {version.number}", entrant)
            await self._database.write(_row(version, weights_file), keep, *[note] * by_organizer)
            self._remember(version)
            return version

    async def add_boss(self, entrant: int, source: bytes | str) -> BotVersion:
        """A boss's new version, from an archive or a fingerprint. It is not active yet."""
        digest, *also = await _kept(source) if isinstance(source, bytes) else ("",)
        async with self._changing:
            version = replace(self._next(entrant, digest, pb.VERSION_STATUS_ACCEPTED), boss=True)
            if isinstance(source, str):
                version = replace(version, fingerprint=source)
            await self._database.write(_row(version, ""), *also)
            self._remember(version)
            return version

    async def conclude(self, version: BotVersion, failures: Sequence[pb.BotFailure]) -> None:
        """Ends a check. A version that passed plays, unless another was picked since it came."""
        async with self._changing:
            version, before = self[version.id], self.active_of(version.entrant)
            if version.status != pb.VERSION_STATUS_WAITING:
                return  # its entrant was forgotten meanwhile
            if failures:
                refused = replace(version, status=pb.VERSION_STATUS_REFUSED)
                return await self._change([refused], _keep_failures(version, failures))
            predecessor = before.id if before else None
            version = replace(version, status=pb.VERSION_STATUS_ACCEPTED, predecessor=predecessor)
            is_wanted = before is None or before.chosen < version.chosen
            await self._change(self._handover(version) if is_wanted else [version])

    async def activate(self, version: BotVersion, *also: Statement) -> None:
        """A suspended version gets a new start."""
        async with self._changing:
            version = replace(self[version.id], chosen=self._next_choice(version.entrant))
            if version.status != pb.VERSION_STATUS_ACCEPTED:
                version = replace(version, status=pb.VERSION_STATUS_ACCEPTED, recent_forfeits=0)
            await self._change(self._handover(version), *also)

    async def retire(self, entrants: Collection[int], *also: Statement) -> None:
        """Leaves these entrants with no version that plays or waits."""
        async with self._changing:
            retired = [replace(v, active=False) for v in self.active if v.entrant in entrants]
            waiting = [v for v in self.waiting if v.entrant in entrants]
            retired += [replace(v, status=pb.VERSION_STATUS_REFUSED) for v in waiting]
            await self._change(retired, *also)

    async def count_forfeits(
        self, games: Iterable[tuple[int, pb.BotFailure | None]], *also: Statement
    ) -> None:
        """Takes each version's part in each rated game, and stores it together with `also`.

        A version that keeps forfeiting is suspended. If it was active, the nearest of its lineage
        that is in good standing plays in its place.
        """
        async with self._changing:
            changed: dict[int, BotVersion] = {}
            reasons: list[Statement] = []
            for version_id, forfeit in games:
                version = changed.get(version_id, self[version_id])
                if version.boss or version.status != pb.VERSION_STATUS_ACCEPTED:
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
        (data,) = await self._of_archive("data", digest)
        return bytes(data)

    async def archive_part(self, digest: str, offset: int, length: int) -> tuple[bytes, int]:
        """The part, and the size of the whole."""
        columns = "substr(data, $2, $3), length(data)"
        part, size = await self._of_archive(columns, digest, offset + 1, length)
        return bytes(part), size

    async def _of_archive(self, columns: str, *values: object) -> Sequence[Any]:
        query = f"SELECT {columns} FROM league_archives WHERE hash = $1"
        if found := await self._database.rows(query, *values):
            return found[0]
        raise refusal("NOT_IN_LEAGUE", "this version's archive is no longer kept")

    def _suspension(self, version: BotVersion) -> list[BotVersion]:
        changes = [replace(version, status=pb.VERSION_STATUS_SUSPENDED, active=False)]
        standing = [v for v in self.lineage(version) if v.status == pb.VERSION_STATUS_ACCEPTED]
        if version.active and standing:
            changes.append(replace(standing[0], active=True))
        return changes

    def _handover(self, version: BotVersion) -> list[BotVersion]:
        before = self.active_of(version.entrant)
        stepping_down = [replace(before, active=False)] if before else []
        return [*stepping_down, replace(version, active=True)]

    def _next_choice(self, entrant: int) -> int:
        return max((version.chosen for version in self.of(entrant)), default=0) + 1

    def _next(self, entrant: int, digest: str, status: pb.VersionStatus.ValueType) -> BotVersion:
        number, chosen = len(self.of(entrant)) + 1, self._next_choice(entrant)
        return BotVersion(
            len(self), entrant, number, digest, time.time(), "", status, chosen=chosen
        )

    async def _change(self, versions: list[BotVersion], *also: Statement) -> None:
        updates = [
            (_UPDATE, v.status, bool(v.active), v.recent_forfeits, v.chosen, v.predecessor, v.id)
            for v in versions
        ]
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


async def _kept(archive: bytes) -> tuple[str, Statement]:
    """An archive's hash, and the statement that stores it."""
    digest = await asyncio.to_thread(lambda: hashlib.sha256(archive).hexdigest())
    keep = "INSERT INTO league_archives VALUES ($1, $2) ON CONFLICT DO NOTHING"
    return digest, (keep, digest, archive)


def _row(new: BotVersion, weights_file: str) -> Statement:
    made = new.id, new.entrant, new.number, new.hash, new.submitted, new.request_id, new.status
    rest = new.chosen, None, new.by_organizer, new.fingerprint
    return insert("league_versions", *made, False, 0, b"", weights_file, None, *rest)


def _keep_failures(version: BotVersion, failures: Sequence[pb.BotFailure]) -> Statement:
    stored = pb.GetVersionResponse(failures=failures).SerializeToString()
    return "UPDATE league_versions SET failures = $1 WHERE id = $2", stored, version.id
