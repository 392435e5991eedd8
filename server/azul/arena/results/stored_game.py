"""One finished game, as a line of results.jsonl."""

import json
from dataclasses import dataclass
from typing import TypedDict

from azul.arena.setup.plan import Fixture
from azul.games.outcome import Outcome

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class StoredForfeit(TypedDict):
    seat: int
    reason: str
    detail: str
    turn: int
    position: str
    stderr: str
    retry: str


@dataclass
class StoredGame:
    """The lists are by seat. `record` is the span of bytes in games.azul, once it is stored."""

    game: int
    deal: str
    entrants: list[int]
    scores: list[int]
    ranks: list[int]
    ending: str
    moves: list[int]
    microseconds: list[int]
    longest: list[int]
    forfeits: list[StoredForfeit]
    record: list[int]

    @classmethod
    def of(cls, fixture: Fixture, deal: str, outcome: Outcome) -> "StoredGame":
        result = outcome.result
        # A report's `replay` is left out, since it holds the game's secret.
        forfeits = [
            StoredForfeit(
                seat=report.seat,
                reason=report.reason,
                detail=report.detail,
                turn=report.turn,
                position=report.position,
                stderr=report.stderr,
                retry=report.retry,
            )
            for report in outcome.forfeits
        ]
        return cls(
            fixture.number,
            deal,
            list(fixture.entrants),
            result.scores,
            result.ranks,
            result.ending,
            outcome.moves,
            [int(seconds * 1e6) for seconds in outcome.seconds],
            [int(seconds * 1e6) for seconds in outcome.longest],
            forfeits,
            [],
        )

    def to_line(self) -> bytes:
        return f"{_encode(vars(self))}\n".encode()

    @classmethod
    def from_line(cls, line: bytes) -> "StoredGame":
        return cls(**json.loads(line.decode()))

    @property
    def points(self) -> list[float]:
        """By seat: 1 for each seat that it finished ahead of, and 1/2 for each level with it."""
        ranks = self.ranks
        return [len(ranks) - rank - (ranks.count(rank) - 1) / 2 for rank in ranks]
