"""The log's entry for a move. It is no dataclass, since compiled code makes those slowly."""

from typing import Literal, final

from mypy_extensions import mypyc_attr

from azul.rules import Move

Chooser = Literal["player", "referee", "record"]


@final
@mypyc_attr(acyclic=True)
class Moved:
    def __init__(
        self, seat: int, move: Move, seconds: float = 0.0, chooser: Chooser = "player"
    ) -> None:
        self.seat = seat
        self.move = move
        self.seconds = seconds
        self.chooser: Chooser = chooser

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moved) and self._fields() == other._fields()

    def __repr__(self) -> str:
        return f"Moved{self._fields()!r}"

    def __reduce__(self) -> tuple[object, ...]:
        return Moved, self._fields()

    def _fields(self) -> tuple[object, ...]:
        return self.seat, self.move, self.seconds, self.chooser
