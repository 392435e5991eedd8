"""A tournament's folder: a stored format, described in docs/competitions/tournaments.md.

Games are stored in scheduled order, so the finished ones are always the first N. A game counts once
its line in results.jsonl is whole, and whatever follows the last such line is dropped on resuming.
"""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from azul.arena.results.stored_game import StoredGame
from azul.arena.setup.entry_list import TOURNAMENT_MANIFEST
from azul.arena.setup.plan import Plan, TournamentError
from azul.rules import secret_hash

VERSION = 1
MANIFEST = TOURNAMENT_MANIFEST
RESULTS = "results.jsonl"
RECORDS = "games.azul"
SECRET = "secret.txt"
REPORT = "report.html"
STANDINGS_JSON = "standings.json"
STANDINGS_CSV = "standings.csv"
FORFEITS = "forfeits.txt"
_FILES = (RESULTS, RECORDS, SECRET, REPORT, STANDINGS_JSON, STANDINGS_CSV, FORFEITS)
_FIRST_PRIVATE = ("lock", "secret.json", "files.json", "entrants")  # written before the manifest


@dataclass(frozen=True)
class TournamentManifest:
    """What is fixed before the first game. `excluded` maps a name to the reason.

    `directory` is where the command ran, and so where an entrant with no folder is found. `unread`
    has the paths of the excluded entries that could not be read. `archives` has the SHA-256 hash of
    each entrant's zip file by name, and is None if the release that began it took no zip files. A
    `public` manifest is that of a copy made by --publish.
    """

    name: str
    plan: Plan
    entrants: list[dict[str, Any]]
    excluded: dict[str, str]
    secret_hash: str
    seeded: bool
    directory: str
    unread: list[str]
    archives: dict[str, str] | None = None
    public: bool = False

    @property
    def names(self) -> list[str]:
        return [entrant["name"] for entrant in self.entrants]


def file_name(name: str) -> str:
    """A file's name for an entrant, which suits every system and differs from a namesake's."""
    encoding = sys.getfilesystemencoding()
    legible = re.sub(r"\W+", "_", name.encode(encoding, "replace").decode(encoding))[:40]
    return f"{legible}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


class TournamentFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.private = path / "private"
        self.unpacked = self.private / "entrants"

    @property
    def started(self) -> bool:
        return (self.path / MANIFEST).exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the folder if need be, and keeps other runs out. The lock dies with its process."""
        if not self.started:
            taken = [name for name in _FILES if (self.path / name).exists()]
            if any(path.name not in _FIRST_PRIVATE for path in self.private.glob("[!.]*")):
                taken.append(self.private.name)
            if taken:
                raise TournamentError(
                    f"{self.path} holds {taken[0]} but no {MANIFEST}: choose another --out"
                )
        elif self.manifest().public:
            raise TournamentError(f"{self.path} is a published copy: choose another --out")
        self.private.mkdir(0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.private / "lock").acquire(blocking=False)
        except Timeout:
            raise TournamentError(f"another run is using {self.path}") from None
        with lock:
            yield

    def create(
        self, manifest: TournamentManifest, secret: bytes, files: dict[str, dict[str, str]]
    ) -> None:
        self.keep("secret", secret.hex())
        self.keep("files", files)
        self.write_manifest(manifest)

    def write_manifest(self, manifest: TournamentManifest) -> None:
        data = {
            "azul_tournament": VERSION,
            "name": manifest.name,
            "secret_hash": manifest.secret_hash,
            "seeded": manifest.seeded,
            "settings": manifest.plan.to_json(),
            "directory": manifest.directory,
            "entrants": manifest.entrants,
            "excluded": manifest.excluded,
            "unread": manifest.unread,
            "archives": manifest.archives,
            "public": manifest.public,
        }
        self.write(MANIFEST, [json.dumps(data, indent=2), "\n"])

    def manifest(self) -> TournamentManifest:
        if not self.started:
            raise TournamentError(f"{self.path} is not a tournament's folder: it has no {MANIFEST}")
        with self._damage(MANIFEST):
            data = json.loads((self.path / MANIFEST).read_bytes())
            if data["azul_tournament"] > VERSION:
                raise TournamentError(f"{self.path} was made by a newer version of azul-arena")
            return TournamentManifest(
                data["name"],
                Plan.from_json(data["settings"]),
                data["entrants"],
                data["excluded"],
                data["secret_hash"],
                data["seeded"],
                data["directory"],
                data.get("unread", []),
                data.get("archives"),
                data.get("public", False),
            )

    def keep(self, name: str, value: object) -> None:
        """Stores something that only the organizer may read."""
        self.write(f"private/{name}.json", [json.dumps(value, indent=2), "\n"], 0o600)

    def kept(self, name: str, default: object = None) -> Any:
        path = self.private / f"{name}.json"
        if default is not None and not path.exists():
            return default
        with self._damage(f"private/{path.name}"):
            return json.loads(path.read_bytes())

    def secret(self) -> bytes:
        if published := self.published_secret():
            return published
        with self._damage("private/secret.json"):
            return self._promised(self.kept("secret"))

    def published_secret(self) -> bytes | None:
        """The secret, if the tournament is over."""
        if not (self.path / SECRET).exists():
            return None
        with self._damage(SECRET):
            return self._promised((self.path / SECRET).read_text())

    def publish_secret(self) -> None:
        self.write(SECRET, [self.secret().hex(), "\n"])

    def results(self) -> Iterator[StoredGame]:
        """The stored games, as a stream."""
        if not (self.path / RESULTS).exists():
            return
        with (self.path / RESULTS).open("rb") as file:
            size = 0
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    return
                try:
                    played = StoredGame.from_line(line)
                    if played.game != number:
                        raise ValueError(f"it holds game {played.game}")
                    _, end = played.record
                except (ValueError, TypeError) as error:
                    raise self.damaged(f"{RESULTS}:{number}", error) from None
                if end > size and end > (size := (self.path / RECORDS).stat().st_size):
                    if (self.path / SECRET).exists():
                        raise self.damaged(RECORDS, f"it ends before game {number}")
                    return  # a power cut kept the line, but not the record
                yield played

    def result(self, number: int) -> StoredGame | None:
        return next((played for played in self.results() if played.game == number), None)

    def record(self, played: StoredGame) -> str:
        start, end = played.record
        with (self.path / RECORDS).open("rb") as file, self._damage(RECORDS):
            file.seek(start)
            return file.read(end - start).decode()

    @contextmanager
    def appending(self, last: StoredGame | None) -> Iterator["GameAppender"]:
        """Drops whatever follows the `last` stored game, and opens the log there."""
        with (
            (self.path / RESULTS).open("a+b") as results,
            (self.path / RECORDS).open("ab") as games,
        ):
            results.seek(0)
            results.truncate(sum(len(results.readline()) for _ in range(last.game if last else 0)))
            results.seek(0, os.SEEK_END)
            end = games.truncate(last.record[1] if last else 0)
            yield GameAppender(results, games, end)
            os.fsync(games.fileno())
            os.fsync(results.fileno())

    def write(self, name: str, parts: Iterable[str], mode: int = 0o666) -> None:
        """Replaces a file whole, or not at all."""
        path = self.path / name
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode)
            with os.fdopen(descriptor, "w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(parts)
                file.flush()
                os.fsync(descriptor)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def damaged(self, where: str, why: object) -> TournamentError:
        return TournamentError(f"{self.path / where} is damaged: {why}")

    def _promised(self, text: str) -> bytes:
        secret = bytes.fromhex(text)
        if secret_hash(secret).hex() != self.manifest().secret_hash:
            raise ValueError(f"it does not match the hash in {MANIFEST}")
        return secret

    @contextmanager
    def _damage(self, where: str) -> Iterator[None]:
        try:
            yield
        except KeyError as error:
            raise self.damaged(where, f"it lacks {error}") from None
        except (ValueError, TypeError) as error:
            raise self.damaged(where, error) from None


class GameAppender:
    """Appends games. A record is written before the line that points to it."""

    def __init__(self, results: IO[bytes], records: IO[bytes], end: int) -> None:
        self._results, self._records, self._end = results, records, end

    def append(self, games: list[tuple[StoredGame, str]]) -> None:
        for played, record in games:
            size = self._records.write(f"# game {played.game}\n{record}\n".encode())
            played.record = [self._end, self._end + size]
            self._end += size
        self._records.flush()
        self._results.writelines(played.to_line() for played, _ in games)
        self._results.flush()
