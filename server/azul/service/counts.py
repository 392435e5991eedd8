"""What the server counts. Plain numbers, so that counting costs a move next to nothing."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field

LATENCY_BOUNDS = (
    0.0005,
    0.001,
    0.0025,
    0.005,
    0.01,
    0.025,
    0.05,
    0.1,
    0.25,
    0.5,
    1,
    2.5,
    5,
    10,
    30,
)


class Latencies:
    """How many calls took up to each of the bounds, in seconds, and last how many took longer."""

    def __init__(self) -> None:
        self.buckets = [0] * (len(LATENCY_BOUNDS) + 1)
        self.seconds = 0.0

    def add(self, seconds: float) -> None:
        self.buckets[bisect_left(LATENCY_BOUNDS, seconds)] += 1
        self.seconds += seconds


@dataclass(slots=True)
class Counts:
    calls: Counter[str] = field(default_factory=Counter)  # by method
    refusals: Counter[tuple[str, str]] = field(default_factory=Counter)  # by method and reason
    latencies: dict[str, Latencies] = field(default_factory=dict)  # by unary method
    ended: Counter[str] = field(default_factory=Counter)  # by ending
    created: int = 0
    moves: int = 0
    commits: int = 0
    commit_seconds: float = 0.0
    storage_failures: int = 0
