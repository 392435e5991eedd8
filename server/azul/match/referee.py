"""Decides whose turn it is, who ran out of time and who won."""

from collections.abc import Iterable
from typing import Final, Literal, final

from azul.match.fallback import fallback_move
from azul.match.log import Dealt, Ended, Entry, Forfeited, Joined, Started
from azul.match.moved import Moved
from azul.match.refused import Refused
from azul.match.result import Result, ranks_of
from azul.match.settings import Settings
from azul.rules import Game, Move, Phase

_DEAL: Final = Phase.DEAL
_DRAFT: Final = Phase.DRAFT


@final
class Match:
    """A match is its log: `Match(settings, log)` restores one, and each method appends to `log`.

    The caller holds the stopwatch. It reads `allowance` when it hands out a turn, and passes the
    time used to `submit`, or calls `time_out`. So only time that it chooses to count is charged.
    """

    def __init__(
        self, settings: Settings, log: Iterable[Entry] = (), *, game: Game | None = None
    ) -> None:
        self.settings: Final = settings
        self.game = settings.new_game() if game is None else game
        self.log: list[Entry] = []
        self.seats: list[Joined | None] = [None] * settings.players
        self.started = False
        self.turn = 0
        self.reserves = [settings.clock.reserve_seconds] * settings.players
        self.forfeits: dict[int, Forfeited] = {}
        self.result: Result | None = None
        self.script: list[tuple[str, ...]] = []  # deals to use before those of the secret
        self._has_moved = [False] * settings.players
        # Read at every move, and compiled code reads its own attributes quickest.
        self._move_seconds = settings.clock.move_seconds
        self._has_reserve = settings.clock.reserve_seconds > 0
        for entry in log:
            self.apply(entry)

    def copy(self) -> "Match":
        """A match that can go on without changing this one."""
        other = Match(self.settings, game=self.game.copy())
        other.log, other.seats = self.log.copy(), self.seats.copy()
        other.started, other.turn, other.result = self.started, self.turn, self.result
        other.reserves, other.forfeits = self.reserves.copy(), self.forfeits.copy()
        other.script, other._has_moved = self.script.copy(), self._has_moved.copy()
        return other

    @property
    def names(self) -> list[str]:
        return [seat.name if seat else "" for seat in self.seats]

    @property
    def allowance(self) -> float | None:
        """The seconds that the seat to move has for this turn; None without a clock."""
        seat = self.game.to_move
        seconds = self._move_seconds
        if self._has_reserve:
            seconds = min(seconds, self.reserves[seat]) if seconds else self.reserves[seat]
        elif not seconds:
            return None
        return seconds if self._has_moved[seat] else seconds + self.settings.clock.startup_seconds

    def join(self, name: str, seat: int | None = None, bot: str = "") -> int:
        """Takes a seat, by default the first open one. Taking the last starts the match."""
        if self.result is not None and not self.started:
            raise Refused("MATCH_OVER", "the match is over")
        if self.started:
            raise Refused("MATCH_FULL", "every seat is taken")
        if seat is None:
            seat = self.seats.index(None)
        elif not 0 <= seat < len(self.seats):
            raise Refused("INVALID_FIELD", f"seat must be from 0 to {len(self.seats) - 1}")
        elif self.seats[seat] is not None:
            raise Refused("SEAT_TAKEN", "that seat is taken")
        self.apply(Joined(seat, name, bot))
        if all(self.seats):
            self.apply(Started())
            self._advance()
        return seat

    def submit(self, seat: int, move: Move, turn: int, seconds: float = 0.0) -> bool:
        """Plays a move that took `seconds`. If that is too long, times out and returns False.

        Raises `Refused` or `IllegalMove`, and then changes nothing.
        """
        game = self.game
        if turn != self.turn or seat != game.to_move or self.result or not self.started:
            self.refuse_turn(seat, turn)
        allowance = self.allowance
        if allowance is not None and seconds > allowance:
            self.time_out()
            return False
        self._play(Moved(seat, move, seconds))
        if game.phase is not _DRAFT or self.forfeits:
            self._advance()
        return True

    def time_out(self) -> None:
        """Ends the turn of the seat to move, as the clock's policy says."""
        self.require_running()
        seat, allowance = self.game.to_move, self.allowance or 0.0
        if self.settings.clock.on_timeout == "fallback":
            self._play(Moved(seat, fallback_move(self.game), allowance, "referee"))
            self._advance()
        else:
            self.forfeit(Forfeited(seat, "timeout", f"no move within {allowance:.3g} s"))

    def forfeit(self, *forfeits: Forfeited) -> None:
        """Drops seats out. Several can go at once, so that none wins by failing last."""
        self.require_running()
        for forfeit in forfeits:
            self._require_playing(forfeit.seat)
        for forfeit in forfeits:
            self.apply(forfeit)
        self._advance()

    def call_off(self, ending: Literal["aborted", "expired"], detail: str) -> None:
        """Ends the match with no winner."""
        if self.result is not None:
            raise Refused("MATCH_OVER", "the match is over")
        self.apply(Ended(Result(ending, self.game.scores, [], [], self._reasons()), detail))

    def require_running(self) -> None:
        if self.result is not None:
            raise Refused("MATCH_OVER", "the match is over")
        if not self.started:
            raise Refused("MATCH_NOT_STARTED", "the match has not started: a seat is still open")

    def apply(self, entry: Entry) -> None:
        """Takes one entry as it stands, and adds none that would follow from it."""
        if isinstance(entry, Moved):
            self._play(entry)
            return
        if isinstance(entry, Dealt):
            self.game.deal(entry.factories)
        elif isinstance(entry, Joined):
            self.seats[entry.seat] = entry
        elif isinstance(entry, Started):
            self.started = True
        elif isinstance(entry, Forfeited):
            self.forfeits[entry.seat] = entry
        else:
            self.result = entry.result
        self.log.append(entry)

    def end_if_decided(self) -> bool:
        """Ends the match if the game is over, or at most one seat still plays."""
        game = self.game
        if (by_the_rules := game.ending) is not None:
            ending: str = by_the_rules.value
        elif len(self.forfeits) >= len(self.seats) - 1:
            ending = "forfeit"
        else:
            return False
        ranks = ranks_of(game, self.forfeits)
        winners = [s for s, rank in enumerate(ranks) if rank == 1 and s not in self.forfeits]
        self.apply(Ended(Result(ending, game.scores, winners, ranks, self._reasons())))
        return True

    def _play(self, moved: Moved) -> None:
        self.game.play(moved.move)
        self.log.append(moved)
        self.turn += 1
        if moved.chooser == "record":
            return
        seat = moved.seat
        if self._has_reserve:
            clock = self.settings.clock
            free = 0.0 if self._has_moved[seat] else clock.startup_seconds
            left = self.reserves[seat] - max(0.0, moved.seconds - free)
            self.reserves[seat] = max(0.0, left) + clock.increment_seconds
        self._has_moved[seat] = True

    def _advance(self) -> None:
        """Deals, and plays for forfeited seats, until a player must move or the match is over."""
        game = self.game
        while self.result is None and not self.end_if_decided():
            if game.phase is _DEAL:
                self._deal()
            elif game.to_move in self.forfeits:
                self._play(Moved(game.to_move, fallback_move(game), 0.0, "referee"))
            else:
                return

    def _deal(self) -> None:
        if not self.script:
            self.game.deal_from(self.settings.secret)
            self.log.append(Dealt(self.game.factories))
            return
        try:
            self.game.deal(self.script.pop(0))
        except ValueError as error:
            self.call_off("aborted", f"the deal scripted for round {self.game.round}: {error}")
        else:
            self.log.append(Dealt(self.game.factories, given=True))

    def _reasons(self) -> dict[int, str]:
        return {seat: forfeit.reason for seat, forfeit in self.forfeits.items()}

    def _require_playing(self, seat: int) -> None:
        if seat in self.forfeits:
            raise Refused("SEAT_FORFEITED", "this seat has forfeited")

    def refuse_turn(self, seat: int, turn: int) -> None:
        """Raises the `Refused` for a move whose turn is not open to its seat."""
        self.require_running()
        self._require_playing(seat)
        if turn != self.turn:
            raise Refused("WRONG_TURN", f"the move answers turn {turn}, but it is turn {self.turn}")
        raise Refused("NOT_YOUR_TURN", "it is another seat's turn")
