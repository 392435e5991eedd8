"""The options that say where a server's matches are kept."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource


class _DataFolder(click.Path):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if re.match(r"[A-Za-z][\w+.-]+://", str(value)):  # not shown, as it may hold a password
            self.fail("this is a URL and no folder. For PostgreSQL, use --database.", param, ctx)
        return super().convert(value, param, ctx)


DATA_FOLDER = _DataFolder(path_type=Path)

data_option = click.option(
    "--data",
    type=DATA_FOLDER,
    default="azul-data",
    envvar="AZUL_DATA",
    metavar="DIR",
    show_default=True,
    help="The server's data folder.",
)


def database_option(text: str, *, required: bool = False) -> Callable[..., Any]:
    return click.option(
        "--database", envvar="AZUL_DATABASE", metavar="URL", required=required, help=text
    )


def chosen_storage(*names: str) -> str | None:
    """Which one of these options was given, if any. A flag wins over a variable.

    The flag `--test-mode` takes none from a variable, which was set for a real server.
    """
    context = click.get_current_context()
    sources = [ParameterSource.COMMANDLINE]
    if context.get_parameter_source("test_mode") != ParameterSource.COMMANDLINE:
        sources.append(ParameterSource.ENVIRONMENT)
    for source in sources:
        given = [
            n for n in names if context.params[n] and context.get_parameter_source(n) == source
        ]
        if len(given) > 1:
            raise click.UsageError(f"give --{given[0]} or --{given[1]}, not both")
        if given:
            return given[0]
    return None
