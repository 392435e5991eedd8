"""`azul match`: plays one refereed game."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from azul.cli.rendering.thoughts import evidence, labelled, thought_lines
from azul.cli.shared.entrants import (
    ENTRANT,
    prepare,
    sandbox_options,
    startup_option,
)
from azul.cli.shared.options import (
    SECONDS,
    json_option,
    notice_if_interpreted,
    print_json,
    rules_option,
    seed_option,
    user_errors,
)
from azul.games.outcome import Outcome, Pairing
from azul.games.supervised import GameSupervisor
from azul.games.thoughts import LOG_BYTES, Thought
from azul.match import Clock, Settings
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import Game, Rules, new_secret, secret_from_seed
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
@startup_option
@sandbox_options
@click.option(
    "--record", type=click.Path(dir_okay=False, path_type=Path), help="Write the game to this file."
)
@click.option(
    "--logs",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write each bot's values, notes and stderr to this file, move by move.",
)
@click.option("--verbose", "-v", is_flag=True, help="Show what each bot prints, and at which move.")
@json_option
def command(
    bots: tuple[Entrant, ...],
    seed: int | None,
    secret: str | None,
    rules: Rules,
    first: int | None,
    position: str | None,
    seconds: float | None,
    reserve_seconds: float | None,
    increment_seconds: float | None,
    startup_seconds: float,
    sandbox: Sandbox | None,
    record: Path | None,
    logs: Path | None,
    verbose: bool,
    as_json: bool,
) -> None:
    """Play one game between 2 to 4 bots, seated in the order given.

    A BOT is an installed bot (greedy, champion:seconds=0.1), a plugin file (./my_bot.py), a
    process (cmd:./mybot) or a folder with a bot.toml. Without --sandbox it is trusted code: it can
    do anything that you can.
    """
    if not 2 <= len(bots) <= 4:
        raise click.UsageError(f"A game needs 2 to 4 bots, not {len(bots)}.")
    if first and first > len(bots):
        raise click.UsageError(f"--first must be a seat from 1 to {len(bots)}.")
    if increment_seconds and not reserve_seconds:
        raise click.UsageError("--increment-seconds needs --reserve-seconds.")
    if position is not None:
        if first or rules != Rules():
            raise click.UsageError(
                "A position has its own rules and turn: drop --rules and --first."
            )
        with user_errors(ValueError):
            if (seats := Game.from_position(position).players) != len(bots):
                raise click.UsageError(f"The position has {seats} seats, so needs {seats} bots.")
    move_seconds = seconds or (0.0 if reserve_seconds else DEFAULT_SECONDS)
    clock = Clock(move_seconds, reserve_seconds or 0.0, increment_seconds or 0.0)
    settings = Settings(len(bots), _secret(seed, secret), rules, (first or 1) - 1, clock, position)
    entrants = with_distinct_names(bots)
    sandbox = sandbox and sandbox.hiding(entrants)
    prepare(entrants, sandbox)
    names = [entrant.name for entrant in entrants]
    with user_errors():
        for file in filter(None, [record, logs]):
            file.open("a").close()  # fails now if it can't be written, and keeps what it holds
        if record and logs and record.samefile(logs):
            raise click.UsageError("--record and --logs need a file each.")
        notice_if_interpreted()
        with GameSupervisor(
            startup_seconds,
            sandbox,
            log_bytes=LOG_BYTES if logs else 0,
            on_thought=partial(_tell, names) if verbose else None,
        ) as supervisor:
            [outcome] = supervisor.play([Pairing(tuple(entrants), settings)], with_secret=True)
        if record:
            record.write_text(outcome.record, encoding="utf-8")
        if logs:
            lines = (json.dumps(asdict(thought)) + "\n" for thought in outcome.thoughts)
            logs.write_text("".join(lines), encoding="utf-8")
    _show(names, settings, outcome, as_json)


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
                "secret": settings.secret.hex(),
            }
        )
        return
    width = max(map(len, names))
    for seat, name in enumerate(names):
        remark = f"forfeit: {result.forfeits[seat]}" if seat in result.forfeits else ""
        if seat in result.winners:
            remark = "wins" if len(result.winners) == 1 else "shares the win"
        spent = f"{outcome.seconds[seat]:6.2f} s"
        click.echo(f"{name:{width}}  {result.scores[seat]:3} points  {spent}  {remark}".rstrip())
