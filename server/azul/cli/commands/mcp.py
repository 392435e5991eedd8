"""`azul mcp`: lets an agent play."""

from contextlib import ExitStack

import click

from azul.extras import missing_extra


@click.command("mcp", epilog='Example, in an agent\'s settings: "command": "azul", "args": ["mcp"]')
@click.option("--site", metavar="URL", help="A server's web table that needs the API key.")
@click.option("--api-key", envvar="AZUL_API_KEY", help="Sent to --site alone.")
def command(site: str | None, api_key: str | None) -> None:
    """Serve the Model Context Protocol on stdin and stdout, so that an agent can play.

    The agent's host runs `azul mcp`. The agent can then start a game against a bot, or take a seat
    at a web table by its invitation.
    """
    if missing := missing_extra("mcp", "mcp"):
        raise click.ClickException(missing)
    from azul.cli.agent.seats import Seats
    from azul.cli.agent.tools import server_for

    keys = {site.rstrip("/"): api_key} if site and api_key else {}
    with ExitStack() as cleanup:
        server_for(Seats(keys, cleanup)).run("stdio")
