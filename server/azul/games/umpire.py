"""Referees one game between seats of any kind."""

import shlex
from collections.abc import Callable, Sequence
from typing import final

from azul.games.journal import Journal
from azul.games.outcome import ForfeitReport, Outcome, Pairing
from azul.match import Forfeited, Match, record_of
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.seat import Seat, SeatFailure, late
from azul.rules import IllegalMove, Rules


@final
class _Stopwatch:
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
    """Holds the stopwatch for a `Match`, and turns each seat's failure into a forfeit."""

    def __init__(
        self,
        startup_seconds: float,
        sandbox: Sandbox | None,
        journal: Journal | None = None,
        on_forfeit: Callable[[ForfeitReport], None] | None = None,
    ) -> None:
        self._startup_seconds = startup_seconds
        self._sandbox = sandbox
        self._journal = journal
        self._on_forfeit = on_forfeit

    def play(self, pairing: Pairing, seats: Sequence[Seat], with_secret: bool) -> Outcome:
        match = Match(pairing.settings)
        for entrant in pairing.entrants:
            match.join(entrant.name)
        reports: list[ForfeitReport] = []
        if self._journal:
            self._journal.starting[0] = 1.0
        for index, seat in enumerate(seats):  # one by one, so that none slows another's start
            try:
                seat.start(match, index, self._startup_seconds)
            except SeatFailure as failure:
                failure.reason = "failed_to_start"
                reports.append(self._report(pairing, match, index, seat, failure))
        if self._journal:
            self._journal.starting[0] = 0.0
        if reports and match.result is None:
            match.forfeit(*[Forfeited(r.seat, r.reason, r.detail) for r in reports])

        watches = [_Stopwatch() for _ in seats]
        while stopped := self._run(match, seats, watches):
            index = match.game.to_move
            reports.append(self._report(pairing, match, index, seats[index], stopped))
            match.forfeit(Forfeited(index, stopped.reason, reports[-1].detail))

        dismissed = [report.seat for report in reports]
        for index, seat in enumerate(seats):
            if index not in dismissed:
                seat.finish(match)
        if self._journal:
            self._journal.clear(match.turn)
        assert match.result is not None
        record = str(record_of(match, with_secret=with_secret))
        totals, longest = [w.seconds for w in watches], [w.longest for w in watches]
        return Outcome(record, match.result, totals, longest, [w.moves for w in watches], reports)

    def _run(
        self, match: Match, seats: Sequence[Seat], watches: list[_Stopwatch]
    ) -> SeatFailure | None:
        """Plays until the match is over or the seat to move fails. This is the hot loop."""
        game, journal = match.game, self._journal
        choosers = [seat.choose for seat in seats]
        while match.result is None:
            index, turn, limit = game.to_move, match.turn, match.allowance
            try:
                move, seconds = choosers[index](game, turn, limit)
                if limit is not None and seconds > limit:
                    return late(limit)
                match.submit(index, move, turn, seconds)
            except SeatFailure as failure:
                return failure
            except IllegalMove as error:
                return SeatFailure("illegal_move", f"{move}: {error}")
            watches[index].add(seconds)
            if journal is not None:
                journal.note(turn, move, seconds)
        return None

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
            detail=failure.detail.encode(errors="replace").decode(),
            turn=match.turn,
            position=position,
            stderr=seat.dismiss(),
            replay=shlex.join(replay + shared),
            retry=shlex.join(retry + shared),
        )
        if self._on_forfeit:
            self._on_forfeit(report)
        return report
