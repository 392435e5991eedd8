"""One finished game, as a line of results.jsonl."""

import json
from dataclasses import dataclass, field
from typing import TypedDict

from azul.arena.setup.plan import Fixture
from azul.games.outcome import ForfeitReport, Outcome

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
    """The lists are by seat. `record` is the span of bytes in games.azul, once it is stored.

    `repeats` is whether an earlier game of its set went just the same. That, `warnings` and
    `counts` are stored only where there are any.
    """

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
    warnings: list[StoredForfeit] = field(default_factory=list)
    counts: list[dict[str, int]] = field(default_factory=list)
    repeats: bool = False

    @classmethod
    def of(cls, fixture: Fixture, deal: str, outcome: Outcome) -> "StoredGame":
        result = outcome.result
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
            list(map(_stored, outcome.forfeits)),
            [],
            list(map(_stored, outcome.warnings)),
            outcome.counts,
        )

    def to_line(self) -> bytes:
        fields = vars(self).copy()
        for key in ("warnings", "counts", "repeats"):
            if not fields[key]:
                del fields[key]
        return f"{_encode(fields)}\n".encode()

    @classmethod
    def from_line(cls, line: bytes) -> "StoredGame":
        return cls(**json.loads(line.decode()))

    @property
    def points(self) -> list[float]:
        """By seat: 1 for each seat that it finished ahead of, and 1/2 for each level with it."""
        ranks = self.ranks
        return [len(ranks) - rank - (ranks.count(rank) - 1) / 2 for rank in ranks]


def _stored(report: ForfeitReport) -> StoredForfeit:
    """Its `replay` is left out, since that holds the game's secret."""
    return StoredForfeit(
        seat=report.seat,
        reason=report.reason,
        detail=report.detail,
        turn=report.turn,
        position=report.position,
        stderr=report.stderr,
        retry=report.retry,
    )
