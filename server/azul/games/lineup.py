"""Gives each entrant its kind of seat, and keeps a few idle processes for the next games."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox

if TYPE_CHECKING:
    from azul.players.seats.process import ProcessSeat

_KEPT = 8


class Lineup:
    def __init__(self, sandbox: Sandbox | None, reuse: bool, suspected: bool = False) -> None:
        self._sandbox = sandbox
        self._manner = {"reuse": reuse, "suspected": suspected}
        self._seats: list[tuple[Entrant, ProcessSeat]] = []  # the most recently used last

    def seat(self, entrant: Entrant, taken: Sequence[object]) -> "ProcessSeat":
        """A seat for the entrant, other than those already `taken` in this game."""
        from azul.players.seats.process import ProcessSeat  # games between plugins need no protobuf

        kept = next((k for k in self._seats if k[0] == entrant and k[1] not in taken), None)
        if kept is None:
            kept = entrant, ProcessSeat(entrant, self._sandbox, **self._manner)
        else:
            self._seats.remove(kept)
        self._seats.append(kept)
        if len(self._seats) > _KEPT:
            self._seats.pop(0)[1].close()
        return kept[1]

    def kill(self) -> None:
        """Ends every process; it may be called from another thread."""
        for _, seat in list(self._seats):
            seat.kill()

    def close(self) -> None:
        while self._seats:
            self._seats.pop()[1].close()
