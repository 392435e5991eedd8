"""The settings that decide a tournament's results, and the games that follow from them."""

import hmac
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from azul.games.setup import STARTUP_SECONDS
from azul.games.thoughts import MOST_LOG_BYTES
from azul.match import Clock, Settings
from azul.rules import Rules
from azul.stats import schedule
from azul.stats.sprt import Sprt

FORMATS = ("round-robin", "gauntlet", "swiss")
MAX_ENTRANTS = 1000
MAX_GAMES = 100_000_000
MAX_LOG_KB = MOST_LOG_BYTES // 1024
_DEFAULT_GAMES_EACH = 100
_MOVES_A_GAME = {2: 56, 3: 76, 4: 96}  # by seats, for a game of five or six rounds


class TournamentError(Exception):
    """The organizer must change something, and the message says what."""


class Fixture(NamedTuple):
    """One game of the schedule. `number` counts from 1."""

    number: int
    entrants: schedule.Group


@dataclass(frozen=True)
class AskedSize:
    """How long the organizer wants a tournament to be."""

    games: int | None = None
    games_per_pair: int | None = None
    rounds: int | None = None


@dataclass(frozen=True)
class Plan:
    """`sandbox` holds the sandbox's limits, and `trusted` names the entrants that run outside it.

    `async_seconds` is an `async` bot's limit for a move, if it has one of its own. `games` and
    `rounds` are set by `sized`.
    """

    format: str = "round-robin"
    seats: int = 2
    rules: Rules = field(default_factory=Rules)
    clock: Clock = field(default_factory=lambda: Clock(1.0))
    startup_seconds: float = STARTUP_SECONDS
    sandbox: dict[str, int] | None = None
    sprt: Sprt | None = None
    games: int = 0
    rounds: int = 1
    warnings: int = 0
    trusted: tuple[str, ...] = ()
    async_seconds: float = 0.0

    def settings(self, secret: bytes) -> Settings:
        return Settings(self.seats, secret, self.rules, clock=self.clock, warnings=self.warnings)

    def confines(self, name: str) -> bool:
        return self.sandbox is not None and name not in self.trusted

    def continues(self, shorter: "Plan") -> bool:
        """Whether its schedule is the other's, and then more. A Swiss can only get more rounds."""
        if self.format == "swiss" and self.games * shorter.rounds != shorter.games * self.rounds:
            return False
        return self.games > shorter.games

    def to_json(self) -> dict[str, Any]:
        rare = {
            "warnings": self.warnings,
            "trusted": list(self.trusted),
            "async_seconds": self.async_seconds,
        }
        return {
            "format": self.format,
            "seats": self.seats,
            "games": self.games,
            "rounds": self.rounds,
            "rules": str(self.rules),
            "seconds": self.clock.move_seconds,
            "reserve_seconds": self.clock.reserve_seconds,
            "increment_seconds": self.clock.increment_seconds,
            "startup_seconds": self.startup_seconds,
            "sandbox": self.sandbox,
            "sprt": asdict(self.sprt) if self.sprt else None,
        } | {key: value for key, value in rare.items() if value}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Plan":
        limits = (data["seconds"], data["reserve_seconds"], data["increment_seconds"])
        return cls(
            data["format"],
            data["seats"],
            Rules.parse(data["rules"]),
            Clock(*limits),
            data["startup_seconds"],
            data["sandbox"],
            Sprt(**data["sprt"]) if data["sprt"] else None,
            data["games"],
            data["rounds"],
            data.get("warnings", 0),
            tuple(data.get("trusted", ())),
            data.get("async_seconds", 0.0),
        )

    def sized(self, size: AskedSize, entrants: int) -> "Plan":
        """This plan with the smallest balanced number of games that is no less than was asked."""
        if not self.seats <= entrants <= MAX_ENTRANTS:
            raise TournamentError(
                f"{self.seats} seats need from {self.seats} to {MAX_ENTRANTS} entrants,"
                f" not {entrants} (a bot may be named twice)"
            )
        if size.games and size.games_per_pair:
            raise TournamentError("give games or games per pair, not both")
        if size.rounds and self.format != "swiss":
            raise TournamentError("only the swiss format has rounds")
        seats, rounds = self.seats, 1
        factor, default = (
            self.games_for_one_a_pair(entrants),
            _DEFAULT_GAMES_EACH * entrants / seats,
        )
        # After each `lap` sets, every entrant has played equally often.
        if self.format == "swiss":
            rounds = size.rounds or min(entrants - 1, math.ceil(math.log2(entrants)) + 3)
            factor = lap = entrants // seats * rounds
        elif self.format == "gauntlet":
            lap, default = schedule.gauntlet_lap(entrants, seats), _DEFAULT_GAMES_EACH * factor
        else:
            lap = schedule.round_robin_lap(entrants, seats)
        wanted = size.games or (size.games_per_pair or 0) * factor or default
        games = math.ceil(round(wanted / (lap * seats), 9)) * lap * seats
        if games > MAX_GAMES:
            raise TournamentError(f"that makes {games:,} games, and the limit is {MAX_GAMES:,}")
        return replace(self, games=games, rounds=rounds)

    def games_for_one_a_pair(self, entrants: int) -> float:
        """In a round robin or a gauntlet, the games that give each pair one, on average."""
        if self.format == "gauntlet":
            return (entrants - 1) / (self.seats - 1)
        return math.comb(entrants, 2) / math.comb(self.seats, 2)

    def stages(
        self, entrants: int, best_first: Callable[[], Sequence[int]]
    ) -> Iterator[Iterator[Fixture]]:
        """The games in scheduled order. A stage must be over before the next is asked for."""
        order, games = schedule.SeatOrder(), self.games // self.rounds
        swiss = schedule.Swiss(self.seats)
        tables: Iterable[schedule.Group]
        for stage in range(self.rounds):
            if self.format == "swiss":
                paired = swiss.next_round(best_first())
                tables = (table for _ in range(games) for table in paired)
            elif self.format == "gauntlet":
                tables = schedule.gauntlet(entrants, self.seats)
            else:
                tables = schedule.round_robin(entrants, self.seats)
            seatings = (
                schedule.rotated(table, turns)
                for table in map(order.arrange, tables)
                for turns in range(self.seats)
            )
            numbered = enumerate(islice(seatings, games), stage * games + 1)
            yield map(Fixture._make, numbered)

    @property
    def seconds_a_game(self) -> float:
        """About how long a game lasts if every bot uses all its time."""
        clock, moves = self.clock, _MOVES_A_GAME[self.seats]
        reserves = clock.reserve_seconds * self.seats + clock.increment_seconds * moves
        return min(filter(None, (clock.move_seconds * moves, reserves)), default=0.0)


def deal_label(game: int, seats: int, run: int | None = None) -> str:
    """Names a game's deals. The games of a set share them, but with `run` each has its own."""
    return f"set/{(game - 1) // seats + 1}" if run is None else f"game/{game}/run/{run}"


def game_secret(secret: bytes, label: str) -> bytes:
    return hmac.digest(secret, label.encode(), "sha256")
