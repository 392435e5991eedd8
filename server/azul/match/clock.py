"""The time limits of a match."""

from dataclasses import dataclass
from typing import Literal

MAX_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True, slots=True)
class Clock:
    """A limit a move, a reserve with an increment, both or neither. 0 means no such limit."""

    move_seconds: float = 0.0
    reserve_seconds: float = 0.0
    increment_seconds: float = 0.0
    startup_seconds: float = 0.0  # extra time for a seat's first move
    on_timeout: Literal["forfeit", "fallback"] = "forfeit"

    def __post_init__(self) -> None:
        for name in ("move_seconds", "reserve_seconds", "increment_seconds", "startup_seconds"):
            if not 0 <= getattr(self, name) <= MAX_SECONDS:  # also refuses NaN
                raise ValueError(f"{name} must be from 0 to {MAX_SECONDS}")
        if self.increment_seconds and not self.reserve_seconds:
            raise ValueError("increment_seconds needs reserve_seconds")
        if self.on_timeout not in ("forfeit", "fallback"):
            raise ValueError("on_timeout must be forfeit or fallback")

    @property
    def runs(self) -> bool:
        return bool(self.move_seconds or self.reserve_seconds)


NO_CLOCK = Clock()
