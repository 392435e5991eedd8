"""The shell commands that show a bot's failure again."""

from dataclasses import replace

from azul.games.outcome import Pairing
from azul.match import Dealt, Joined, Match, Started, TimeAdded, record_of
from azul.players.processes.system import command_line
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import Record, Rules, bot_seed

_LINE_END = ";"


def replay_command(pairing: Pairing, startup_seconds: float, sandbox: Sandbox | None) -> str:
    """Plays the whole game anew, so it holds the game's secret."""
    settings, clock = pairing.settings, pairing.settings.clock
    bots, extra = [e.argument for e in pairing.entrants], max(pairing.extra_seconds, default=0.0)
    words = ["azul", "match", *bots, "--secret", settings.secret.hex()]
    if settings.position is not None:
        words += ["--position", settings.position]
    else:
        words += ["--rules", str(settings.rules)] if settings.rules != Rules() else []
        words += ["--first", str(settings.first_player + 1)] if settings.first_player else []
    for flag, value in (
        ("--seconds", clock.move_seconds),
        ("--reserve-seconds", clock.reserve_seconds),
        ("--increment-seconds", clock.increment_seconds),
        ("--async-seconds", extra and extra + clock.move_seconds),
        ("--warnings", settings.warnings),
    ):
        words += [flag, f"{value:g}"] if value else []
    return command_line(words + _limits(startup_seconds, sandbox))


def repeat_command(
    bot: str,
    match: Match,
    turn: int,
    startup_seconds: float,
    sandbox: Sandbox | None = None,
    seat: int | None = None,
) -> str:
    """Gives one bot its turns up to this one again, with the random seed that it had.

    It holds no secret, and names no rival. `seat` is for a bot that failed before its turn came.
    """
    then = match_at(match, turn)
    seat = then.game.to_move if seat is None else seat
    words = ["azul", "check", bot, "--position", then.game.position()]
    words += ["--seconds", f"{then.allowance:g}"] if then.allowance else []
    words += ["--rng-seed", str(bot_seed(match.settings.secret, seat))]
    if turn:
        seats = [str(index + 1) for index in range(match.settings.players)]
        lines = str(replace(record_of(then), players=seats)).splitlines()
        words += ["--history", _LINE_END.join(filter(None, lines))]
    return command_line(words + _limits(startup_seconds, sandbox))


def record_in(history: str) -> Record:
    """The game that `--history` gives on one line. Raises `ValueError`."""
    return Record.parse(history.replace(_LINE_END, "\n"))


def match_at(match: Match, turn: int) -> Match:
    """The match as it stood when this turn began."""
    then = Match(match.settings)
    for entry in match.log:
        if then.turn == turn and not isinstance(entry, Joined | Started | Dealt | TimeAdded):
            break
        then.apply(entry)
    return then


def _limits(startup_seconds: float, sandbox: Sandbox | None) -> list[str]:
    return ["--startup-seconds", f"{startup_seconds:g}", *(sandbox.arguments if sandbox else [])]
