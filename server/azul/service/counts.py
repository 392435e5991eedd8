"""What the server counts. Plain numbers, so that counting costs a move next to nothing."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(slots=True)
class Counts:
    calls: Counter[str] = field(default_factory=Counter)  # by method
    refusals: Counter[tuple[str, str]] = field(default_factory=Counter)  # by method and reason
    ended: Counter[str] = field(default_factory=Counter)  # by ending
    created: int = 0
    moves: int = 0
    commits: int = 0
    commit_seconds: float = 0.0
    storage_failures: int = 0
