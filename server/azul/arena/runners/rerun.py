"""Plays a forfeit again: the bot that forfeited runs for real, and the record makes the moves.

So it reaches the same position even if the bots' choices depend on the clock.
"""

from contextlib import ExitStack, chdir, closing

from azul.arena.results.folder import RECORDS, TournamentFolder
from azul.arena.results.stored_game import StoredForfeit, StoredGame
from azul.arena.runners.tournament import Notify, sandbox_for
from azul.arena.setup.entry_list import REMOTE, entrant_from_json
from azul.arena.setup.fingerprints import change_since
from azul.arena.setup.plan import TournamentError, game_secret
from azul.games.outcome import ForfeitReport, Pairing
from azul.games.supervised import GameSupervisor
from azul.match import Answer, Match, SeatFailure, Settings
from azul.players.seats.process import ProcessSeat
from azul.players.seats.seat import Seat
from azul.rules import Game, Move, Record

_SURVIVED = "resigned"  # ends the game where the stored forfeit did not come again


def rerun(
    folder: TournamentFolder, number: int, notify: Notify
) -> list[tuple[StoredForfeit, str, ForfeitReport | None]]:
    """For each forfeit of a game: what was stored, the entrant's name, and what happened now."""
    manifest = folder.manifest()
    played = _find(folder, number)
    plan, field = manifest.plan, [entrant_from_json(data) for data in manifest.entrants]
    entrants = tuple(field[index] for index in played.entrants)
    forfeits = [f for f in played.forfeits if entrants[f["seat"]].spec != REMOTE]
    if not forfeits:
        who = "only a remote entrant" if played.forfeits else "nobody"
        watch = f"azul replay {folder.path / RECORDS} --game {number} --step"
        raise TournamentError(f"{who} forfeited game {number}. To watch it: {watch}")
    files = folder.kept("files", {})
    moves = [e for e in Record.parse(folder.record(played)).entries if isinstance(e, Move)]
    secret, out = game_secret(folder.secret(), played.deal), folder.path.resolve()
    pairing = Pairing(entrants, Settings(plan.seats, secret, plan.rules, clock=plan.clock))
    with chdir(manifest.directory), ExitStack() as stack:
        sandbox = sandbox_for(plan, field, out)
        seats: dict[int, Seat] = {seat: _Recorded(moves) for seat in range(plan.seats)}
        for forfeit in forfeits:
            entrant = entrants[forfeit["seat"]]
            if change := change_since(entrant, files.get(entrant.name, {})):
                notify(f"this is not the {entrant.name} that played: the file {change}")
            bot = stack.enter_context(closing(ProcessSeat(entrant, sandbox)))
            seats[forfeit["seat"]] = _Rehearsed(moves, bot, forfeit["turn"])
        outcome = stack.enter_context(GameSupervisor(plan.startup_seconds, sandbox)).play_with(
            pairing, seats
        )
    again = {report.seat: report for report in outcome.forfeits if report.reason != _SURVIVED}
    return [(f, entrants[f["seat"]].name, again.get(f["seat"])) for f in forfeits]


def _find(folder: TournamentFolder, number: int) -> StoredGame:
    for played in folder.results():
        if played.game == number:
            return played
    raise TournamentError(f"{folder.path} holds no game {number}")


class _Recorded:
    def __init__(self, moves: list[Move]) -> None:
        self._moves = moves

    def start(self, match: Match, seat: int, seconds: float) -> None:
        pass

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move, float]:
        if number >= len(self._moves):
            raise SeatFailure(_SURVIVED, "the record ends here")
        return self._moves[number], 0.0

    def finish(self, match: Match) -> None:
        pass

    def dismiss(self) -> str:
        return ""


class _Rehearsed(_Recorded):
    """Gives the bot each of its turns, and plays the record's move until the `last`."""

    def __init__(self, moves: list[Move], bot: Seat, last: int) -> None:
        super().__init__(moves[:last])
        self._bot = bot

    def start(self, match: Match, seat: int, seconds: float) -> None:
        self._bot.start(match, seat, seconds)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move, float]:
        answer, used = self._bot.choose(game, number, seconds)
        move = answer.move if isinstance(answer, Answer) else answer
        if move not in game.legal_moves():
            return move, used  # for the referee to refuse
        return super().choose(game, number, seconds)[0], used

    def dismiss(self) -> str:
        return self._bot.dismiss()
