"""`league.toml`: the terms that an organizer sets. docs/competitions/league.md explains each key."""

import json
import re
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated

from azul.arena.setup.toml_keys import RuleSet, Seconds, Text, TomlKeys, Truth, whole
from azul.league.errors import LeagueError
from azul.match import Clock
from azul.players.entrants.archive import DEFAULT_LIMITS, ArchiveLimits
from azul.players.plugins.spec import PluginSpec, parse_spec
from azul.players.sandbox.bubblewrap import MEMORY_MB, PROCESSES
from azul.rules import Rules

ANCHOR = "greedy"

_BOSSES = ("random", ANCHOR, "champion:level=4", "champion:level=6", "champion:level=8")
_TEMPLATE = """\
# The terms of this league. Restart `azul league serve` after you change them.
name = {name}

# Where entrants reach the pages. Invitations start with it.
# url = "https://league.example.org"

# Whether anyone may see the leaderboard and the games, or only entrants.
public = true

# With a code, anyone who knows it can make an entry on the page.
# sign_up_code = "choose something long"

# When submissions close. With no offset, it is this machine's local time.
# deadline = {year}-12-31T23:59:00

# The games. Seats and rules can't change once a version is handed in.
seats = 2
rules = "official"
seconds = 1.0

# The reference bots on the ladder. Ratings are measured from greedy, which always plays.
bosses = {bosses}

# Python packages that entries may use beside numpy, as pip takes them. They are installed once.
packages = []

submissions_a_day = 20
"""


def _moment(value: object) -> datetime:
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
    public: Truth = True
    sign_up_code: Text | None = None
    deadline: Annotated[datetime, _moment] | None = None

    seats: Annotated[int, whole(2, 4)] = 2
    rules: RuleSet = field(default_factory=Rules)
    seconds: Seconds | None = None
    reserve_seconds: Seconds | None = None
    increment_seconds: Seconds | None = None
    startup_seconds: Seconds = 5.0
    memory_mb: Annotated[int, whole(64, 2**24)] = MEMORY_MB
    processes: Annotated[int, whole(4, 4096)] = PROCESSES

    bosses: tuple[Text, ...] = _BOSSES
    margin: Annotated[int, whole(5, 1000)] = 40

    packages: tuple[Text, ...] = ()
    submissions_a_day: Annotated[int, whole(1, 10_000)] = 20
    unrated_games_a_day: Annotated[int, whole(0, 10_000)] = 100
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
    def boss_names(self) -> list[str]:
        """A boss is named by its specification. The anchor comes first."""
        return list(dict.fromkeys(str(parse_spec(boss)) for boss in [ANCHOR, *self.bosses]))


def template(name: str) -> str:
    title = json.dumps(name, ensure_ascii=False)
    return _TEMPLATE.format(name=title, year=date.today().year + 1, bosses=json.dumps(_BOSSES))


def read_settings(path: Path) -> LeagueSettings:
    try:
        settings = LeagueSettings.read(path)
        if settings.increment_seconds and not settings.reserve_seconds:
            raise ValueError("increment_seconds needs reserve_seconds")
        if settings.url and not re.match(r"https?://\S+$", settings.url):
            raise ValueError("url must start with https:// or http://")
        for name in settings.boss_names:
            if not isinstance(parse_spec(name), PluginSpec):
                raise ValueError(f"the boss {name} is not an installed bot: see `azul bots`")
    except ValueError as error:
        raise LeagueError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    return settings
