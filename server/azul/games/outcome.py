"""A game to play, and how it went. All of it pickles, and what every game sends does so tersely."""

from dataclasses import dataclass, field

from azul.games.thoughts import Thought
from azul.match import Result, Settings
from azul.players.entrants.entrant import Entrant


@dataclass(slots=True)
class Pairing:
    """One entrant a seat, in seat order."""

    entrants: tuple[Entrant, ...]
    settings: Settings

    def __reduce__(self) -> tuple[object, ...]:
        return Pairing, (self.entrants, self.settings)


@dataclass(frozen=True, slots=True)
class ForfeitReport:
    """Why a seat forfeited, and two shell commands that show it again.

    `replay` plays the whole game anew, so it holds the game's secret. `retry` gives only this bot
    only this position.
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

    `thoughts` is empty unless logs are kept. Show each only to the owner of its seat.
    """

    record: str
    result: Result
    seconds: list[float]
    longest: list[float]
    moves: list[int]
    forfeits: list[ForfeitReport]
    thoughts: list[Thought] = field(default_factory=list)

    def __reduce__(self) -> tuple[object, ...]:
        end = self.result
        result = end.ending, end.scores, end.winners, end.ranks, end.forfeits
        times = self.seconds, self.longest, self.moves
        return _unpickle, (self.record, result, times, self.forfeits, self.thoughts)


def _unpickle(
    record: str,
    result: tuple[str, list[int], list[int], list[int], dict[int, str]],
    times: tuple[list[float], list[float], list[int]],
    forfeits: list[ForfeitReport],
    thoughts: list[Thought],
) -> Outcome:
    return Outcome(record, Result(*result), *times, forfeits, thoughts)
