"""A bot that is asked for moves outside our own referee: at a server, or in an environment."""

import copy
import math
import os
import pickle
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from azul.match import Answer, Result, SeatFailure
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.bot import Bot
from azul.players.plugins.python_bot import SeatedBot
from azul.players.plugins.spec import SpecError
from azul.rules import Game, Move, Rules

if TYPE_CHECKING:
    from azul.players.seats.process import ProcessSeat


class Player(ABC):
    """Plays one game after another, and can be copied or pickled in the middle of one.

    Where the bot itself can't be copied, the copy makes a new one and shows it the game's earlier
    turns. A bot whose moves don't depend on the clock is then in the same state.
    """

    def __init__(self) -> None:
        self._start: tuple[int, list[str], Rules, int] | None = None
        self._turns: list[tuple[Game, int, float | None]] = []

    def start(self, seat: int, players: list[str], rules: Rules, rng_seed: int) -> None:
        self._start, self._turns = (seat, players, rules, rng_seed), []
        self._begin(*self._start)

    def choose(self, game: Game, number: int, seconds: float | None) -> Move | Answer:
        assert self._start is not None
        if not self._is_playing():
            self._begin(*self._start)
            for turn in self._turns:
                self._ask(*turn)
        answer = self._ask(game, number, seconds)
        self._turns.append((game.copy(), number, seconds))
        return answer

    @abstractmethod
    def finish(self, result: Result) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Lets the bot go. The next `start` makes another."""

    @abstractmethod
    def _is_playing(self) -> bool: ...

    @abstractmethod
    def _begin(self, seat: int, players: list[str], rules: Rules, rng_seed: int) -> None: ...

    @abstractmethod
    def _ask(self, game: Game, number: int, seconds: float | None) -> Move | Answer: ...


class InlinePlayer(Player):
    """An installed plugin, or a caller's own class, in this process. Its errors pass through."""

    def __init__(self, make: Callable[[], Bot]) -> None:
        super().__init__()
        self._make = make
        self._bot: SeatedBot | None = None

    def finish(self, result: Result) -> None:
        if self._bot is not None:
            self._bot.finish(result)
        self.close()

    def close(self) -> None:
        self._bot = None

    def _is_playing(self) -> bool:
        return self._bot is not None

    def _begin(self, seat: int, players: list[str], rules: Rules, rng_seed: int) -> None:
        self._bot = SeatedBot(self._make, seat, players, rules, rng_seed)

    def _ask(self, game: Game, number: int, seconds: float | None) -> Move | Answer:
        assert self._bot is not None
        return self._bot.choose(game, number, seconds)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = type(self)(copy.deepcopy(self._make, memo))
        twin._start, twin._turns = self._start, list(self._turns)
        with suppress(Exception):
            twin._bot = copy.deepcopy(self._bot, memo)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        try:
            pickle.loads(pickle.dumps(self._bot))
        except Exception:
            return vars(self) | {"_bot": None}
        return vars(self)


class ProcessPlayer(Player):
    """Any other bot, in a process of its own. When it fails, the call raises `SeatFailure`.

    The process starts at once, since a server's clock would not wait for it. A plugin file that
    can't be loaded raises `SpecError` then. Whoever referees keeps such a file's time.
    """

    def __init__(self, entrant: Entrant, startup_seconds: float) -> None:
        super().__init__()
        self._entrant = entrant
        self._startup_seconds = math.inf if entrant.file else startup_seconds
        self._seat: ProcessSeat | None = None
        self._playing = False
        self._owner = os.getpid()
        self._own_seat()

    def finish(self, result: Result) -> None:
        if self._is_playing():
            self._playing = False
            self._own_seat().part(result)

    def close(self) -> None:
        self._playing = False
        if self._seat is not None:
            _close(self._seat, self._owner)

    def _is_playing(self) -> bool:
        return self._playing and self._owner == os.getpid()

    def _begin(self, seat: int, players: list[str], rules: Rules, rng_seed: int) -> None:
        if self._playing:  # it was left in the middle of a game, which a bot need not expect
            self.close()
        try:
            self._own_seat().greet(seat, players, rules, rng_seed, self._startup_seconds)
        except SeatFailure as failure:
            self.close()
            raise SeatFailure("failed_to_start", failure.detail) from None
        self._playing = True

    def _ask(self, game: Game, number: int, seconds: float | None) -> Move | Answer:
        try:
            return self._own_seat().choose(game, number, seconds)[0]
        except BaseException:
            self.close()  # or its next line would be taken for the answer to another turn
            raise

    def _own_seat(self) -> "ProcessSeat":
        """After a fork or a copy, the process that we knew belongs to somebody else."""
        from azul.players.seats.process import ProcessSeat  # it loads protobuf

        if self._seat is None or self._owner != os.getpid():
            self._seat = ProcessSeat(self._entrant, echo=True, patient=bool(self._entrant.file))
            self._owner = os.getpid()
            weakref.finalize(self, _close, self._seat, self._owner)
            try:
                self._seat.launch()
            except SeatFailure as failure:
                self._seat.dismiss()
                crashed = f"{self._entrant.name} failed to load: " * (failure.reason == "crashed")
                raise SpecError(crashed + failure.detail) from None
        return self._seat

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seat": None, "_playing": False}


def _close(seat: "ProcessSeat", owner: int) -> None:
    if owner == os.getpid():
        seat.close()
