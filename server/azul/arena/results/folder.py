"""A tournament's folder: a stored format, described in docs/competitions/tournaments.md.

Games are stored in scheduled order, so the finished ones are always the first N. A game counts once
its line in results.jsonl is whole, and whatever follows the last such line is dropped on resuming.
"""

import hashlib
import json
import os
import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

from filelock import FileLock, Timeout

from azul.arena.results.flushing import make_folder, write_text
from azul.arena.results.stored_game import StoredGame
from azul.arena.setup.entry_list import REMOTE, TOURNAMENT_MANIFEST
from azul.arena.setup.plan import Fixture, Plan, TournamentError, deal_label, game_secret
from azul.files import flush, flush_folder
from azul.rules import new_secret, secret_hash
from azul.stats.schedule import rotated

VERSION = 2
MANIFEST = TOURNAMENT_MANIFEST
RESULTS = "results.jsonl"
RECORDS = "games.azul"
SECRET = "secret.txt"
REPORT = "report.html"
STANDINGS_JSON = "standings.json"
STANDINGS_CSV = "standings.csv"
FORFEITS = "forfeits.txt"
_FILES = (RESULTS, RECORDS, SECRET, REPORT, STANDINGS_JSON, STANDINGS_CSV, FORFEITS)
# Written before the manifest.
_FIRST_PRIVATE = ("lock", "secret.json", "files.json", "hidden.json", "entrants")


class Extension(NamedTuple):
    """The games `after` this many were added when the secret was out, so they have their own."""

    after: int
    secret_hash: str


