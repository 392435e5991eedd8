"""A league's folder, and the secret from which its tokens are derived."""

import hmac
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from azul.files import flush_folder, write_whole
from azul.league.errors import LeagueError
from azul.league.settings import LeagueSettings, read_settings, template

HTTP_PORT = 8643
SETTINGS = "league.toml"


class AlreadyServed(LeagueError):
    pass


class LeagueFolder:
    """All that lies in `private` is for the organizer's eyes only."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.private = self.path / "private"
        self.database = self.private / "league.sqlite3"
        self.matches = self.private / "matches"
        self.uploads = self.private / "uploads"
        self.cache = self.private / "cache"
        self.added_bosses = self.private / "bosses"
        self.wheels = self.path / "wheels"
        self.final = self.path / "final"
        self._secret_file = self.private / "secret"
        self._organizer_file = self.private / "organizer"
        self._addresses_file = self.private / "serving.json"

    def create(self, settings: str = "") -> None:
        if (self.path / SETTINGS).exists():
            raise LeagueError(f"{self.path} holds a league already")
        self.path.mkdir(parents=True, exist_ok=True)
        write_whole(self.path / SETTINGS, (settings or template(self.path.name)).encode())

    @cached_property
    def settings(self) -> LeagueSettings:
        if not (self.path / SETTINGS).exists():
            raise LeagueError(f"{self.path} has no {SETTINGS}: make one with `azul league init`")
        return read_settings(self.path / SETTINGS)

    @property
    def bosses(self) -> dict[str, Path | None]:
        """Those of the settings, and then those that were made of a version."""
        named = {name: path and self.path / path for name, path in self.settings.boss_paths.items()}
        added = sorted(self.added_bosses.glob("*.zip"))
        return named | {path.stem: path for path in added if path.stem not in named}

    @property
    def secret_files(self) -> list[Path]:
        """Every link is derived from these."""
        return [path for path in (self._secret_file, self._organizer_file) if path.exists()]

    @cached_property
    def _secret(self) -> bytes:
        """It is made at its first use, so that a folder with only `league.toml` is a league."""
        _ = self.settings
        self.private.mkdir(0o700, exist_ok=True)
        with FileLock(self.private / "secret.lock"):
            if not self._secret_file.exists():
                write_whole(self._secret_file, secrets.token_hex(32).encode(), 0o600)
                flush_folder(self.path)
        return self._secret_file.read_bytes().strip()

    def derive(self, purpose: str) -> bytes:
        """A secret for one purpose, which tells nothing about those for other purposes."""
        return hmac.digest(self._secret, purpose.encode(), "sha256")

    def token(self, purpose: str) -> str:
        return self.derive(purpose).hex()[:32]

    @property
    def organizer_token(self) -> str:
        renewed = self._organizer_file.exists()
        return self.token(f"organizer{self._organizer_file.read_text() if renewed else ''}")

    def replace_organizer_token(self) -> None:
        write_whole(self._organizer_file, secrets.token_hex(16).encode(), 0o600)

    @property
    def identity(self) -> str:
        """Tells this league from any other. It is no secret."""
        return self.token("identity")

    def link(self, token: str) -> str:
        """A token follows `#`, so that it reaches no proxy's log."""
        site = self.settings.url or self.addresses().get("url") or f"http://127.0.0.1:{HTTP_PORT}"
        return f"{site.rstrip('/')}/#/join/{token}"

    @contextmanager
    def served(self, wait_seconds: float = 0.0) -> Iterator[None]:
        """Keeps a second server out, or raises `AlreadyServed`. The lock dies with its process."""
        _ = self._secret
        try:
            lock = FileLock(self.private / "server.lock").acquire(timeout=wait_seconds)
        except Timeout:
            raise AlreadyServed(f"another server is running the league in {self.path}") from None
        with lock:
            self._addresses_file.unlink(missing_ok=True)  # left by a server that was killed
            try:
                yield
            finally:
                self._addresses_file.unlink(missing_ok=True)

    def note_addresses(self, addresses: dict[str, Any]) -> None:
        """Lets the organizer's other commands find the running server, and its database."""
        write_whole(self._addresses_file, json.dumps(addresses).encode(), 0o600)

    def addresses(self) -> dict[str, Any]:
        """Empty unless a server runs, or was killed."""
        try:
            return dict(json.loads(self._addresses_file.read_bytes()))
        except FileNotFoundError:
            return {}
