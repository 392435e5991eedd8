"""Plays the games of bots that mostly wait for replies, many at once however few cores there are.

Each game has a thread. An `async` bot's games share one process. Any other bot takes a core for
each of its moves, so that it thinks as undisturbed as it does in any other game.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace

from azul.games.lineup import confinement
from azul.games.outcome import Outcome, Pairing
from azul.games.supervised import GameSupervisor, SupervisorClosed
from azul.games.turns import KeptTurn, KeptTurns
from azul.match import Answer, Clock, Forfeited, Match, Moved, Result, SeatFailure
from azul.players.entrants.entrant import Entrant
from azul.players.processes.blame import Tries
from azul.players.processes.child import TAIL_BYTES
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.seat import Seat, Seating
from azul.players.seats.shared import SharedBot, SharedSeat, waits
from azul.rules import Game, Move

TOKENS = "tokens"


class OutOfTokens(Exception):
    """The run has used the tokens that it was allowed."""


def waiting_among(entrants: Iterable[Entrant], sandbox: Sandbox | None) -> list[Entrant]:
    """In the sandbox there is nothing to wait for, so there an `async` bot is like any other."""
    return [it for it in entrants if waits(it) and not confinement(it, sandbox)]


def extra_seconds(
    table: Iterable[Entrant], waiting: Sequence[Entrant], async_seconds: float, clock: Clock
) -> tuple[float, ...]:
    """For a `Pairing`, so that the `waiting` entrants have `async_seconds` for a move."""
    extra = max(0.0, async_seconds - clock.move_seconds)
    return tuple(extra if entrant in waiting else 0.0 for entrant in table)


class WaitingGames:
    """Its `play` is that of a `LocalRunner`. `kept` gives the turns of a game by its number.

    No bot is asked for a move once `tokens`, which grows as they count, has reached `max_tokens`.
    """

    def __init__(
        self,
        waiting: Iterable[Entrant],
        cores: int,
        kept: Callable[[int], KeptTurns] = lambda _: KeptTurns(),
        max_tokens: int | None = None,
        tokens: int = 0,
    ) -> None:
        self.tokens = tokens
        self._bots = {entrant.name: SharedBot(entrant) for entrant in waiting}
        self.cores = threading.Semaphore(cores)
        self._kept, self._max_tokens = kept, max_tokens
        self._lock = threading.Lock()
        self._stopped = False

    def waits(self, pairing: Pairing) -> bool:
        return any(entrant.name in self._bots for entrant in pairing.entrants)

    def play(
        self, supervisor: GameSupervisor, pairings: list[Pairing], with_secret: bool = False
    ) -> list[Outcome]:
        """The pairings must all wait, or none of them."""
        if not self.waits(pairings[0]):
            with self.cores:
                self.check_tokens()
                return list(supervisor.play(pairings, with_secret))
        return [self._play_one(supervisor, pairing, with_secret) for pairing in pairings]

    def close(self) -> None:
        """Call it before the runner ends its processes, so that no bot is blamed for that."""
        self._stopped = True
        for bot in self._bots.values():
            bot.close()

    def check_tokens(self) -> None:
        if self._max_tokens is not None and self.tokens >= self._max_tokens:
            raise OutOfTokens

    def keep(self, kept: KeptTurns, turn: KeptTurn) -> None:
        if self._stopped:
            raise SupervisorClosed
        with self._lock:
            self.tokens += turn.counts.get(TOKENS, 0)
        kept.add(turn)

    def _play_one(self, supervisor: GameSupervisor, pairing: Pairing, with_secret: bool) -> Outcome:
        kept = self._kept(pairing.number)

        def attempt(tries: Tries) -> Outcome:
            match, seats = pairing.new_match(), list[Seat]()
            with ExitStack() as stack:
                for entrant in pairing.entrants:
                    if bot := self._bots.get(entrant.name):
                        seats.append(SharedSeat(bot, lambda: _played(match), tries.retried))
                        stack.callback(seats[-1].close)
                    else:
                        seats.append(supervisor.process_seat(entrant, seats, tries.retried))
                own = dict(enumerate(_KeptSeat(seat, self, kept) for seat in seats))
                return supervisor.play_with(pairing, own, match, with_secret=with_secret)

        return supervisor.retrying(attempt)


def _played(match: Match) -> list[tuple[Game, Move]]:
    """Each move so far, with the position before it."""
    then, played = Match(match.settings), []
    for entry in match.log:
        if isinstance(entry, Moved):
            played.append((then.game.public_copy(), entry.move))
        then.apply(entry)
    return played


class _KeptSeat(Seat):
    """Repeats the turns that are kept, and asks the bot only for new ones, which it keeps too.

    A bot that needs a core is first shown the turns that it had, so that it has the memory and
    the random numbers that it would have had. An `async` bot is not, since that would cost again.
    """

    def __init__(self, seat: Seat, games: WaitingGames, kept: KeptTurns) -> None:
        self._seat, self._games, self._kept = seat, games, kept
        self._core = None if isinstance(seat, SharedSeat) else games.cores
        self._missed: list[tuple[Game, int, float | None]] = []
        self._counted = Counter[str]()
        self._said = self._tail = ""

    def start(self, seating: Seating, seconds: float) -> None:
        self._index = seating.seat
        self._games.check_tokens()
        with self._core or nullcontext():
            self._seat.start(seating, seconds)
        self._said = self._seat.take_stderr()

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        if not any(it.turn == number and (it.move or it.failure) for it in self._kept.turns):
            self._games.check_tokens()
            with self._core or nullcontext():
                self._ask(game, number, seconds)
        elif self._core:
            self._missed.append((game.copy(), number, seconds))
        asked = [it for it in self._kept.turns if it.turn == number]
        self._said, last = "".join(it.stderr for it in asked), asked[-1]
        self._tail = self._said[-TAIL_BYTES:]
        if last.failure:
            raise SeatFailure(*last.failure)
        return Answer(last.move, last.value, last.note), last.seconds

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        self._seat.finish(result, forfeits)
        self._said = self._seat.take_stderr()

    def dismiss(self) -> str:
        return self._seat.dismiss() or self._tail

    def take_stderr(self) -> str:
        said, self._said = self._said, ""
        return said

    def counts(self) -> Mapping[str, int]:
        return self._kept.counts(self._index)

    def _ask(self, game: Game, number: int, seconds: float | None) -> None:
        turn = KeptTurn(self._index, number)
        try:
            while self._missed:
                with suppress(SeatFailure):  # that turn is over, however it goes this time
                    self._seat.choose(*self._missed.pop(0))
                self._new_words()
            given, used = self._seat.choose(game, number, seconds)
            answer = given if isinstance(given, Answer) else Answer(given)
            turn = KeptTurn(self._index, number, str(answer.move), used, answer.value, answer.note)
        except SeatFailure as failure:
            turn = replace(turn, failure=[failure.reason, failure.detail, failure.public])
        finally:
            stderr, counts = self._new_words()
            self._games.keep(self._kept, replace(turn, stderr=stderr, counts=counts))

    def _new_words(self) -> tuple[str, dict[str, int]]:
        """What the bot has printed and counted since the last call."""
        before, self._counted = self._counted, Counter(self._seat.counts())
        counts = {name: count - before[name] for name, count in self._counted.items()}
        return self._seat.take_stderr(), counts
