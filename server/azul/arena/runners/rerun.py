"""Takes bots through a stored game again: a bot runs for real, but the record makes the moves.

So it reaches the same positions even if its choices depend on the clock. Each bot runs alone, so
that one that fails now does not keep the others from their turns.
"""

from collections.abc import Iterable
from contextlib import chdir, closing
from dataclasses import dataclass, replace
from pathlib import Path

from azul.arena.results.folder import RECORDS, TournamentFolder
from azul.arena.results.stored_game import StoredForfeit
from azul.arena.runners.admission import Notify, as_admitted
from azul.arena.runners.tournament import Tournament, sandbox_for
from azul.arena.setup.entry_list import REMOTE, entrant_from_json
from azul.arena.setup.fingerprints import change_since
from azul.arena.setup.plan import TournamentError
from azul.games.lineup import confinement
from azul.games.outcome import ForfeitReport, Pairing
from azul.games.supervised import GameSupervisor
from azul.games.thoughts import LOG_BYTES, Thought
from azul.match import Answer, Forfeited, Result, SeatFailure
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.process import ProcessSeat
from azul.players.seats.seat import Seat, Seating
from azul.rules import Game, Move, Record

_SURVIVED = "resigned"  # ends the game where the record ends, or the stored forfeit did not come


@dataclass(frozen=True)
class Choice:
    """The move that a bot chose now, and the one in the record. `turn` counts from 0."""

    turn: int
    move: Move
    recorded: Move | None


@dataclass(frozen=True)
class Rerun:
    """What one bot did now. `stored` is its forfeit in the tournament, and `forfeit` a new one."""

    seat: int
    name: str
    stored: StoredForfeit | None
    forfeit: ForfeitReport | None
    choices: list[Choice]
    thoughts: list[Thought]

    @property
    def differences(self) -> list[Choice]:
        return [choice for choice in self.choices if choice.recorded not in (None, choice.move)]

    @property
    def repeated(self) -> bool:
        """Whether it forfeited as it did then or, if it did not then, chose the same moves."""
        if self.stored is None:
            return self.forfeit is None and not self.differences
        then = self.stored["reason"], self.stored["turn"]
        return self.forfeit is not None and (self.forfeit.reason, self.forfeit.turn) == then


def rerun(folder: TournamentFolder, number: int, notify: Notify) -> list[Rerun]:
    """Runs the bots that forfeited the game, or else all its bots. A remote one can't be run."""
    manifest, played = folder.manifest(), folder.result(number)
    if played is None:
        raise TournamentError(f"{folder.path} holds no game {number}")
    watch = f"To watch it: azul replay {folder.path / RECORDS} --game {number} --step"
    if manifest.public:
        raise TournamentError(f"a published copy has no bots to run. {watch}")
    plan = manifest.plan
    field = [as_admitted(entrant_from_json(data), folder) for data in manifest.entrants]
    entrants = tuple(field[index] for index in played.entrants)
    local = [seat for seat, entrant in enumerate(entrants) if entrant.spec != REMOTE]
    if not local:
        raise TournamentError(f"only remote entrants played game {number}. {watch}")
    stored = {forfeit["seat"]: forfeit for forfeit in played.forfeits}
    files = folder.kept("files", {})
    moves = [e for e in Record.parse(folder.record(played)).entries if isinstance(e, Move)]
    hidden = [folder.path.resolve(), *map(Path, folder.kept("hidden", []))]
    settings, reruns = replace(plan.settings(folder.game_secret(played)), warnings=0), []
    with chdir(manifest.directory if Path(manifest.directory).is_dir() else "."):
        sandbox = sandbox_for(plan, field, *hidden)
        extra = Tournament(folder, manifest, field, sandbox).extra_seconds(entrants)
        pairing, warned = Pairing(entrants, settings, extra), {it["turn"] for it in played.warnings}
        for seat in [seat for seat in stored if seat in local] or local:
            entrant = entrants[seat]
            if change := change_since(entrant, files.get(entrant.name, {})):
                notify(f"this is not the {entrant.name} that played: the file {change}")
            reruns.append(
                _rerun_seat(
                    pairing, moves, warned, seat, stored.get(seat), plan.startup_seconds, sandbox
                )
            )
    return reruns


def _rerun_seat(
    pairing: Pairing,
    moves: list[Move],
    warned: set[int],
    seat: int,
    stored: StoredForfeit | None,
    startup_seconds: float,
    sandbox: Sandbox | None,
) -> Rerun:
    entrant = pairing.entrants[seat]
    seats: dict[int, Seat] = {other: _Recorded(moves) for other in range(len(pairing.entrants))}
    with (
        closing(ProcessSeat(entrant, confinement(entrant, sandbox), reuse=False)) as bot,
        GameSupervisor(startup_seconds, sandbox, log_bytes=LOG_BYTES) as supervisor,
    ):
        seats[seat] = rehearsed = _Rehearsed(
            moves[: stored["turn"]] if stored else moves, warned, bot
        )
        outcome = supervisor.play_with(pairing, seats)
    failures = (it for it in outcome.forfeits if it.seat == seat and it.reason != _SURVIVED)
    forfeit = next(failures, None)
    return Rerun(seat, entrant.name, stored, forfeit, rehearsed.choices, outcome.thoughts)


class _Recorded(Seat):
    """Plays the record's moves, and resigns where they end."""

    def __init__(self, moves: list[Move]) -> None:
        self._moves = moves

    def start(self, seating: Seating, seconds: float) -> None:
        pass

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        if number >= len(self._moves):
            raise SeatFailure(_SURVIVED, "the record ends here")
        return self._moves[number], 0.0


class _Rehearsed(Seat):
    """Gives the bot each of its turns and keeps its choice, but plays the record's move.

    In the turns in which it was `warned`, it may fail again.
    """

    def __init__(self, moves: list[Move], warned: set[int], bot: ProcessSeat) -> None:
        self.choices: list[Choice] = []
        self._moves = moves
        self._warned = warned
        self._bot = bot

    def start(self, seating: Seating, seconds: float) -> None:
        self._bot.start(seating, seconds)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        try:
            given, used = self._bot.choose(game, number, seconds)
        except SeatFailure as failure:
            if failure.reason != "timeout" or number not in self._warned:
                raise
            return self._moves[number], 0.0
        answer = given if isinstance(given, Answer) else Answer(given)
        recorded = self._moves[number] if number < len(self._moves) else None
        self.choices.append(Choice(number, answer.move, recorded))
        if answer.move not in game.legal_moves() and number not in self._warned:
            return answer, used  # for the referee to refuse
        if recorded is None:
            raise SeatFailure(_SURVIVED, "the record ends here")
        return Answer(recorded, answer.value, answer.note), used

    def take_stderr(self) -> str:
        return self._bot.take_stderr()

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        self._bot.finish(result, forfeits)

    def dismiss(self) -> str:
        return self._bot.dismiss()
