"""What holds for every game of a run."""

from dataclasses import dataclass

from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.patience import PATIENCE_SECONDS

STARTUP_SECONDS = 5.0


@dataclass(frozen=True)
class Setup:
    """With `log_bytes`, an outcome keeps that much of each seat's thoughts, and the match's log.

    `patience_seconds` is how long a turn waits for a bot that is unavailable.
    """

    startup_seconds: float = STARTUP_SECONDS
    sandbox: Sandbox | None = None
    log_bytes: int = 0
    patience_seconds: float = PATIENCE_SECONDS
