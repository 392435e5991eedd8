"""Decides whose turn it is, who ran out of time and who won."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf
from typing import Final, Literal, TypeVar, final

from azul.match.fallback import fallback_move
from azul.match.log import (
    ANONYMOUS,
    Dealt,
    Ended,
    Entry,
    Erased,
    Forfeited,
    Joined,
    Left,
    Offered,
    Paused,
    Reassigned,
    Rematched,
    Resumed,
    Revoked,
    Started,
    TakenBack,
    TimeAdded,
    Warned,
    standing,
)
from azul.match.moved import Moved
from azul.match.refused import Refused
from azul.match.result import Result, ranks_of
from azul.match.settings import Settings
from azul.rules import Move, Phase

_T = TypeVar("_T")
_DEAL: Final = Phase.DEAL
_DRAFT: Final = Phase.DRAFT


@final
class Match:
    """A match is its log: `Match(settings, log)` restores one, and each method appends to `log`.

    The caller holds the stopwatch. It starts it whenever `opened` changes, reads `allowance`, and
    passes the time used to `submit`, or calls `time_out`. So only time that it chooses to count is
    charged. `managing` has the acts that are no part of play, such as a take-back.
    """

    def __init__(
        self, settings: Settings, log: Iterable[Entry] = (), *, after: "Match | None" = None
    ) -> None:
        """With `after`, the log goes on from where that match stands, and leaves it as it is.

        A server does that for every move. So the two share every collection but the log, and a
        match replaces those whenever they change.
        """
        self.settings: Final = settings
        if after is None:
            self.game = settings.new_game()
            self.log: list[Entry] = []
            self.seats: list[Joined | None] = [None] * settings.players
            self.seated_at = [0] * settings.players  # the number of the entry that changed each
            self.started = False
            self.paused = False
            self.turn = 0  # rises with each move and each take-back, so no number is used twice
            self.moves = 0  # how many stand
            self.moves_taken_back = 0
            self.opened = 0  # the number of the entry from which the open turn is timed
            self.used = 0.0  # the seconds of the open turn that were used before a pause
            self.reserves = [settings.clock.reserve_seconds] * settings.players
            self.forfeits: dict[int, Forfeited] = {}
            self.warned: list[Warned] = []
            self.offers: dict[str, Offered] = {}  # by kind; those that time has ended may remain
            self.result: Result | None = None
            self.rematch_id = ""
            self.last_given_deal = 0  # the number of the latest deal that is not the secret's
            self.script: list[tuple[str, ...]] = []  # deals to use before those of the secret
            self._has_moved = [False] * settings.players
            self._added = [0.0] * settings.players  # to the limit of each seat's next move
            self._undone_deals: dict[int, Dealt] = {}  # by round
            # Read at every move, and compiled code reads its own attributes quickest.
            self._move_seconds = settings.clock.move_seconds
            self._has_reserve = settings.clock.reserve_seconds > 0
            self.has_clock = settings.clock.runs or settings.first_move_seconds > 0
        else:
            self.game, self.log = after.game.copy(), after.log.copy()
            self.seats, self.seated_at = after.seats, after.seated_at
            self.started, self.paused = after.started, after.paused
            self.turn, self.moves = after.turn, after.moves
            self.moves_taken_back = after.moves_taken_back
            self.opened, self.used, self.reserves = after.opened, after.used, after.reserves
            self.forfeits, self.result = after.forfeits, after.result
            self.rematch_id, self.script = after.rematch_id, after.script
            self._has_moved, self._undone_deals = after._has_moved, after._undone_deals
            self._move_seconds, self._has_reserve = after._move_seconds, after._has_reserve
            self.warned, self.offers, self._added = after.warned, after.offers, after._added
            self.has_clock, self.last_given_deal = after.has_clock, after.last_given_deal
        for entry in log:
            self.apply(entry)

    def copy(self) -> "Match":
        """A match that can go on without changing this one."""
        return Match(self.settings, after=self)

    @property
    def names(self) -> list[str]:
        return [seat.name if seat else "" for seat in self.seats]

    @property
    def awaited(self) -> int | None:
        """The seat whose move is awaited; None if play waits for anything else, or is over."""
        game = self.game
        if not self.started or self.paused or self.result is not None:
            return None
        if game.phase is _DEAL or game.is_over or len(self.forfeits) >= len(self.seats) - 1:
            return None
        seat = game.to_move
        return None if self.seats[seat] is None or seat in self.forfeits else seat

    @property
    def allowance(self) -> float | None:
        """The seconds that the seat to move has, counted from `opened`; None without a clock."""
        if not self.has_clock:
            return None
        seat = self.game.to_move
        seconds = self._move_seconds + self._added[seat] if self._move_seconds else inf
        if self._has_reserve:
            seconds = min(seconds, self.reserves[seat])
        if not self._has_moved[seat]:
            seconds += self.settings.clock.startup_seconds
            if self._awaits_first_move():
                seconds = min(seconds, self.settings.first_move_seconds + self._added[seat])
        return None if seconds == inf else max(0.0, seconds - self.used)

    def is_person(self, seat: int) -> bool:
        """Whether the seat still plays, and no hosted bot has it."""
        holder = self.seats[seat]
        return seat not in self.forfeits and (holder is None or not holder.bot)

    def join(self, name: str, seat: int | None = None, bot: str = "") -> int:
        """Takes a seat, by default the first open one. Taking the last starts the match."""
        if all(self.seats) and self.started:
            raise Refused("MATCH_FULL", "every seat is taken")
        self.require_unfinished()
        if seat is None:
            seat = self.seats.index(None)
        self.require_seat(seat)
        if self.seats[seat] is not None:
            raise Refused("SEAT_TAKEN", "that seat is taken")
        self.apply(Joined(seat, name, bot))
        self.start_if_full()
        return seat

    def start_if_full(self) -> None:
        if not self.started and all(self.seats):
            self.apply(Started())
            self.advance()

    def submit(self, seat: int, move: Move, turn: int, seconds: float = 0.0) -> bool:
        """Plays a move that took `seconds`. If that is too long, times out and returns False.

        Raises `Refused` or `IllegalMove`, and then changes nothing.
        """
        game = self.game
        if turn != self.turn or seat != game.to_move or self.result or not self.started:
            self.refuse_turn(seat, turn)
        self._require_unpaused()
        allowance = self.allowance
        if allowance is not None and seconds > allowance:
            self.time_out()
            return False
        self._play(Moved(seat, move, self.used + seconds))
        if game.phase is not _DRAFT or self.forfeits:
            self.advance()
        return True

    def time_out(self) -> None:
        """Ends the turn of the seat to move, as the settings say."""
        self.require_running()
        self._require_unpaused()
        detail = f"no move within {self.used + (self.allowance or 0.0):.3g} s"
        if self._awaits_first_move():
            self.call_off("expired", f"a player never moved: {detail}")
        elif not self.forgive("timeout", detail):
            self.forfeit(Forfeited(self.game.to_move, "timeout", detail))

    def forgive(self, reason: str, detail: str, seconds: float = 0.0) -> bool:
        """Makes the fallback move for the seat to move, if the settings forgive it this failure."""
        seat, is_late = self.game.to_move, reason == "timeout"
        if not (is_late and self.settings.clock.on_timeout == "fallback"):
            has_warning = self.warnings_of(seat) < self.settings.warnings
            if not has_warning or not (is_late or reason == "illegal_move"):
                return False
            self.apply(Warned(seat, reason, detail))
        if is_late:
            seconds = self.allowance or 0.0
        self._play(Moved(seat, fallback_move(self.game), self.used + seconds, "referee"))
        self.advance()
        return True

    def warnings_of(self, seat: int) -> int:
        return sum(warned.seat == seat for warned in self.warned)

    def forfeit(self, *forfeits: Forfeited) -> None:
        """Drops seats out. Several can go at once, so that none wins by failing last."""
        self.require_running()
        for forfeit in forfeits:
            self.require_playing(forfeit.seat)
        for forfeit in forfeits:
            self.apply(forfeit)
        self.advance()

    def call_off(self, ending: Literal["aborted", "expired"], detail: str) -> None:
        """Ends the match with no winner."""
        self.require_unfinished()
        self.apply(Ended(Result(ending, self.game.scores, [], [], self._reasons()), detail))

    def decide(self, ending: Literal["draw", "decided"], winners: list[int], detail: str) -> None:
        """Ends the match with these winners, whatever the scores."""
        self.require_running()
        for seat in winners:
            self.require_seat(seat)
            self.require_playing(seat)
        ranks = ranks_of(self.game, self.forfeits, winners)
        self.apply(Ended(Result(ending, self.game.scores, winners, ranks, self._reasons()), detail))

    def require_unfinished(self) -> None:
        if self.result is not None:
            raise Refused("MATCH_OVER", "the match is over")

    def require_running(self) -> None:
        self.require_unfinished()
        if not self.started:
            raise Refused("MATCH_NOT_STARTED", "the match has not started: a seat is still open")

    def require_seat(self, seat: int) -> None:
        if not 0 <= seat < len(self.seats):
            raise Refused("INVALID_FIELD", f"seat must be from 0 to {len(self.seats) - 1}")

    def require_playing(self, seat: int) -> None:
        if seat in self.forfeits:
            raise Refused("SEAT_FORFEITED", "this seat has forfeited")

    def apply(self, entry: Entry) -> None:
        """Takes one entry as it stands, and adds none that would follow from it."""
        if isinstance(entry, Moved):
            self._play(entry)
            return
        if isinstance(entry, Dealt):
            self.game.deal(entry.factories)
            self._open_round(entry)
        elif isinstance(entry, Joined):
            self._seat(entry.seat, entry)
        elif isinstance(entry, Started):
            self.started = True
            self._open_turn()
        elif isinstance(entry, Forfeited):
            self.forfeits, self.offers = self.forfeits | {entry.seat: entry}, {}
            if entry.reason == "timeout" and self.started and entry.seat == self.game.to_move:
                self._charge(entry.seat, self.used + (self.allowance or 0.0), 0.0)
        elif isinstance(entry, Warned):
            self.warned = [*self.warned, entry]
        elif isinstance(entry, Ended):
            self.result, self.paused, self.offers = entry.result, False, {}
        elif isinstance(entry, TakenBack):
            self._undo(entry)
        elif isinstance(entry, Reassigned):
            self._seat(
                entry.seat, Joined(entry.seat, entry.name, entry.bot) if entry.name else None
            )
        elif isinstance(entry, Left):
            self._seat(entry.seat, None)
        elif isinstance(entry, Revoked):
            self._seat(entry.seat, self.seats[entry.seat])
        elif isinstance(entry, Offered):
            self.offers = self.offers | {entry.kind: entry}
        elif isinstance(entry, TimeAdded):
            self._add_time(entry.seat, entry.seconds)
        elif isinstance(entry, Paused):
            self.paused, self.used = True, entry.seconds
        elif isinstance(entry, Resumed):
            self.paused, self.opened = False, len(self.log) + 1
        elif isinstance(entry, Rematched):
            self.rematch_id = entry.match_id
        else:
            self._erase(entry)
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

    def advance(self) -> None:
        """Deals, and plays for forfeited seats, until a player must move or the match is over."""
        game = self.game
        while self.result is None and not self.end_if_decided() and not self.paused:
            if game.phase is _DEAL:
                self._deal()
            elif game.to_move in self.forfeits:
                self._play(Moved(game.to_move, fallback_move(game), 0.0, "referee"))
            else:
                return

    def _open_turn(self) -> None:
        """Times a turn afresh, from the entry that is about to be added to the log."""
        self.opened, self.used = len(self.log) + 1, 0.0

    def _open_round(self, dealt: Dealt) -> None:
        self._open_turn()
        if dealt.given:
            self.last_given_deal = self.opened

    def _play(self, moved: Moved) -> None:
        self.game.play(moved.move)
        self._open_turn()
        self.log.append(moved)
        self.turn += 1
        self.moves += 1
        if moved.chooser != "record":
            increment = self.settings.clock.increment_seconds if self._has_reserve else 0.0
            self._charge(moved.seat, moved.seconds, increment)
        if self.offers and self.is_person(moved.seat):
            self._lapse_offers(moved.seat)

    def _lapse_offers(self, mover: int) -> None:
        """To move is to turn down the others' offers, and leaves a take-back with no meaning."""
        offers = self.offers.items()
        self.offers = {k: offer for k, offer in offers if mover in offer.seats and k != "take_back"}

    def _awaits_first_move(self) -> bool:
        """Whether the match is called off if the seat to move is late."""
        seat = self.game.to_move
        has_limit = self.settings.first_move_seconds > 0
        return has_limit and not self._has_moved[seat] and self.is_person(seat)

    def _add_time(self, seat: int, seconds: float) -> None:
        self._added = _with(self._added, seat, self._added[seat] + seconds)
        if self._has_reserve:
            self.reserves = _with(self.reserves, seat, self.reserves[seat] + seconds)

    def _charge(self, seat: int, seconds: float, increment: float) -> None:
        if self._has_reserve:
            free = 0.0 if self._has_moved[seat] else self.settings.clock.startup_seconds
            left = self.reserves[seat] - max(0.0, seconds - free)
            self.reserves = _with(self.reserves, seat, max(0.0, left) + increment)
        if not self._has_moved[seat]:
            self._has_moved = _with(self._has_moved, seat, True)
        if self._added[seat]:
            self._added = _with(self._added, seat, 0.0)

    def _seat(self, seat: int, holder: Joined | None) -> None:
        before, self.seats = self.seats[seat], _with(self.seats, seat, holder)
        self.seated_at, self.offers = self.seated_at.copy(), {}
        self.seated_at[seat] = len(self.log) + 1
        # A person who only gets a new token goes on with the time that is left.
        same_clock = before is not None and holder is not None and not before.bot and not holder.bot
        if seat == self.game.to_move and not same_clock:
            self._open_turn()

    def _undo(self, taken_back: TakenBack) -> None:
        """Plays the game again from its start, without the moves that are taken back."""
        log, kept = self.log, standing([*self.log, taken_back])
        gifts = [index for index, entry in enumerate(log) if isinstance(entry, TimeAdded)]
        earlier = Match(self.settings, [log[index] for index in sorted(kept + gifts)])
        undone = [log[index] for index in sorted(set(standing(log)).difference(kept))]
        deals = [entry for entry in undone if isinstance(entry, Dealt)]
        self._undone_deals = dict(enumerate(deals, earlier.game.round + 1)) | self._undone_deals
        self.game.copy_from(earlier.game)
        for seat in range(len(self.seats)):
            if seat not in self.forfeits:
                self.reserves = _with(self.reserves, seat, earlier.reserves[seat])
                self._has_moved = _with(self._has_moved, seat, earlier._has_moved[seat])
        self._added, self.warned, self.offers = earlier._added, earlier.warned, {}
        self.turn += 1
        self.moves = earlier.moves
        self.moves_taken_back += taken_back.moves
        self._open_turn()

    def _erase(self, erased: Erased) -> None:
        holder = self.seats[erased.seat]
        for number, entry in enumerate(self.log, 1):
            if isinstance(entry, Joined | Reassigned) and entry.seat == erased.seat:
                if number in erased.events:
                    entry = self.log[number - 1] = replace(entry, name=ANONYMOUS)
                if holder is not None:  # the last of these entries names the holder
                    nameless = Joined(erased.seat, entry.name, entry.bot)
                    self.seats = _with(self.seats, erased.seat, nameless)

    def _deal(self) -> None:
        game = self.game
        if game.round in self._undone_deals and self._deal_again(self._undone_deals[game.round]):
            return
        given = self._given_deal()
        if given is None:
            dealt = game.deal_from(self.settings.secret)
        else:
            try:
                dealt = game.deal(given)
            except ValueError as error:
                self.call_off("aborted", f"the deal scripted for round {game.round}: {error}")
                return
        entry = Dealt(dealt, given is not None)
        self._open_round(entry)
        self.log.append(entry)

    def _deal_again(self, undone: Dealt) -> bool:
        """Repeats a deal that was taken back, unless other discards have made it impossible."""
        drawn = self.game.copy().deal_from(self.settings.secret)
        try:
            self.apply(Dealt(undone.factories, undone.given or drawn != undone.factories))
        except ValueError:
            return False
        return True

    def _given_deal(self) -> tuple[str, ...] | None:
        if self.script:
            first, self.script = self.script[0], self.script[1:]
            return first
        deals = self.settings.deals
        if not deals:
            return None
        made = sum(isinstance(self.log[index], Dealt) for index in standing(self.log))
        return deals[made] if made < len(deals) else None

    def _reasons(self) -> dict[int, str]:
        return {seat: forfeit.reason for seat, forfeit in self.forfeits.items()}

    def _require_unpaused(self) -> None:
        if self.paused:
            raise Refused("MATCH_PAUSED", "the match is paused")

    def refuse_turn(self, seat: int, turn: int) -> None:
        """Raises the `Refused` for a move whose turn is not open to its seat."""
        self.require_running()
        self.require_playing(seat)
        if turn != self.turn:
            raise Refused("WRONG_TURN", f"the move answers turn {turn}, but it is turn {self.turn}")
        raise Refused("NOT_YOUR_TURN", "it is another seat's turn")


def _with(items: list[_T], seat: int, item: _T) -> list[_T]:
    changed = items.copy()
    changed[seat] = item
    return changed
