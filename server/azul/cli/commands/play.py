"""`azul play`: a person against bots, in the terminal."""

import sys
from contextlib import ExitStack
from io import TextIOWrapper
from pathlib import Path
from random import Random

import click

from azul.cli.rendering.board import narrate, plain_console, render, summarize
from azul.cli.rendering.prompt import ask_for_move
from azul.cli.shared.entrants import (
    ENTRANT,
    prepare,
    sandbox_options,
    startup_option,
    usual_seconds,
)
from azul.cli.shared.options import (
    FILE,
    SECONDS,
    notice,
    notice_if_interpreted,
    rules_option,
    seed_option,
    user_errors,
)
from azul.cli.shared.records import games_in, whole_or_not_at_all
from azul.games.lineup import confinement
from azul.match import (
    Dealt,
    Forfeited,
    Match,
    Moved,
    SeatFailure,
    Settings,
    match_from_record,
    record_of,
    settle,
)
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.plugins.bot import Unavailable
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.patience import Patience
from azul.players.seats.process import ProcessSeat
from azul.players.seats.seat import seating_at
from azul.rules import Rules, new_secret, secret_from_seed
from azul.text import check_name, legible

_PERSON = 0


@click.command("play", epilog="Example: azul play champion:seconds=0.1 --record game.txt")
@click.argument("bots", metavar="[BOT...]", nargs=-1, type=ENTRANT)
@click.option("--name", help="Your name (You, or as a resumed record has it).")
@seed_option
@rules_option
@click.option(
    "--first", type=click.IntRange(0, 4), metavar="SEAT", help="Who starts (1, you); 0 draws lots."
)
@click.option(
    "--seconds", type=SECONDS, help="A bot's limit for a move (10, or 600 if it is async)."
)
@startup_option
@sandbox_options
@click.option("--record", type=FILE, help="Keep the game in this file, move by move.")
@click.option("--resume", type=FILE, help="Go on with an unfinished record, in its first seat.")
def command(
    bots: tuple[Entrant, ...],
    name: str | None,
    seed: int | None,
    rules: Rules,
    first: int | None,
    seconds: float | None,
    startup_seconds: float,
    sandbox: Sandbox | None,
    record: Path | None,
    resume: Path | None,
) -> None:
    """Play against 1 to 3 bots (by default, greedy). You have seat 1.

    Type a move such as 3R2 (from factory 3, red, to line 2), or help, moves, hint or quit.
    """
    entrants = with_distinct_names(bots or [Entrant.parse("greedy")])
    seats = len(entrants) + 1
    if seats > 4:
        raise click.UsageError(f"There is room for 3 bots, not {len(bots)}.")
    if first is not None and first > seats:
        raise click.UsageError(f"--first must be a seat from 1 to {seats}, or 0.")
    with user_errors():
        kept = record and record.is_file() and record.stat().st_size
        if record and kept and not (resume and resume.samefile(record)):
            raise click.UsageError(
                f"{legible(str(record))} exists: go on with it by --resume, or name another file."
            )
    secret = new_secret() if seed is None else secret_from_seed(seed)
    if resume:
        if first is not None or rules != Rules():
            raise click.UsageError("A record has its own rules and turn: drop --rules and --first.")
        match, usual_name = _resumed(resume, entrants, secret)
        if not record:
            notice(f"to keep the new moves, add --record {resume}")
    else:
        starter = Random(seed).randrange(seats) if first == 0 else (first or 1) - 1
        match, usual_name = Match(Settings(seats, secret, rules, starter)), "You"
    with user_errors(ValueError):
        person = check_name(usual_name if name is None else name)
    names = [person, *(entrant.name for entrant in entrants)]
    if isinstance(sys.stdin, TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # a stray byte is a mistyped move like any other
    prepare(entrants, sandbox)
    notice_if_interpreted()
    with user_errors(), ExitStack() as stack:
        sitting = _Sitting(match, names, record)
        for seat, entrant in enumerate(entrants, 1):
            sitting.bots[seat] = ProcessSeat(entrant, confinement(entrant, sandbox))
            stack.callback(sitting.bots[seat].close)
            try:
                sitting.bots[seat].start(seating_at(match, seat), startup_seconds)
            except SeatFailure as failure:
                detail = f"{entrant.name} did not start: {failure.detail}"
                last_words = sitting.bots[seat].dismiss().strip().splitlines()[-1:]
                raise click.ClickException(legible(": ".join([detail, *last_words]))) from None
        limits = (seconds or usual_seconds(it, sandbox, 10) for it in entrants)
        sitting.play(dict(enumerate(limits, 1)))


def _resumed(path: Path, bots: list[Entrant], secret: bytes) -> tuple[Match, str]:
    """The match so far, and the person's name in it."""
    with user_errors():
        games = games_in(str(path), None)
        _, saved = next(games)
        if next(games, None):
            raise click.UsageError("--resume takes a file with one game, and this has several.")
    if len(saved.players) != len(bots) + 1:
        count = len(saved.players)
        raise click.UsageError(f"The record has {count} players: name a bot for each but you.")
    match = match_from_record(saved, secret)
    if match.result is not None:
        raise click.UsageError("That game is over.")
    for name, bot in zip(saved.players[1:], bots, strict=True):
        if name != bot.name:
            notice(f"{bot.name} takes over from {name}: name a bot to choose who does")
    return match, saved.players[_PERSON]


class _Sitting:
    """Asks each seat for its moves, and tells the person what happens."""

    def __init__(self, match: Match, names: list[str], record: Path | None) -> None:
        self.match = match
        self.names = names
        self.record = record
        self.bots: dict[int, ProcessSeat] = {}
        self.patience = Patience(on_wait=notice)
        self.console = plain_console()
        # The game as far as it has been told. The referee may deal and move on its own.
        self.told = match.game.copy()
        self.entries_told = len(match.log)
        for name in names:
            match.join(name)

    def play(self, seconds: dict[int, float]) -> None:
        """`seconds` has the limit for a move of each bot, by its seat."""
        match = self.match
        self._catch_up()
        while match.result is None:
            seat = match.game.to_move
            if seat != _PERSON:
                self._bot_move(seat, seconds[seat])
            else:
                self.console.print("", render(match.game, self.names))
                move = ask_for_move(match.game, self.console, sys.stdin)
                if move is None:
                    break
                match.submit(seat, move, match.turn)
            self._catch_up()
        if match.result is not None:
            self.console.print("", render(match.game, self.names))
            for seat, bot in self.bots.items():
                if seat not in match.forfeits:
                    bot.finish(match.result, match.forfeits.values())
        self.console.print(summarize(match.game, self.names, match.result))

    def _bot_move(self, seat: int, seconds: float) -> None:
        match, bot = self.match, self.bots[seat]
        try:
            settle(match, *bot.choose(match.game, match.turn, seconds))
        except Unavailable as outage:  # the seat stays to move, and so is asked again
            self.patience.wait(self.names[seat], match.turn, outage)
        except SeatFailure as failure:
            settle(match, SeatFailure(failure.reason, failure.detail))  # the bot is our own
        if seat in match.forfeits:
            bot.dismiss()

    def _catch_up(self) -> None:
        for entry in self.match.log[self.entries_told :]:
            if isinstance(entry, Moved):
                self.console.print("\n".join(narrate(self.told.preview(entry.move), self.names)))
                self.told.play(entry.move)
            elif isinstance(entry, Dealt):
                self.told.deal(entry.factories)
            elif isinstance(entry, Forfeited):
                self.console.print(legible(f"{self.names[entry.seat]} forfeits: {entry.detail}"))
        self.entries_told = len(self.match.log)
        if self.record:
            # The secret would give away the deals to come.
            saved = record_of(self.match, with_secret=self.match.result is not None)
            with whole_or_not_at_all(self.record) as file:
                file.write(str(saved).encode())
