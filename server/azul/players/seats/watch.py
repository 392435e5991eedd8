"""Lets one process keep the deadlines of plugins that run in another, through shared memory."""

from time import perf_counter
from typing import Final, final

from azul.players.processes.countdown import lost_in

_SEATS: Final = 4
_LAST_LOOK: Final = _SEATS
_DELAYED: Final = _SEATS + 1  # the deadline of the call during which time was last lost
_DELAY: Final = _SEATS + 2  # how much that call lost
WATCH_CELLS: Final = _SEATS + 3


@final
class Watch:
    """`deadlines[seat]` holds a deadline while that seat's plugin runs, and otherwise 0.

    The watching process calls `look` often. A long gap between two looks means that the machine
    stood still, and the call that was running gets that time back.
    """

    def __init__(self, cells: "memoryview[float]") -> None:
        self._cells = cells
        self.deadlines = cells[:_SEATS]

    def running(self) -> tuple[int, float] | None:
        """The seat whose plugin is running, and its deadline."""
        return next(((seat, when) for seat, when in enumerate(self.deadlines) if when), None)

    def look(self) -> float:
        """For the watching process. Returns the time."""
        cells, now = self._cells, perf_counter()
        lost = lost_in(now - cells[_LAST_LOOK]) if cells[_LAST_LOOK] else 0.0
        if lost and (running := self.running()):
            cells[_DELAY] = self._delay_of(running[1]) + lost
            cells[_DELAYED] = running[1]
        cells[_LAST_LOOK] = now
        return now

    def extended(self, deadline: float) -> float:
        return deadline + self._delay_of(deadline)

    def lost(self, deadline: float) -> float:
        """For the plugin's process: the time lost by the call that has this deadline."""
        # After a pause this process may wake first, and the watcher has then noted nothing yet.
        unnoted = lost_in(perf_counter() - self._cells[_LAST_LOOK])
        return unnoted + self._delay_of(deadline)

    def _delay_of(self, deadline: float) -> float:
        return self._cells[_DELAY] if self._cells[_DELAYED] == deadline else 0.0
