"""The `azul` command. A subcommand's module loads only when it runs, so help answers at once."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module

import click

from azul import __version__

_SECTIONS = {
    "Play": {
        "demo": "Watch two bots play over gRPC.",
        "play": "Play against bots in the terminal.",
        "web": "Play in the browser.",
        "mcp": "Let an agent play, by the Model Context Protocol.",
        "match": "Play one game between bots.",
        "replay": "Check a record, or step through it.",
        "render": "Show a position in words, or as a picture.",
        "analyze": "Find the best moves of a position, or why a player loses.",
        "puzzles": "Find positions in which few moves win, or score a bot on them.",
    },
    "Write a bot": {
        "new-bot": "Start a bot in one of six languages.",
        "check": "Take a bot through ordinary and rare positions.",
        "ask": "Ask a bot about one position, or one move of a record.",
        "duel": "Find out whether a change made a bot stronger.",
        "bots": "List the installed bots.",
        "bot": "Seat a bot at a server, or run it as a process.",
        "submit": "Hand a bot in to a league.",
        "games": "Download your games and logs from a league.",
        "dataset": "Write games as rows to train on.",
        "vectors": "Write test data for a simulator of your own.",
    },
    "Organize": {
        "tournament": "Run a competition.",
        "league": "Run a standing league, with a ladder and pages.",
        "serve": "Run the server.",
        "export": "Write a server's stored matches as records.",
        "migrate": "Move a server's matches from SQLite to PostgreSQL.",
        "conformance": "Check a server against the contract.",
    },
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in _SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"azul.cli.commands.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(11), text) for name, text in section.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _in_one_line():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _in_one_line():
            return super().invoke(ctx)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx) and not ctx.resilient_parsing:
            close = get_close_matches(args[0], self.list_commands(ctx), n=1)
            hint = f"Did you mean '{close[0]}'?" if close else "See 'azul --help'."
            raise click.UsageError(f"No such command {args[0]!r}. {hint}")
        return super().resolve_command(ctx, args)


class _Mistake(click.ClickException):
    exit_code = 2


@contextmanager
def _in_one_line() -> Iterator[None]:
    """Drops the usage banner that click prints above a mistake."""
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        raise _Mistake(" ".join(error.format_message().split())) from None


@click.group(
    "azul",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: azul match greedy champion:seconds=0.1 --seed 7",
)
@click.version_option(__version__)
def main() -> None:
    """Azul Arena: make programs play the board game Azul."""
    # A terminal's encoding may lack a letter of a name. That is no reason to lose the results.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
