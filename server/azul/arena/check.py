"""Takes one bot through positions, as a tournament would, and says what to fix."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from azul.arena.probes import Probe
from azul.games.asking import Question, ask
from azul.match import Forfeited, Match, SeatFailure, Settings, settle
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import CommandSpec
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core
from azul.players.seats.process import ProcessSeat, UnknownVariant
from azul.players.seats.seat import seating_at
from azul.rules import Game, secret_from_seed

_ADVICE = {
    "failed_to_start": "It must load without an error, within --startup-seconds.",
    "timeout": "Answer within the turn's seconds, with a margin; --seconds sets the limit here.",
    "crashed": "Look at its stderr.",
    "bad_reply": "`choose` must return a move or its notation.",
    "illegal_move": "Choose among the turn's legal moves.",
}
_PROCESS_ADVICE = _ADVICE | {
    "failed_to_start": 'Reply to `start` with the line {"ready":{}}, and flush stdout.',
    "timeout": "End each reply with a newline and flush stdout. " + _ADVICE["timeout"],
    "bad_reply": 'Reply to each `turn` with one line: {"answer":{"turn":NUMBER,"move":MOVE}}.',
}


@dataclass(frozen=True)
class Finding:
    """How one probe went. `reason` is empty if it passed; `seconds` is its slowest move."""

    name: str
    seconds: float
    reason: str = ""
    detail: str = ""
    position: str = ""
    stderr: str = ""
    advice: str = ""


def check(
    entrant: Entrant,
    probes: Iterable[Probe],
    seconds: float,
    startup_seconds: float,
    sandbox: Sandbox | None,
) -> Iterator[Finding]:
    """A finding for each probe. It stops at a failure to start or of the first probe.

    Those would only repeat. In the sandbox, where a bot lives for one game, the single positions
    share a process to save time. So there a failure counts only if a new process fails too.
    """
    seat = ProcessSeat(entrant, sandbox, reuse=True)
    try:
        with lease_core(sandbox is not None):
            for number, probe in enumerate(probes):
                if sandbox and probe.turns is None:
                    seat.close()
                attempt = partial(_try, entrant, seat, probe, seconds, startup_seconds)
                shares = sandbox is not None and seat.is_kept
                if (finding := attempt()).reason and shares:
                    finding = attempt()
                yield finding
                if finding.reason == "failed_to_start" or (finding.reason and number == 0):
                    return
    finally:
        seat.close()


def repeat(
    entrant: Entrant,
    question: Question,
    seconds: float,
    startup_seconds: float,
    sandbox: Sandbox | None,
) -> Finding:
    """Gives the bot one turn of a game again, after the turns that it had before."""
    reply = ask(entrant, question, seconds, startup_seconds, sandbox)
    finding = Finding("the position", reply.seconds)
    if reply.failure is None:
        return finding
    finding = replace(finding, position=question.game.position())
    return _failed(entrant, finding, reply.failure, reply.turn is not None, reply.stderr)


def _failed(
    entrant: Entrant,
    finding: Finding,
    failure: SeatFailure,
    started: bool,
    stderr: str,
    hint: str = "",
) -> Finding:
    reason = failure.reason if started else "failed_to_start"
    advice = (_PROCESS_ADVICE if isinstance(entrant.spec, CommandSpec) else _ADVICE)[reason]
    if isinstance(failure, UnknownVariant):
        advice = "docs/bots/protocol.md says what a program must know to play a variant."
    elif not started and failure.reason == "crashed":
        advice = "It ended before it was ready: look at its stderr."
    elif reason in ("crashed", "illegal_move"):
        advice = f"{advice} {hint}".strip()
    return replace(finding, reason=reason, detail=failure.detail, stderr=stderr, advice=advice)


def _give_up(failure: SeatFailure) -> None:
    raise failure


def _try(
    entrant: Entrant, seat: ProcessSeat, probe: Probe, limit: float, startup_seconds: float
) -> Finding:
    seats = Game.from_position(probe.position).players
    match = Match(Settings(seats, secret_from_seed(1), position=probe.position))
    game, rng = match.game, Random(1)
    own = game.to_move
    for index in range(seats):
        match.join(entrant.name if index == own else f"Opponent {index + 1}")
    times: list[float] = []
    started = False
    try:
        seat.start(seating_at(match, own), startup_seconds)
        started = True
        while match.result is None and len(times) != probe.turns:
            if game.to_move != own:
                match.submit(game.to_move, rng.choice(game.legal_moves()), match.turn)
                continue
            move, seconds = seat.choose(game, match.turn, limit)
            times.append(seconds)
            settle(match, move, before_forfeit=_give_up)
    except SeatFailure as failure:
        slowest = Finding(probe.name, max(times, default=0.0), position=game.position())
        return _failed(entrant, slowest, failure, started, seat.dismiss(), probe.hint)
    if match.result is None:
        match.forfeit(*(Forfeited(index, "resigned") for index in range(seats) if index != own))
    assert match.result is not None
    seat.finish(match.result, match.forfeits.values())
    return Finding(probe.name, max(times, default=0.0))
