"""What a search thinks of a move."""

from dataclasses import dataclass

from azul.rules import Move


@dataclass(frozen=True)
class Judgment:
    line: list[Move]  # the move, and the play that is expected after it
    lead: float  # the points by which the mover should finish ahead of the best rival
    gaps: list[float]  # the points by which each rival should finish behind the best rival
    exact: bool  # whether every line was followed to the end of the game
    share: float | None  # the mover's share of the win, if the search saw how the game ends
