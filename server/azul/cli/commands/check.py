"""`azul check`: takes a bot through ordinary and rare positions."""

import sys
from dataclasses import asdict

import click

from azul.arena.check import Finding, check
from azul.arena.probes import Probe, probes
from azul.cli.rendering.thoughts import evidence
from azul.cli.shared.entrants import ENTRANT, prepare, sandbox_options, startup_option
from azul.cli.shared.options import RULES, SECONDS, json_option, print_json, printable, user_errors
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import Game, Rules


@click.command("check", epilog="Example: azul check ./my_bot.py --seconds 0.1")
@click.argument("bot", type=ENTRANT)
@click.option("--rules", type=RULES, help="Try only these rules, as in 'house wall=gray'.")
@click.option("--seats", type=click.IntRange(2, 4), metavar="2|3|4", help="Try only this many.")
@click.option("--position", help="Try only this position, as a forfeit's report gives it.")
@click.option("--seconds", type=SECONDS, default=1.0, help="The limit for a move (1).")
@startup_option
@sandbox_options
@json_option
def command(
    bot: Entrant,
    rules: Rules | None,
    seats: int | None,
    position: str | None,
    seconds: float,
    startup_seconds: float,
    sandbox: Sandbox | None,
    as_json: bool,
) -> None:
    """Build a bot, take it through ordinary and rare positions, and say what to fix.

    BOT may be a zip file. It exits with 1 if the bot would have forfeited. Without --sandbox the
    bot is trusted code: it can do anything that you can.
    """
    if position is not None:
        if rules or seats:
            raise click.UsageError("A position has its own rules and seats.")
        with user_errors(ValueError):
            if Game.from_position(position).is_over:
                raise click.UsageError("The game is over in this position.")
    chosen = probes(rules, seats) if position is None else [Probe("the position", position)]
    prepare([bot], sandbox)
    findings: list[Finding] = []
    with user_errors():
        for finding in check(bot, chosen, seconds, startup_seconds, sandbox):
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
        if untried := len(chosen) - len(findings):
            verdict += f". Fix that first: {untried} more were not tried"
        click.echo(f"{bot.name} {verdict}.")
    sys.exit(1 if failed else 0)


def _show(finding: Finding, earlier: list[Finding]) -> None:
    if not finding.reason:
        click.echo(f"ok    {finding.name}")
        return
    click.echo(printable(f"FAIL  {finding.name}: {finding.reason}: {finding.detail}"))
    repeated = finding.stderr and any(f.stderr == finding.stderr for f in earlier)
    lines = evidence(finding.position, "as above" if repeated else finding.stderr)
    if all(f.advice != finding.advice for f in earlier):
        lines.append(f"  fix: {finding.advice}")
    click.echo("\n".join(f"    {line}" for line in lines))
