"""Referees one game between seats of any kind."""

import shlex
from collections.abc import Callable, Sequence

from azul.arena.journal import Journal
from azul.arena.outcome import ForfeitReport, Outcome, Pairing
from azul.match import Forfeited, Match, record_of
from azul.players.sandbox import Sandbox
from azul.players.seat import Seat, SeatFailure, late
from azul.rules import IllegalMove, Rules


class Umpire:
    """Holds the stopwatch for a `Match`, and turns each seat's failure into a forfeit."""

    def __init__(
        self,
        startup_seconds: float,
        sandbox: Sandbox | None,
        journal: Journal | None = None,
        on_forfeit: Callable[[ForfeitReport], None] = lambda report: None,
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
            match.forfeit(*(Forfeited(r.seat, r.reason, r.detail) for r in reports))

        times: list[list[float]] = [[] for _ in seats]
        while stopped := self._run(match, seats, times):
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
        totals, longest = [sum(t, 0.0) for t in times], [max(t, default=0.0) for t in times]
        return Outcome(record, match.result, totals, longest, list(map(len, times)), reports)

    def _run(
        self, match: Match, seats: Sequence[Seat], times: list[list[float]]
    ) -> SeatFailure | None:
        """Plays until the match is over or the seat to move fails. This is the hot loop."""
        game, submit, journal = match.game, match.submit, self._journal
        choosers = [seat.choose for seat in seats]
        clock, limit = match.settings.clock, match.allowance
        limit_varies = clock.reserve_seconds or clock.startup_seconds
        while match.result is None:
            index, turn = game.to_move, match.turn
            if limit_varies:
                limit = match.allowance
            try:
                move, seconds = choosers[index](game, turn, limit)
                if limit is not None and seconds > limit:
                    return late(limit)
                submit(index, move, turn, seconds)
            except SeatFailure as failure:
                return failure
            except IllegalMove as error:
                return SeatFailure("illegal_move", f"{move}: {error}")
            times[index].append(seconds)
            if journal:
                journal.seconds[turn] = seconds
                number: int = move.index
                journal.indexes[turn] = number + 1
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
        replay = ["azul", "match", *(e.argument for e in pairing.entrants)]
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
        self._on_forfeit(report)
        return report
