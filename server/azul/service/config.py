"""A server's settings and limits."""

import ipaddress
from dataclasses import dataclass, field
from pathlib import Path

from azul.players.processes.cores import cores

MAX_MESSAGE_BYTES = 2**20
MAX_RECORD_CHARACTERS = 100_000
MAX_SPEC_CHARACTERS = 256
MAX_ROUNDS = 200
MAX_LABELS = 16
MAX_EXPIRE_SECONDS = 3650 * 24 * 3600
# What one address may have of a server beyond loopback, unless a setting says otherwise.
RATE = 1000  # requests a second
PER_ADDRESS = 5000  # unfinished matches, and as many open streams


class ServingError(Exception):
    """The server can't start. The text is a sentence for its operator."""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Listening:
    """Where calls that carry keys or tokens arrive, and what keeps those secret on the way."""

    host: str = "127.0.0.1"
    port: int = 50051
    unix: Path | None = None  # serves gRPC here, in place of `port`
    shares_ports: bool = False  # true for each of the servers that `--processes` runs
    tls_cert: Path | None = None
    tls_key: Path | None = None
    behind_proxy: bool = False  # a proxy does the TLS, and says which address each call is from

    @property
    def beyond_loopback(self) -> bool:
        return self.unix is None and not is_loopback(self.host)

    @property
    def tls(self) -> tuple[Path, Path] | None:
        return (self.tls_cert, self.tls_key) if self.tls_cert and self.tls_key else None

    @property
    def has_secrets(self) -> bool:
        return True

    @property
    def local_only(self) -> bool:
        """Whether all that keeps strangers out is that they are on other machines."""
        return False

    def check(self) -> None:
        """Raises `ServingError` for settings that are unsafe, or that contradict each other."""
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ServingError("give --tls-cert and --tls-key together")
        if self.beyond_loopback and self.has_secrets and not (self.tls or self.behind_proxy):
            raise ServingError(
                f"{self.host} is beyond loopback, so keys and tokens need TLS: give --tls-cert and"
                " --tls-key, or --behind-proxy if a proxy in front of this server does the TLS"
            )


@dataclass(frozen=True)
class Config(Listening):
    """What `azul serve` takes as flags; docs/apps/operating.md explains each."""

    http_port: int | None = None
    metrics_port: int | None = None
    allowed_origins: tuple[str, ...] = ()
    table: bool = True
    front_page: str = "index.html"  # the web table's file that is served at /
    wheels: Path | None = None  # a folder that is served at /wheels/, with no key
    drain_seconds: float = 0.0

    data: Path | None = None  # None keeps nothing
    database: str = field(default="", repr=False)  # a PostgreSQL URL, in place of `data`
    sync: str = "full"
    league: bool = False

    api_key: str = field(default="", repr=False)
    admin_key: str = field(default="", repr=False)
    open: bool = False

    test_mode: bool = False
    expose_test_mode: bool = False
    stop_clocks: bool = False

    analysis: bool = True
    workers: int = field(default_factory=lambda: min(8, max(2, cores())))

    max_matches: int = 50_000
    max_streams: int = 50_000
    max_think_seconds: float = 10.0
    max_bot_wait_seconds: float = 5.0  # 0 is no limit
    max_analysis_seconds: float = 5.0
    # For one address. 0 is no limit; None is a default beyond loopback, and no limit on it.
    max_rate: float | None = None
    max_matches_per_address: int | None = None
    max_streams_per_address: int | None = None

    idle_seconds: float = 300.0
    expire_seconds: float = 3 * 24 * 3600.0
    resume_seconds: float = 5.0

    @property
    def beyond_loopback(self) -> bool:
        uses_host = self.unix is None or self.http_port is not None
        return uses_host and not is_loopback(self.host)

    @property
    def exposed(self) -> bool:
        """Whether another machine can reach the API."""
        return self.beyond_loopback or self.behind_proxy

    @property
    def has_secrets(self) -> bool:
        return bool(self.api_key or self.admin_key)

    @property
    def local_only(self) -> bool:
        return not (self.exposed or self.api_key or self.open)

    @property
    def kind(self) -> str:
        """A database belongs to one kind of server, and the others refuse it."""
        return "test" if self.test_mode else "league" if self.league else "app"

    @property
    def data_shown(self) -> str | None:
        """Where the matches are kept, with no password in it."""
        if self.database:
            from azul.store.postgres.address import shown

            return shown(self.database)
        return str(self.data.absolute()) if self.data else None

    def check(self) -> None:
        if self.exposed and self.test_mode and not self.expose_test_mode:
            raise ServingError(
                "test mode lets any caller control any match, so it stays on loopback"
                " unless you add --expose-test-mode"
            )
        if self.stop_clocks and not self.test_mode:
            raise ServingError("--stop-clocks is for tests: add --test-mode")
        if self.exposed and not self.api_key and not self.open:
            where = "behind a proxy" if self.behind_proxy else f"on {self.host}, beyond loopback"
            raise ServingError(
                f"the server is {where}: give an API key with --api-key,"
                " or let anyone in with --open"
            )
        if self.open and self.api_key:
            raise ServingError("give --open or --api-key (or AZUL_API_KEY), not both")
        if self.admin_key and self.admin_key == self.api_key:
            raise ServingError("--admin-key must differ from --api-key")
        for flag, key in (("--api-key", self.api_key), ("--admin-key", self.admin_key)):
            if not all("!" <= character <= "~" for character in key):
                raise ServingError(f"{flag} travels in a header: use ASCII with no spaces")
        if self.sync not in ("normal", "full"):
            raise ServingError("--sync must be normal or full")
        super().check()
