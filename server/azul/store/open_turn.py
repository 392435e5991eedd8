"""Whose move a match awaits after an event, and how long they have."""

import math
from struct import Struct
from typing import NamedTuple

_UNTIMED = Struct("<iib")
_SECONDS = Struct("<d")


class OpenTurn(NamedTuple):
    """It is stored beside each event, so that lists and the feed need not replay a match.

    `began` is in play time, which is the time that clocks count: it stands still in an outage.
    """

    number: int
    moves: int
    seat: int | None  # None if no move is awaited
    began: float = 0.0
    allowance: float = math.inf  # infinite if the turn has no deadline
    deadline: float = math.inf  # in Unix time, as it stood when the event was stored
    reserves: tuple[float, ...] = ()

    def pack(self) -> bytes:
        packed = OpenTurn.pack_untimed(self.number, self.moves, self.seat)
        if self.allowance == math.inf and not self.reserves:
            return packed
        times = (self.began, self.allowance, self.deadline, *self.reserves)
        return packed + b"".join(map(_SECONDS.pack, times))

    @staticmethod
    def pack_untimed(number: int, moves: int, seat: int | None) -> bytes:
        return _UNTIMED.pack(number, moves, -1 if seat is None else seat)

    @staticmethod
    def unpack(packed: bytes) -> "OpenTurn":
        number, moves, seat = _UNTIMED.unpack_from(packed)
        turn = OpenTurn(number, moves, None if seat < 0 else seat)
        if len(packed) == _UNTIMED.size:
            return turn
        times = (seconds for (seconds,) in _SECONDS.iter_unpack(packed[_UNTIMED.size :]))
        began, allowance, deadline, *reserves = times
        return OpenTurn(number, moves, turn.seat, began, allowance, deadline, tuple(reserves))
