"""`azul bots`: lists the installed bots."""

from dataclasses import asdict

import click

from azul.cli.shared.options import json_option, notice, print_json
from azul.players.plugins.registry import installed
from azul.text import legible


@click.command("bots", epilog="Example: azul bots --json")
@json_option
def command(as_json: bool) -> None:
    """List the installed bots with their options, and report plugins that are broken.

    Give options after the name, as in champion:level=3,seconds=0.1.
    """
    registry = installed()
    for problem in registry.problems:
        notice(problem)
    width = max(map(len, registry.bots), default=0)
    for bot in registry.bots.values():
        if as_json:
            print_json(
                {
                    "name": bot.name,
                    "description": bot.description,
                    "source": bot.source,
                    "options": [asdict(option) for option in bot.options],
                    "analyzes": bot.analyzes,
                }
            )
            continue
        name = bot.name.ljust(width)
        click.echo(f"{name}  {legible(bot.description)} ({bot.source})")
        if bot.options:
            options = (f"{o.name}={o.default or o.type.upper()}" for o in bot.options)
            click.echo(f"{'':{width}}  options: {legible(', '.join(options))}")
