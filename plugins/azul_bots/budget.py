"""How long a search may run: a number of positions, a time, or whichever ends first."""

from time import perf_counter
from typing import Final, final

from mypy_extensions import i64

from azul.rules import COMPILED

DEFAULT_SECONDS: Final = 0.25
# The rest of the referee's clock is for a busy machine, and for the answer's way back.
CLOCK_SHARE: Final = 0.5
UNLIMITED: Final = 1 << 60


def check_limits(seconds: float | None, nodes: int | None) -> None:
    if seconds is not None and not 0 < seconds < float("inf"):
        raise ValueError(f"seconds must be a positive number, not {seconds}")
    if nodes is not None and nodes < 1:
        raise ValueError(f"nodes must be at least 1, not {nodes}")


@final
class Budget:
    """Starts running when it is made. `clock` is the referee's time left for the move."""

    def __init__(self, seconds: float | None, nodes: int | None, clock: float | None) -> None:
        check_limits(seconds, nodes)
        allowed = DEFAULT_SECONDS if nodes is None else float("inf")
        if seconds is not None:
            allowed = seconds
        if clock is not None:
            allowed = min(allowed, clock * CLOCK_SHARE)
        self.deadline = perf_counter() + allowed
        self.limit: i64 = UNLIMITED if nodes is None else min(nodes, UNLIMITED)
        self.nodes: i64 = 0
        self.spent = False
        # Interpreted, a single position takes as long as a thousand compiled ones.
        self.between_looks: i64 = 63 if COMPILED else 0

    def count_node(self) -> None:
        self.nodes += 1
        if self.nodes >= self.limit or (
            self.nodes & self.between_looks == 0 and perf_counter() >= self.deadline
        ):
            self.spent = True
