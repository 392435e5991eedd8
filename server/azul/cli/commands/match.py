"""`azul match`: plays one refereed game."""

from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from azul.cli.rendering.thoughts import counts_text, evidence, labelled, thought_lines
from azul.cli.shared.entrants import ENTRANT, prepare, sandbox_options, startup_option
from azul.cli.shared.league_terms import LeagueTerms, league_option
from azul.cli.shared.options import (
    FILE,
    SECONDS,
    async_seconds_from,
    async_seconds_option,
    given_flags,
    json_option,
    notice,
    notice_if_interpreted,
    patience_option,
    print_json,
    rules_option,
    seed_option,
    user_errors,
    warnings_option,
)
from azul.games.outcome import Outcome, Pairing
from azul.games.setup import STARTUP_SECONDS
from azul.games.supervised import GameSupervisor
from azul.games.thoughts import LOG_BYTES, MOST_LOG_BYTES, Thought, log_lines
from azul.games.waiting import WaitingGames, extra_seconds, waiting_among
from azul.match import Clock, Settings
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.patience import PATIENCE_SECONDS
from azul.rules import Game, Record, Rules, new_secret, secret_from_seed
from azul.text import legible

DEFAULT_SECONDS = 10.0


@click.command("match", epilog="Example: azul match greedy ./my_bot.py --seed 7 --record game.txt")
@click.argument("bots", metavar="BOT BOT...", nargs=-1, type=ENTRANT)
@seed_option
@click.option("--secret", metavar="HEX", help="Deal from this secret, as a record gives it.")
@rules_option
@click.option("--first", type=click.IntRange(1, 4), metavar="SEAT", help="Who starts (1).")
@click.option("--position", help="Start from this position, under its rules.")
@click.option("--seconds", type=SECONDS, help="The limit for a move (10, or none with a reserve).")
@click.option("--reserve-seconds", type=SECONDS, help="Each seat's time for the whole game.")
@click.option("--increment-seconds", type=SECONDS, help="Added to the reserve after each move.")
@async_seconds_option
@startup_option
@patience_option
@warnings_option
@league_option
@sandbox_options
@click.option("--record", type=FILE, help="Write the game to this file.")
@click.option(
    "--logs",
    type=FILE,
    help="Write each bot's values, notes and stderr to this file, move by move.",
)
@click.option("--verbose", "-v", is_flag=True, help="Show what each bot prints, and at which move.")
@json_option
def command(
    bots: tuple[Entrant, ...],
    league: LeagueTerms | None,
    sandbox: Sandbox | None,
    record: Path | None,
    logs: Path | None,
    verbose: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Play one game between 2 to 4 bots, seated in the order given.

    A BOT is an installed bot (greedy, champion:seconds=0.1), a plugin file (./my_bot.py), a
    process (cmd:./mybot), a folder with a bot.toml, or a zip file. A zip file runs in the sandbox.
    Any other is trusted code, which can do anything that you can, unless you give --sandbox.
    """
    given = given_flags(flags, league)
    settings, entrants = _settings(len(bots), given), with_distinct_names(bots)
    if league:
        for entrant in entrants:
            league.check_entrant(entrant)
    prepare(entrants, sandbox)
    names, waiting = [entrant.name for entrant in entrants], waiting_among(entrants, sandbox)
    extra = extra_seconds(entrants, waiting, async_seconds_from(given), settings.clock)
    with user_errors():
        for file in filter(None, [record, logs]):
            file.open("a").close()  # fails now if it can't be written, and keeps what it holds
        if record and logs and record.samefile(logs):
            raise click.UsageError("--record and --logs need a file each.")
        notice_if_interpreted()
        supervisor = GameSupervisor(
            given.get("startup_seconds", STARTUP_SECONDS),
            sandbox,
            log_bytes=(MOST_LOG_BYTES if waiting else LOG_BYTES) if logs else 0,
            patience_seconds=given.get("patience_seconds", PATIENCE_SECONDS),
            on_thought=partial(_tell, names) if verbose else None,
            on_wait=notice,
        )
        with supervisor, closing(WaitingGames(waiting, cores=1)) as games:
            pairing = Pairing(tuple(entrants), settings, extra if waiting else ())
            [outcome] = games.play(supervisor, [pairing], with_secret=True)
        if record:
            record.write_bytes(outcome.record.encode())
        if logs:
            lines = log_lines(outcome.thoughts, Record.parse(outcome.record))
            logs.write_bytes("".join(lines).encode(errors="replace"))
    _show(names, settings, outcome, as_json)


def _settings(seats: int, given: dict[str, Any]) -> Settings:
    rules, first, position = given.get("rules", Rules()), given.get("first"), given.get("position")
    reserve, increment = given.get("reserve_seconds", 0.0), given.get("increment_seconds", 0.0)
    if not 2 <= seats <= 4:
        raise click.UsageError(f"A game needs 2 to 4 bots, not {seats}.")
    if first and first > seats:
        raise click.UsageError(f"--first must be a seat from 1 to {seats}.")
    if increment and not reserve:
        raise click.UsageError("--increment-seconds needs --reserve-seconds.")
    if position is not None:
        with user_errors(ValueError):
            game = Game.from_position(position)
        if first or rules not in (Rules(), game.rules):
            raise click.UsageError(
                "A position has its own rules and turn: drop --rules and --first."
            )
        if game.players != seats:
            raise click.UsageError(
                f"The position has {game.players} seats, so needs {game.players} bots."
            )
    clock = Clock(given.get("seconds", 0.0 if reserve else DEFAULT_SECONDS), reserve, increment)
    secret, warnings = _secret(given.get("seed"), given.get("secret")), given.get("warnings", 0)
    return Settings(seats, secret, rules, (first or 1) - 1, clock, position, warnings=warnings)


def _tell(names: list[str], thought: Thought) -> None:
    for line in thought_lines(thought):
        click.echo(labelled(names[thought.seat], thought.turn, line), err=True)


def _secret(seed: int | None, text: str | None) -> bytes:
    if text is None:
        return new_secret() if seed is None else secret_from_seed(seed)
    if seed is not None:
        raise click.UsageError("Give --seed or --secret, not both.")
    try:
        if len(secret := bytes.fromhex(text)) == 32:
            return secret
    except ValueError:
        pass
    raise click.UsageError("--secret must be 64 hexadecimal digits.")


def _show(names: list[str], settings: Settings, outcome: Outcome, as_json: bool) -> None:
    result = outcome.result
    for report in outcome.warnings:
        warning = f"{report.name} is warned at move {report.turn + 1} ({report.reason})"
        click.echo(legible(f"{warning}: {report.detail}"), err=True)
    for report in outcome.forfeits:
        heading = f"{report.name} forfeits ({report.reason}): {report.detail}"
        lines = [legible(heading), *evidence(report.position, report.stderr)]
        click.echo("\n".join([*lines, legible(f"  replay: {report.replay}")]), err=True)
    if as_json:
        print_json(
            {
                "players": names,
                "scores": result.scores,
                "winners": result.winners,
                "ranks": result.ranks,
                "ending": result.ending,
                "seconds": [round(seconds, 6) for seconds in outcome.seconds],
                "forfeits": [asdict(report) for report in outcome.forfeits],
                "warnings": [asdict(report) for report in outcome.warnings],
                "counts": outcome.counts or [{} for _ in names],
                "secret": settings.secret.hex(),
            }
        )
        return
    width = max(map(len, names))
    for seat, name in enumerate(names):
        remark = f"forfeit: {result.forfeits[seat]}" if seat in result.forfeits else ""
        if seat in result.winners:
            remark = "wins" if len(result.winners) == 1 else "shares the win"
        if outcome.counts and outcome.counts[seat]:
            remark = f"{remark}  ({counts_text(outcome.counts[seat])})".strip()
        spent = f"{outcome.seconds[seat]:6.2f} s"
        click.echo(f"{name:{width}}  {result.scores[seat]:3} points  {spent}  {remark}".rstrip())
