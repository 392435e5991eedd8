"""Referees one game between seats of any kind."""

from collections.abc import Callable, Sequence
from typing import final

from azul.games.journal import Journal
from azul.games.outcome import ForfeitReport, Outcome, Pairing
from azul.games.thoughts import LoggedSeat, Thought
from azul.match import Forfeited, Match, SeatFailure, record_of, settle
from azul.players.processes.system import command_line
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.inline import InlineSeat
from azul.players.seats.seat import Seat
from azul.rules import Move, Rules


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
        startup_seconds: float,
        sandbox: Sandbox | None,
        journal: Journal | None = None,
        on_forfeit: Callable[[ForfeitReport], None] | None = None,
        log_bytes: int = 0,
        on_thought: Callable[[Thought], None] | None = None,
    ) -> None:
        self._startup_seconds = startup_seconds
        self._sandbox = sandbox
        self._journal = journal
        self._on_forfeit = on_forfeit
        self._log_bytes = log_bytes
        self._on_thought = on_thought

    def play(self, pairing: Pairing, seats: Sequence[Seat], with_secret: bool) -> Outcome:
        match = Match(pairing.settings)
        for entrant in pairing.entrants:
            match.join(entrant.name)
        reports: list[ForfeitReport] = []
        thoughts: list[Thought] = []
        if self._log_bytes:
            seats = [LoggedSeat(it, thoughts, self._log_bytes, self._on_thought) for it in seats]
        unready: list[Forfeited] = []
        if self._journal:
            self._journal.starting[0] = 1.0
        for index, seat in enumerate(seats):  # one by one, so that none slows another's start
            try:
                seat.start(match, index, self._startup_seconds)
            except SeatFailure as failure:
                failure.reason = "failed_to_start"
                reports.append(self._report(pairing, match, index, seat, failure))
                unready.append(Forfeited(index, failure.reason, failure.public))
        if self._journal:
            self._journal.starting[0] = 0.0
        if reports and match.result is None:
            match.forfeit(*unready)

        def report(failure: SeatFailure) -> None:
            mover = match.game.to_move
            reports.append(self._report(pairing, match, mover, seats[mover], failure))

        watches = self._run(match, seats, report)
        dismissed = [forfeit.seat for forfeit in reports]
        for index, seat in enumerate(seats):
            if index not in dismissed:
                seat.finish(match)
        if self._journal:
            self._journal.clear(match.turn)
        assert match.result is not None
        record = str(record_of(match, with_secret=with_secret))
        totals, longest = [w.seconds for w in watches], [w.longest for w in watches]
        moves = [w.moves for w in watches]
        return Outcome(record, match.result, totals, longest, moves, reports, thoughts)

    def _run(
        self, match: Match, seats: Sequence[Seat], report: Callable[[SeatFailure], None]
    ) -> list[_TimeUsed]:
        """Plays until the match is over. This is the hot loop."""
        game, journal = match.game, self._journal
        watches = [_TimeUsed() for _ in seats]
        while match.result is None:
            index, turn = game.to_move, match.turn
            seat = seats[index]
            try:
                # The branches are alike on purpose. Compiled, the first is a direct call, which is
                # quicker than a call through the `Seat` protocol.
                if isinstance(seat, InlineSeat):
                    answer, seconds = seat.choose(game, turn, match.allowance)
                else:
                    answer, seconds = seat.choose(game, turn, match.allowance)
            except SeatFailure as failure:
                settle(match, failure, 0.0, report)
                continue
            if settle(match, answer, seconds, report):
                watches[index].add(seconds)
                if journal is not None:
                    journal.note(turn, answer if isinstance(answer, Move) else answer.move, seconds)
        return watches

    def _report(
        self, pairing: Pairing, match: Match, index: int, seat: Seat, failure: SeatFailure
    ) -> ForfeitReport:
        entrant, settings, position = (
            pairing.entrants[index],
            pairing.settings,
            match.game.position(),
        )
        shared = ["--startup-seconds", f"{self._startup_seconds:g}"]
        if self._sandbox:
            shared += self._sandbox.arguments
        replay = ["azul", "match", *[e.argument for e in pairing.entrants]]
        replay += ["--secret", settings.secret.hex()]
        if settings.position is not None:
            replay += ["--position", settings.position]
        else:
            replay += ["--rules", str(settings.rules)] if settings.rules != Rules() else []
            replay += ["--first", str(settings.first_player + 1)] if settings.first_player else []
        clock = settings.clock
        for flag, value in (
            ("--seconds", clock.move_seconds),
            ("--reserve-seconds", clock.reserve_seconds),
            ("--increment-seconds", clock.increment_seconds),
        ):
            replay += [flag, f"{value:g}"] if value else []
        retry = ["azul", "check", entrant.argument, "--position", position]
        retry += ["--seconds", f"{match.allowance:g}"] if match.allowance else []
        report = ForfeitReport(
            seat=index,
            name=entrant.name,
            reason=failure.reason,
            detail=failure.detail,
            turn=match.turn,
            position=position,
            stderr=seat.dismiss(),
            replay=command_line(replay + shared),
            retry=command_line(retry + shared),
        )
        if self._on_forfeit:
            self._on_forfeit(report)
        return report
