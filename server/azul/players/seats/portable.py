"""Seats for a caller that referees by itself: an environment, or a guest at a server."""

import copy
import os
import pickle
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from time import perf_counter
from typing import Any, Self

from azul.match import Answer, Forfeited, Result, SeatFailure
from azul.players.plugins.bot import Bot, Unavailable
from azul.players.plugins.python_bot import SeatedBot
from azul.players.seats.patience import Patience
from azul.players.seats.seat import Seat, Seating
from azul.rules import Game, Move


class DirectSeat(Seat):
    """A Python bot in the caller's process. Nothing keeps its time, and its errors pass through."""

    def __init__(self, make: Callable[[], Bot]) -> None:
        self._make = make

    def start(self, seating: Seating, seconds: float) -> None:
        self._bot = SeatedBot(self._make, *seating)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        began = perf_counter()
        return self._bot.choose(game, number, seconds), perf_counter() - began

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        self._bot.finish(result)

    def counts(self) -> Mapping[str, int]:
        return self._bot.counts


class PortableSeat(Seat):
    """A seat that can be copied, pickled or forked in the middle of a game.

    Where the bot itself can't be copied, the copy opens a new seat and shows it the game's earlier
    turns. A bot whose moves don't depend on the clock is then in the same state. It waits for a
    bot that is unavailable.
    """

    def __init__(self, open_seat: Callable[[], Seat]) -> None:
        self._open = open_seat
        self._seat: Seat | None = None
        self._owner = 0  # the process that opened the seat
        self._playing = False
        self._start: tuple[Seating, float] | None = None
        self._turns: list[tuple[Game, int, float | None]] = []
        self._own_seat()

    def start(self, seating: Seating, seconds: float) -> None:
        self._start, self._turns = (seating, seconds), []
        self._begin()

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        if not self._playing or self._owner != os.getpid():
            self._begin()
            for turn in self._turns:
                self._ask(*turn)
        reply = self._ask(game, number, seconds)
        self._turns.append((game.copy(), number, seconds))
        return reply

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        if self._playing and self._owner == os.getpid():
            self._playing = False
            self._own_seat().finish(result, forfeits)

    def dismiss(self) -> str:
        self._playing = False
        return self._seat.dismiss() if self._seat and self._owner == os.getpid() else ""

    def close(self) -> None:
        self._playing = False
        if self._seat:
            _close(self._seat, self._owner)

    def counts(self) -> Mapping[str, int]:
        return self._own_seat().counts()

    def _begin(self) -> None:
        assert self._start is not None
        if self._playing:  # it was left in the middle of a game, which a bot need not expect
            self.close()
        try:
            self._own_seat().start(*self._start)
        except SeatFailure as failure:
            self.close()
            raise SeatFailure("failed_to_start", failure.detail) from None
        self._playing = True

    def _ask(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        assert self._start is not None
        seating, patience = self._start[0], None
        while True:
            try:
                return self._own_seat().choose(game, number, seconds)
            except Unavailable as outage:
                patience = patience or Patience()
                patience.wait(seating.players[seating.seat], number, outage)
            except BaseException:
                self.close()  # or its next line would be taken for the answer to another turn
                raise

    def _own_seat(self) -> Seat:
        """After a fork, the process that we knew belongs to somebody else."""
        if self._seat is None or self._owner != os.getpid():
            self._seat, self._owner = self._open(), os.getpid()
            weakref.finalize(self, _close, self._seat, self._owner)
        return self._seat

    def _state_with(self, copied: Callable[[Seat | None], Seat | None]) -> dict[str, Any]:
        state = vars(self) | {"_turns": list(self._turns)}
        with suppress(Exception):
            return state | {"_seat": copied(self._seat)}
        return state | {"_seat": None, "_playing": False}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(self._state_with(lambda seat: copy.deepcopy(seat, memo)))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return self._state_with(lambda seat: pickle.loads(pickle.dumps(seat)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _owner=os.getpid())


def _close(seat: Seat, owner: int) -> None:
    if owner == os.getpid():
        seat.close()