@dataclass(frozen=True)
class TournamentManifest:
    """What is fixed before the first game. `excluded` maps a name to the reason.

    `directory` is where the command ran, and so where an entrant with no folder is found. `unread`
    has the paths of the excluded entries that could not be read. `archives` has the SHA-256 hash of
    each entrant's zip file by name, and is None if the release that began it took no zip files. A
    `public` manifest is that of a copy made by --publish. An entrant's `same_as` is the index of
    an earlier one that is the very same bot.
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
    extensions: list[Extension] = field(default_factory=list)
    version: int = VERSION

    @property
    def names(self) -> list[str]:
        return [entrant["name"] for entrant in self.entrants]

    @property
    def secret_hashes(self) -> list[str]:
        return [self.secret_hash, *(extension.secret_hash for extension in self.extensions)]

    def part_of(self, game: int) -> int:
        """Which of the secrets deals this game."""
        return sum(game > extension.after for extension in self.extensions)

    def deal_label(self, fixture: Fixture, run: int) -> str:
        """The games of a set share their deals, with two exceptions.

        A remote entrant could remember a deal, also from before an interruption. And where the same
        bot sits in several seats, moving everyone on by a seat may give the very same game.
        """
        number, table = fixture
        if self._remote and not self._remote.isdisjoint(table):
            return deal_label(number, self.plan.seats, run)
        if self._same_as:
            bots = tuple(self._same_as.get(entrant, entrant) for entrant in table)
            if any(rotated(bots, turns) == bots for turns in range(1, len(bots))):
                return f"game/{number}"
        return deal_label(number, self.plan.seats)

    @cached_property
    def _remote(self) -> set[int]:
        return {i for i, entrant in enumerate(self.entrants) if entrant["bot"] == str(REMOTE)}

    @cached_property
    def _same_as(self) -> dict[int, int]:
        return {
            i: entrant["same_as"] for i, entrant in enumerate(self.entrants) if "same_as" in entrant
        }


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
        make_folder(self.private, 0o700)
        try:
            lock = FileLock(self.private / "lock").acquire(blocking=False)
        except Timeout:
            raise TournamentError(f"another run is using {self.path}") from None
        with lock:
            yield

    def reporting(self) -> AbstractContextManager[object]:
        """Lets one command at a time write the report, since anyone may look during a run."""
        can_lock = os.access(self.private, os.W_OK)  # a published copy has no such folder
        return FileLock(self.private / "report.lock") if can_lock else nullcontext()

    def create(
        self, manifest: TournamentManifest, secret: bytes, files: dict[str, dict[str, str]]
    ) -> None:
        self.keep("secret", secret.hex())
        self.keep("files", files)
        self.write_manifest(manifest)

    def write_manifest(self, manifest: TournamentManifest) -> None:
        data = {
            "azul_tournament": manifest.version,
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
            "extensions": [extension._asdict() for extension in manifest.extensions],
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
                [Extension(**extension) for extension in data.get("extensions", ())],
                data["azul_tournament"],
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

    def secrets(self) -> list[bytes]:
        """The tournament's secret, and then one for each time that it was extended."""
        if self.published_secret():
            return self._published()
        with self._damage("private/secret.json"):
            return self._promised([self.kept("secret"), *self.kept("later-secrets", [])])

    def secret(self) -> bytes:
        return self.secrets()[0]

    def game_secret(self, played: StoredGame) -> bytes:
        return game_secret(self.secrets()[self.manifest().part_of(played.game)], played.deal)

    def published_secret(self) -> bytes | None:
        """The secret, if the tournament is over."""
        published = self._published()
        return (
            published[0] if published and len(published) > len(self.manifest().extensions) else None
        )

    def publish_secret(self) -> None:
        self.write(SECRET, [f"{secret.hex()}\n" for secret in self.secrets()])

    def extend(self, manifest: TournamentManifest, plan: Plan) -> TournamentManifest:
        """Takes a plan with more games. If the secret is out, they get a new one."""
        extensions = manifest.extensions
        if self.published_secret():
            stored = sum(1 for _ in self.results())
            secret = self.secret() if manifest.seeded else new_secret()
            self.keep("later-secrets", [it.hex() for it in (*self.secrets()[1:], secret)])
            extensions = [*extensions, Extension(stored, secret_hash(secret).hex())]
            if (standings := self.path / STANDINGS_JSON).exists():
                self.write(f"standings-after-{stored}.json", [standings.read_text("utf-8")])
        longer = replace(manifest, plan=plan, extensions=extensions)
        self.write_manifest(longer)
        return longer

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
                    if self.published_secret():
                        raise self.damaged(RECORDS, f"it ends before game {number}")
                    return  # a power cut kept the line, but not the record
                yield played

    def result(self, number: int) -> StoredGame | None:
        """Found by halving, so that the last game of a million comes as quickly as the first."""
        if not (self.path / RESULTS).exists():
            return None
        with (self.path / RESULTS).open("rb") as file, self._damage(RESULTS):

            def game_after(offset: int) -> StoredGame | None:
                file.seek(offset)
                line = file.readline() if offset == 0 or file.readline() else b""
                return StoredGame.from_line(line) if line.endswith(b"\n") else None

            def is_reached(offset: int) -> bool:
                return (found := game_after(offset)) is None or found.game >= number

            played = game_after(bisect_left(range(file.seek(0, os.SEEK_END)), True, key=is_reached))
        return played if played and played.game == number else None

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
            flush_folder(self.path)
            yield GameAppender(results, games, end)

    def write(self, name: str, parts: Iterable[str], mode: int = 0o666) -> None:
        write_text(self.path / name, parts, mode)

    def damaged(self, where: str, why: object) -> TournamentError:
        return TournamentError(f"{self.path / where} is damaged: {why}")

    def _published(self) -> list[bytes]:
        if not (self.path / SECRET).exists():
            return []
        with self._damage(SECRET):
            return self._promised((self.path / SECRET).read_text().split() or [""])

    def _promised(self, texts: list[str]) -> list[bytes]:
        secrets, hashes = list(map(bytes.fromhex, texts)), self.manifest().secret_hashes
        if any(secret_hash(it).hex() != due for it, due in zip(secrets, hashes, strict=False)):
            raise ValueError(f"it does not match the hash in {MANIFEST}")
        return secrets[: len(hashes)]

    @contextmanager
    def _damage(self, where: str) -> Iterator[None]:
        try:
            yield
        except KeyError as error:
            raise self.damaged(where, f"it lacks {error}") from None
        except (ValueError, TypeError) as error:
            raise self.damaged(where, error) from None


class GameAppender:
    """Appends games. A record is on the disk before the line that points to it."""

    def __init__(self, results: IO[bytes], records: IO[bytes], end: int) -> None:
        self._results, self._records, self._end = results, records, end

    def append(self, games: list[tuple[StoredGame, str]]) -> None:
        for played, record in games:
            size = self._records.write(f"# game {played.game}\n{record}\n".encode())
            played.record = [self._end, self._end + size]
            self._end += size
        flush(self._records)
        self._results.writelines(played.to_line() for played, _ in games)
        flush(self._results)
