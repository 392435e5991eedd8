"""`league.toml`: what an organizer sets. docs/competitions/league.md explains each key."""

import json
import re
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated

from azul.arena.setup.toml_keys import RuleSet, Seconds, Text, TomlKeys, Truth, whole
from azul.league.errors import LeagueError
from azul.league.terms import Terms
from azul.match import Clock
from azul.players.entrants.archive import DEFAULT_LIMITS, ArchiveLimits
from azul.players.plugins.spec import PluginSpec, parse_spec
from azul.players.sandbox.bubblewrap import MEMORY_MB, PROCESSES
from azul.rules import Rules
from azul.text import check_name

ANCHOR = "greedy"

_SUFFIX = r"(?i:\.(zip|py)$)"
_PATH = re.compile(rf"[^:]*(/|{_SUFFIX})")
_BOSSES = ("random", ANCHOR, "champion:level=4", "champion:level=6", "champion:level=8")
_TEMPLATE = """\
# The terms of this league. Restart `azul league serve` after you change them.
name = {name}

# Where entrants reach the pages. Invitations start with it.
# url = "https://league.example.org"

# Whether anyone may see the leaderboard and the games, or only entrants.
public = false

# Whether entrants see each other by made-up names, in place of their real ones.
aliases = false

# With a code, anyone who knows it can make an entry on the page.
# sign_up_code = "choose something long"

# When submissions close. With no offset, it is this machine's local time.
# deadline = {year}-12-31T23:59:00

# The games. Seats and rules can't change once a version is handed in.
seats = 2
rules = "official"
seconds = 1.0

# So many late or illegal moves in a game are replaced by a plain one, before the next forfeits.
warnings = 0

# The reference bots on the ladder. Ratings are measured from greedy, which always plays.
# A folder or a zip of your own is given by its path from here, such as "./staff".
bosses = {bosses}

# Python packages that entries may use beside numpy, as pip takes them. They are installed once.
packages = []

submissions_a_day = 20
"""


def moment(value: object) -> datetime:
    """A day with no time means the end of that day."""
    if isinstance(value, str):
        read = datetime.fromisoformat if ":" in value else date.fromisoformat
        try:
            value = read(value.strip())
        except ValueError:
            value = None
    if isinstance(value, datetime):
        return value.astimezone()
    if isinstance(value, date):
        return datetime.combine(value, time.max).astimezone()
    raise ValueError("must be a time with the year first, such as 2030-12-31T23:59:00")


@dataclass(frozen=True)
class LeagueSettings(TomlKeys):
    name: Text = "League"
    url: Text | None = None
    public: Truth = False
    aliases: Truth = False
    sign_up_code: Text | None = None
    deadline: Annotated[datetime, moment] | None = None
    openid_issuer: Text | None = None
    openid_client_id: Text | None = None
    openid_client_secret: Text | None = field(default=None, repr=False)

    seats: Annotated[int, whole(2, 4)] = 2
    rules: RuleSet = field(default_factory=Rules)
    seconds: Seconds | None = None
    reserve_seconds: Seconds | None = None
    increment_seconds: Seconds | None = None
    warnings: Annotated[int, whole(0, 100)] = 0
    startup_seconds: Seconds = 5.0
    memory_mb: Annotated[int, whole(64, 2**24)] = MEMORY_MB
    processes: Annotated[int, whole(4, 4096)] = PROCESSES

    bosses: tuple[Text, ...] = _BOSSES
    margin: Annotated[int, whole(5, 1000)] = 40

    packages: tuple[Text, ...] = ()
    package_index: Text | None = None
    submissions_a_day: Annotated[int, whole(1, 10_000)] = 20
    unrated_games_a_day: Annotated[int, whole(0, 10_000)] = 100
    analyzed_moves_a_day: Annotated[int, whole(0, 100_000)] = 500
    build_seconds: Seconds = 180.0
    archive_mb: Annotated[int, whole(1, 256)] = DEFAULT_LIMITS.packed_mb
    unpacked_mb: Annotated[int, whole(1, 512)] = DEFAULT_LIMITS.unpacked_mb

    @property
    def clock(self) -> Clock:
        move_seconds = self.seconds or (0.0 if self.reserve_seconds else 1.0)
        return Clock(move_seconds, self.reserve_seconds or 0.0, self.increment_seconds or 0.0)

    @property
    def probe_seconds(self) -> float:
        """The time for a move outside a game, where there is no reserve to draw on."""
        return min(filter(None, (self.clock.move_seconds, self.clock.reserve_seconds)))

    @property
    def archive_limits(self) -> ArchiveLimits:
        return ArchiveLimits(self.archive_mb, self.unpacked_mb)

    @property
    def terms(self) -> Terms:
        limits = self.startup_seconds, self.memory_mb, self.processes
        return Terms(self.seats, self.rules, self.clock, self.warnings, *limits)

    @property
    def boss_paths(self) -> dict[str, Path | None]:
        """By name, the anchor first. An installed bot is named by its specification, and has no
        path. Any other is named by its folder or file."""
        bosses: dict[str, Path | None] = {}
        for text in (ANCHOR, *self.bosses):
            path = Path(text) if _PATH.match(text) else None
            name = check_name(re.sub(_SUFFIX, "", path.name)) if path else _installed(text)
            if bosses.setdefault(name, path) != path:
                raise ValueError(f"two bosses are named {name}: rename the folder or file of one")
        return bosses


def _installed(text: str) -> str:
    spec = parse_spec(text)
    if not isinstance(spec, PluginSpec):
        raise ValueError(f"the boss {text} is neither an installed bot nor a path such as ./staff")
    return str(spec)


def template(name: str) -> str:
    title = json.dumps(name, ensure_ascii=False)
    return _TEMPLATE.format(name=title, year=date.today().year + 1, bosses=json.dumps(_BOSSES))


def for_next_time(text: str) -> str:
    """The text of a league.toml, less what belongs to one run of a league."""
    return re.sub(r"""(?im)^(?=[ \t]*["']?(deadline|sign.up.code)["']?[ \t]*=)""", "# ", text)


def read_settings(path: Path) -> LeagueSettings:
    try:
        settings = LeagueSettings.read(path)
        if settings.increment_seconds and not settings.reserve_seconds:
            raise ValueError("increment_seconds needs reserve_seconds")
        if settings.url and not re.match(r"https?://\S+$", settings.url):
            raise ValueError("url must start with https:// or http://")
        openid = settings.openid_issuer, settings.openid_client_id
        if any((*openid, settings.openid_client_secret)) and not all((*openid, settings.url)):
            raise ValueError("to sign in by OpenID, set openid_issuer, openid_client_id and url")
        _ = settings.boss_paths
    except ValueError as error:
        raise LeagueError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    return settings
