"""Arguments, options and notices of the commands that seat entrants."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

import click

from azul.cli.shared.options import SECONDS, notice, printable, user_errors
from azul.players.entrants import requirements
from azul.players.entrants.build import BuildError, build
from azul.players.entrants.entrant import Entrant
from azul.players.entrants.zipped import unzip_entrant, zip_named
from azul.players.plugins.spec import PluginSpec, SpecError
from azul.players.sandbox.bubblewrap import MEMORY_MB, PROCESSES, Sandbox, SandboxError

_Command = TypeVar("_Command", bound=Callable[..., Any])


class _EntrantType(click.ParamType[Entrant]):
    name = "bot"

    def convert(self, value: Any, param: Any, ctx: Any) -> Entrant:
        if isinstance(value, Entrant):
            return value
        try:
            if zipped := zip_named(value):
                scratch = TemporaryDirectory(prefix="azul-", ignore_cleanup_errors=True)
                path, options = zipped
                return unzip_entrant(path, Path(ctx.with_resource(scratch))).choosing(options)
            return Entrant.parse(value)
        except SpecError as error:
            self.fail(printable(str(error)), param, ctx)


ENTRANT = _EntrantType()


def startup_option(command: _Command) -> _Command:
    return click.option(
        "--startup-seconds",
        type=SECONDS,
        default=5.0,
        help="The time that a bot has to start, before its clock runs (5).",
    )(command)


def sandbox_options(command: _Command) -> _Command:
    """Adds three options, and passes one argument: `sandbox`, which is known to work, or None."""

    @click.option("--sandbox", is_flag=True, help="Run each bot and build in a sandbox.")
    @click.option(
        "--memory-mb",
        type=click.IntRange(64, 2**24),
        metavar="N",
        help=f"A sandboxed bot's memory ({MEMORY_MB}).",
    )
    @click.option(
        "--processes",
        type=click.IntRange(4, 4096),
        metavar="N",
        help=f"A sandboxed bot's processes and threads ({PROCESSES}).",
    )
    @wraps(command)
    def wrapper(*, sandbox: bool, memory_mb: int | None, processes: int | None, **rest: Any) -> Any:
        if not sandbox:
            if memory_mb or processes:
                raise click.UsageError("--memory-mb and --processes need --sandbox.")
            return command(sandbox=None, **rest)
        limits = Sandbox(memory_mb or MEMORY_MB, processes or PROCESSES)
        with user_errors(SandboxError):
            limits.require()
        return command(sandbox=limits, **rest)

    return cast(_Command, wrapper)


def notice_if_trusted(entrants: Iterable[Entrant], sandbox: Sandbox | None) -> None:
    if sandbox is None and any(not isinstance(e.spec, PluginSpec) for e in entrants):
        notice("without --sandbox a bot is trusted code: it can do anything that you can.")


def prepare(entrants: Iterable[Entrant], sandbox: Sandbox | None) -> None:
    """Verifies and builds each entrant, and ends the command if one is not fit to start."""
    for entrant in {(e.spec, e.folder): e for e in entrants}.values():
        with user_errors(BuildError):
            entrant.verify()
            if unmet := requirements.warning(entrant):
                notice(unmet)
            try:
                build(entrant, sandbox)
            except BuildError as error:
                for line in error.output.splitlines():
                    click.echo(printable(line), err=True)
                raise
