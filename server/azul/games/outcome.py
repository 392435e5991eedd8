"""A game to play, and how it went. All of it pickles, and what every game sends does so tersely."""

from dataclasses import dataclass, field
from typing import Any

from azul.games.thoughts import Thought
from azul.match import Entry, Match, Result, Settings
from azul.players.entrants.entrant import Entrant
from azul.rules import bot_seed


@dataclass(slots=True)
class Pairing:
    """One entrant a seat, in seat order. `extra_seconds` adds to each one's limit for a move.

    In a tournament, `number` is the game's and `deal` is the label of its deals.
    """

    entrants: tuple[Entrant, ...]
    settings: Settings
    extra_seconds: tuple[float, ...] = ()
    number: int = 0
    deal: str = ""

    def new_match(self) -> Match:
        match = Match(self.settings)
        for entrant in self.entrants:
            match.join(entrant.name)
        return match

    def __reduce__(self) -> tuple[object, ...]:
        return Pairing, (self.entrants, self.settings, self.extra_seconds, self.number, self.deal)


@dataclass(frozen=True, slots=True)
class ForfeitReport:
    """Why a seat forfeited or was warned, and two shell commands that show it again.

    `replay` plays the whole game anew, so it holds the game's secret. `retry` gives only this bot
    its turns up to this one, with the random seed that it had.
    """

    seat: int
    name: str
    reason: str
    detail: str
    turn: int
    position: str
    stderr: str
    replay: str
    retry: str


@dataclass(slots=True)
class Outcome:
    """`seconds`, `longest` and `moves` are a seat's total time, slowest move and own moves.

    `counts` has what each seat's bot counted, and is empty if none did. `thoughts`, `settings` and
    `log` are there only if logs are kept. Show a thought only to the owner of its seat.
    """

    record: str
    result: Result
    seconds: list[float]
    longest: list[float]
    moves: list[int]
    forfeits: list[ForfeitReport]
    thoughts: list[Thought] = field(default_factory=list)
    warnings: list[ForfeitReport] = field(default_factory=list)
    counts: list[dict[str, int]] = field(default_factory=list)
    settings: Settings | None = None
    log: list[Entry] = field(default_factory=list)

    def match(self) -> Match:
        """The finished match, with its clock, its secret and each move's time."""
        assert self.settings is not None, "it needs logs to be kept"
        return Match(self.settings, self.log)

    @property
    def seeds(self) -> list[int]:
        """The random seed of each seat's bot."""
        assert self.settings is not None, "it needs logs to be kept"
        return [bot_seed(self.settings.secret, seat) for seat in range(len(self.moves))]

    def __reduce__(self) -> tuple[object, ...]:
        end = self.result
        result = end.ending, end.scores, end.winners, end.ranks, end.forfeits
        usual = self.record, result, self.seconds, self.longest, self.moves, self.forfeits
        rare = self.thoughts, self.warnings, self.counts, self.settings, self.log
        return _unpickle, (*usual, *rare) if any(rare) else usual


def _unpickle(record: str, result: tuple[Any, ...], *rest: Any) -> Outcome:
    return Outcome(record, Result(*result), *rest)
