"""Which seats are connected now."""

from collections import OrderedDict
from time import monotonic

from azul.service.live.live_match import LiveMatch
from azul.service.live.timekeeping import SeatKey
from azul.store import Store

_LINGER_SECONDS = 10.0  # a player who polls has no call open between two of them


class Presence:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[SeatKey, int] = {}  # streams and waiting calls
        self._lingering: OrderedDict[SeatKey, float] = OrderedDict()  # until when, soonest first

    def arrive(self, seat: SeatKey) -> None:
        self._open[seat] = self._open.get(seat, 0) + 1

    def leave(self, seat: SeatKey) -> None:
        if others := self._open.pop(seat) - 1:
            self._open[seat] = others

    def linger(self, seat: SeatKey) -> None:
        """Counts the seat as connected for a little longer."""
        self._lingering[seat] = monotonic() + _LINGER_SECONDS
        self._lingering.move_to_end(seat)
        self._forget_the_quiet()

    def here(self) -> set[SeatKey]:
        """The seats that are connected to this server."""
        self._forget_the_quiet()
        return {*self._open, *self._lingering}

    async def connected(self, live: LiveMatch) -> list[bool]:
        """Whether each seat is connected, to any server."""
        self._forget_the_quiet()
        key, match = live.key, live.match
        seats = list(zip(match.seats, match.seated_at, strict=True))
        connected = [
            holder is not None
            and (bool(holder.bot) or (key, at) in self._open or (key, at) in self._lingering)
            for holder, at in seats
        ]
        if self._store.shared and not all(connected):
            elsewhere = await self._store.connected(key)
            return [here or at in elsewhere for here, (_, at) in zip(connected, seats, strict=True)]
        return connected

    def _forget_the_quiet(self) -> None:
        now, lingering = monotonic(), self._lingering
        while lingering and next(iter(lingering.values())) < now:
            lingering.popitem(last=False)
