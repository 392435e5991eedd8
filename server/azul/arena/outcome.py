"""A game to play, and how it went. All of it pickles."""

from dataclasses import dataclass

from azul.match import Result, Settings
from azul.players.entrant import Entrant


@dataclass(slots=True)
class Pairing:
    """One entrant a seat, in seat order."""

    entrants: tuple[Entrant, ...]
    settings: Settings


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
    """`seconds`, `longest` and `moves` are a seat's total time, slowest move and own moves."""

    record: str
    result: Result
    seconds: list[float]
    longest: list[float]
    moves: list[int]
    forfeits: list[ForfeitReport]
