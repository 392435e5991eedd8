"""Referees one game between seats of any kind."""

from collections.abc import Callable, Sequence
from typing import final

from azul.games.commands import match_at, repeat_command, replay_command
from azul.games.journal import Journal
from azul.games.lineup import confinement
from azul.games.outcome import ForfeitReport, Outcome, Pairing
from azul.games.setup import Setup
from azul.games.thoughts import START_UP, LoggedSeat, Thought, note_failure
from azul.match import Forfeited, Match, Moved, SeatFailure, TimeAdded, Warned, record_of, settle
from azul.players.plugins.bot import Unavailable
from azul.players.seats.asides import tidy_counts
from azul.players.seats.inline import InlineSeat
from azul.players.seats.patience import Patience
from azul.players.seats.seat import Seat, seating_at
from azul.rules import Move


@final
class _TimeUsed:
    """The time that one seat has used."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.longest = 0.0
        self.moves = 0

    def add(self, seconds: float) -> None:
        self.seconds += seconds
        self.longest = max(self.longest, seconds)
        self.moves += 1


@final
class Umpire:
    """Holds the stopwatch for a `Match`, and writes a report of each forfeit."""

    def __init__(
        self,
        setup: Setup,
        journal: Journal | None = None,
        on_forfeit: Callable[[ForfeitReport], None] | None = None,
        on_thought: Callable[[Thought], None] | None = None,
    ) -> None:
        self._setup = setup
        self._journal = journal
        self._on_forfeit = on_forfeit
        self._on_thought = on_thought

    def play(
        self,
        pairing: Pairing,
        match: Match,
        seats: Sequence[Seat],
        patience: Patience,
        with_secret: bool = False,
    ) -> Outcome:
        """`match` is the pairing's `new_match`."""
        log_bytes = self._setup.log_bytes
        reports: list[ForfeitReport] = []
        thoughts: list[Thought] = []
        if log_bytes:
            seats = [LoggedSeat(it, match, thoughts, log_bytes, self._on_thought) for it in seats]
        patience.reset()

        def report(index: int, failure: SeatFailure) -> None:
            stderr = seats[index].dismiss()
            reports.append(self._report(pairing, match, index, match.turn, failure, stderr))
            if self._on_forfeit:
                self._on_forfeit(reports[-1])

        self._start(match, seats, patience, report)
        watches = self._run(
            match, seats, pairing.extra_seconds, patience, lambda it: report(match.game.to_move, it)
        )
        result = match.result
        assert result is not None
        dismissed = [forfeit.seat for forfeit in reports]
        for index, seat in enumerate(seats):
            if index not in dismissed:
                seat.finish(result, match.forfeits.values())
        if self._journal:
            self._journal.clear(match.turn)
        record = str(record_of(match, with_secret=with_secret))
        totals, longest = [w.seconds for w in watches], [w.longest for w in watches]
        moves = [w.moves for w in watches]
        outcome = Outcome(record, result, totals, longest, moves, reports, thoughts)
        if match.warned:
            outcome.warnings = self._warnings(pairing, match)
        counts = [seat.counts() for seat in seats]
        if any(counts):
            outcome.counts = [tidy_counts(own) for own in counts]
        if log_bytes:
            outcome.settings, outcome.log = match.settings, match.log
            for lost in outcome.warnings + reports:
                turn = START_UP if lost.reason == "failed_to_start" else lost.turn
                note_failure(thoughts, lost.seat, turn, lost.detail)
        return outcome

    def _start(
        self,
        match: Match,
        seats: Sequence[Seat],
        patience: Patience,
        report: Callable[[int, SeatFailure], None],
    ) -> None:
        """One by one, so that none slows another. All that fail forfeit together."""
        unready: list[Forfeited] = []
        if self._journal:
            self._journal.starting[0] = 1.0
        index = 0
        while index < len(seats):
            try:
                seats[index].start(seating_at(match, index), self._setup.startup_seconds)
            except Unavailable as outage:
                patience.wait(match.names[index], START_UP, outage)
                continue
            except SeatFailure as failure:
                failure.reason = "failed_to_start"
                report(index, failure)
                unready.append(Forfeited(index, failure.reason, failure.public))
            index += 1
        if self._journal:
            self._journal.starting[0] = 0.0
        if unready and match.result is None:
            match.forfeit(*unready)

    def _run(
        self,
        match: Match,
        seats: Sequence[Seat],
        extra_seconds: tuple[float, ...],
        patience: Patience,
        report: Callable[[SeatFailure], None],
    ) -> list[_TimeUsed]:
        """Plays until the match is over. This is the hot loop."""
        game, journal = match.game, self._journal
        watches = [_TimeUsed() for _ in seats]
        while match.result is None:
            index, turn = game.to_move, match.turn
            seat = seats[index]
            if extra_seconds and extra_seconds[index] and not isinstance(match.log[-1], TimeAdded):
                match.apply(TimeAdded(index, extra_seconds[index]))
            try:
                # The branches are alike on purpose. Compiled, the first is a direct call, which is
                # quicker than a call through the `Seat` protocol.
                if isinstance(seat, InlineSeat):
                    answer, seconds = seat.choose(game, turn, match.allowance)
                else:
                    answer, seconds = seat.choose(game, turn, match.allowance)
            except Unavailable as outage:
                patience.wait(match.names[index], turn, outage)
                continue
            except SeatFailure as failure:
                settle(match, failure, 0.0, report)
                continue
            if settle(match, answer, seconds, report):
                watches[index].add(seconds)
                if journal is not None:
                    journal.note(turn, answer if isinstance(answer, Move) else answer.move, seconds)
        return watches

    def _warnings(self, pairing: Pairing, match: Match) -> list[ForfeitReport]:
        reports, turn = [], 0
        for entry in match.log:
            if isinstance(entry, Moved):
                turn += 1
            elif isinstance(entry, Warned):
                failure = SeatFailure(entry.reason, entry.detail)
                reports.append(self._report(pairing, match, entry.seat, turn, failure, ""))
        return reports

    def _report(
        self, pairing: Pairing, match: Match, seat: int, turn: int, why: SeatFailure, stderr: str
    ) -> ForfeitReport:
        entrant, startup = pairing.entrants[seat], self._setup.startup_seconds
        sandbox = self._setup.sandbox
        own_sandbox = confinement(entrant, sandbox)
        return ForfeitReport(
            seat=seat,
            name=entrant.name,
            reason=why.reason,
            detail=why.detail,
            turn=turn,
            position=match_at(match, turn).game.position(),
            stderr=stderr,
            replay=replay_command(pairing, startup, sandbox),
            retry=repeat_command(entrant.argument, match, turn, startup, own_sandbox, seat),
        )
