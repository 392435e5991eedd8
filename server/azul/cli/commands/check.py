"""`azul check`: takes a bot through ordinary and rare positions."""

import sys
from dataclasses import asdict, replace
from typing import Any

import click

from azul.arena.check import Finding, check, repeat
from azul.arena.probes import probes
from azul.cli.rendering.thoughts import evidence
from azul.cli.shared.entrants import (
    ENTRANT,
    prepare,
    sandbox_options,
    startup_option,
    usual_seconds,
)
from azul.cli.shared.league_terms import LeagueTerms, league_option
from azul.cli.shared.options import (
    RULES,
    SECONDS,
    given_flags,
    json_option,
    print_json,
    rng_seed_option,
    user_errors,
)
from azul.games.asking import Question
from azul.games.commands import record_in
from azul.games.setup import STARTUP_SECONDS
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import Game, Rules
from azul.text import legible


@click.command("check", epilog="Example: azul check ./my_bot.py --seconds 0.1")
@click.argument("bot", type=ENTRANT)
@click.option("--rules", type=RULES, help="Try only these rules, as in 'house wall=gray'.")
@click.option("--seats", type=click.IntRange(2, 4), metavar="2|3|4", help="Try only this many.")
@click.option("--position", help="Try only this position, as a forfeit's report gives it.")
@click.option(
    "--history", metavar="TEXT", help="The game up to --position, as that report gives it."
)
@rng_seed_option
@click.option("--seconds", type=SECONDS, help="The limit for a move (1, or 600 if it is async).")
@startup_option
@league_option
@sandbox_options
@json_option
def command(
    bot: Entrant,
    rules: Rules | None,
    seats: int | None,
    position: str | None,
    history: str | None,
    rng_seed: int | None,
    league: LeagueTerms | None,
    sandbox: Sandbox | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Build a bot, take it through ordinary and rare positions, and say what to fix.

    It exits with 1 if the bot would have forfeited. A zip file runs in the sandbox. Any other BOT
    is trusted code, which can do anything that you can, unless you give --sandbox.
    """
    if position is None and (history or rng_seed is not None):
        raise click.UsageError("--history and --rng-seed go with --position.")
    if position is not None and (rules or seats):
        raise click.UsageError("A position has its own rules and seats.")
    question = None if position is None else _question(position, history, rng_seed)
    given = given_flags(flags, league)
    seconds = given.get("seconds") or given.get("reserve_seconds") or usual_seconds(bot, sandbox, 1)
    if league:
        league.check_entrant(bot)
        rules, seats = rules or league.rules, seats or league.seats
    chosen = [] if question else probes(rules, seats)
    prepare([bot], sandbox)
    findings: list[Finding] = []
    with user_errors():
        limits = seconds, given.get("startup_seconds", STARTUP_SECONDS), sandbox
        for finding in (
            [repeat(bot, question, *limits)] if question else check(bot, chosen, *limits)
        ):
            if as_json:
                print_json({"ok": not finding.reason, **asdict(finding)})
            else:
                _show(finding, findings)
            findings.append(finding)
    failed = sum(bool(finding.reason) for finding in findings)
    if not as_json:
        slowest = max(finding.seconds for finding in findings)
        passes = f"passes. Its slowest move took {slowest:.3f} s of {seconds:g}"
        verdict = f"fails {failed} of {len(findings)}" if failed else passes
        if (untried := len(chosen) - len(findings)) > 0:
            verdict += f". Fix that first: {untried} more were not tried"
        click.echo(f"{bot.name} {verdict}.")
    sys.exit(1 if failed else 0)


def _question(position: str, history: str | None, rng_seed: int | None) -> Question:
    with user_errors(ValueError):
        if (game := Game.from_position(position)).is_over:
            raise click.UsageError("The game is over in this position.")
        question = Question.about(record_in(history), None) if history else Question.at(game)
    if question.game.position() != game.position():
        raise click.UsageError("--history does not lead to --position.")
    return question if rng_seed is None else replace(question, rng_seed=rng_seed)


def _show(finding: Finding, earlier: list[Finding]) -> None:
    if not finding.reason:
        click.echo(f"ok    {finding.name}")
        return
    click.echo(legible(f"FAIL  {finding.name}: {finding.reason}: {finding.detail}"))
    repeated = finding.stderr and any(f.stderr == finding.stderr for f in earlier)
    lines = evidence(finding.position, "as above" if repeated else finding.stderr)
    if all(f.advice != finding.advice for f in earlier):
        lines.append(f"  fix: {finding.advice}")
    click.echo("\n".join(f"    {line}" for line in lines))
