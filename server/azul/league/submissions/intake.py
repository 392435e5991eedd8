"""Takes an upload in, and refuses at once what can be refused without running anything."""

import asyncio
import hashlib
import time
from collections import defaultdict
from pathlib import Path

from azul.league.errors import StorageError, refusal
from azul.league.settings import LeagueSettings
from azul.league.submissions.likeness import file_with_weights
from azul.league.submissions.packages import AllowedPackages
from azul.league.submissions.versions import DAY_SECONDS, BotVersion, Versions
from azul.players.entrants.archive import ArchiveError, Files, read_stored, read_upload, write_zip
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb

_UNFINISHED_UPLOADS = 3  # that are kept for each entrant, since teammates may send at once


class Intake:
    def __init__(
        self, settings: LeagueSettings, versions: Versions, packages: AllowedPackages, folder: Path
    ) -> None:
        self._settings = settings
        self._versions = versions
        self._packages = packages
        self._folder = folder
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._unpacking = asyncio.Lock()  # one at a time, since each is held in memory

    def left_today(self, entrant: int) -> int:
        used = len(self._versions.submitted_today(entrant))
        return max(0, self._settings.submissions_a_day - used)

    async def take(
        self, entrant: int, part: pb.SubmitRequest, *, by_organizer: bool = False
    ) -> BotVersion | None:
        """The new version, or an earlier one with the same files. None if more parts must come."""
        size = part.size or len(part.data)
        if not 0 <= part.offset <= size - len(part.data):
            raise invalid("`offset` and `data` must lie within `size`")
        if size > len(part.data) and not part.request_id:
            raise invalid("an archive that comes in parts needs a `request_id`")
        async with self._turns[entrant]:
            if repeated := self._versions.requested_as(entrant, part.request_id):
                return repeated
            try:
                self._settings.archive_limits.check_packed(size)
                data: bytes | None = part.data
                if size > len(part.data):
                    data = await asyncio.to_thread(self._gather, entrant, part)
                if data is None:
                    return None
                async with self._unpacking:
                    files, archive, weights = await asyncio.to_thread(self._read, data, part)
                    version = await self._with_the_same(entrant, files, archive)
                    del files
            except ArchiveError as error:
                self._path_of(entrant, part).unlink(missing_ok=True)
                raise refusal("INVALID_ENTRY", str(error)) from None
            except OSError as error:
                raise StorageError(f"an upload can't be kept: {error}") from None
            if version is None:
                if not by_organizer:
                    self._check_allowance(entrant)
                version = await self._versions.add(
                    entrant, archive, part.request_id, weights, by_organizer=by_organizer
                )
                # Until a version has the request's id, its last part may be sent again.
                self._path_of(entrant, part).unlink(missing_ok=True)
            return version

    async def _with_the_same(self, entrant: int, files: Files, archive: bytes) -> BotVersion | None:
        """The version that has these files already, if handing them in again is to keep it."""
        versions = [v for v in self._versions.of(entrant) if v.status != pb.VERSION_STATUS_REFUSED]
        if any(version.status == pb.VERSION_STATUS_WAITING for version in versions):
            versions = versions[-1:]  # any other would lose its place when that check ends
        digest = hashlib.sha256(archive).hexdigest()
        for version in reversed(versions):
            is_same = version.hash == digest
            if not is_same and (version.active or version is versions[-1]):
                # The order of the files' times may differ, as after a fresh checkout.
                stored = await self._versions.archive(version.hash)
                is_same = files == await asyncio.to_thread(read_stored, stored)
            if is_same and version.status == pb.VERSION_STATUS_SUSPENDED:
                raise ArchiveError(
                    f"these are the files of version {version.number}, which is suspended:"
                    " correct them, or ask the organizer"
                )
            if is_same:
                return version
        return None

    def _check_allowance(self, entrant: int) -> None:
        if not self.left_today(entrant):
            most = self._settings.submissions_a_day
            today = self._versions.submitted_today(entrant)
            hours = (today[-most].submitted + DAY_SECONDS - time.time()) / 3600
            raise refusal(
                "DAILY_LIMIT",
                f"the limit is {most} submissions a day: try again in {max(hours, 0.1):.1f} hours",
            )

    def _path_of(self, entrant: int, part: pb.SubmitRequest) -> Path:
        return self._folder / str(entrant) / hashlib.sha256(part.request_id.encode()).hexdigest()

    def _gather(self, entrant: int, part: pb.SubmitRequest) -> bytes | None:
        """Adds a part to those before it, and returns them all once the last has come."""
        path = self._path_of(entrant, part)
        folder = path.parent
        if part.offset == 0:
            folder.mkdir(parents=True, exist_ok=True)
            newest_first = sorted(folder.iterdir(), key=lambda other: -other.stat().st_mtime)
            for abandoned in newest_first[_UNFINISHED_UPLOADS - 1 :]:
                abandoned.unlink()
            path.touch()
        if not path.exists() or path.stat().st_size < part.offset:
            raise invalid("the parts before this one are missing: send the archive again")
        with path.open("r+b") as file:
            file.seek(part.offset)
            file.write(part.data)
        if part.offset + len(part.data) < part.size:
            return None
        return path.read_bytes()[: part.size]

    def _read(self, data: bytes, part: pb.SubmitRequest) -> tuple[Files, bytes, str]:
        """The files, their archive as it is stored, and the one with the champion's weights."""
        files = read_upload(data, part.filename, self._settings.archive_limits)
        self._packages.check(files)
        return files, write_zip(files), file_with_weights(files)
