"""Arguments, options and notices of the commands that seat entrants."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

import click

from azul.cli.shared.options import ASYNC_SECONDS, SECONDS, notice, user_errors
from azul.games.lineup import confinement, is_built_in
from azul.games.names import discreet
from azul.players.entrants import requirements
from azul.players.entrants.build import BuildError, build
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.entrants.zipped import unzip_entrant, zip_named
from azul.players.plugins.spec import SpecError
from azul.players.sandbox.bubblewrap import MEMORY_MB, PROCESSES, Sandbox, SandboxError
from azul.players.seats.shared import waits
from azul.text import legible

_Command = TypeVar("_Command", bound=Callable[..., Any])

_ZIPS_ARE_TRUSTED = "azul.zips_are_trusted"


class _EntrantType(click.ParamType[Entrant]):
    name = "bot"

    def convert(self, value: Any, param: Any, ctx: Any) -> Entrant:
        if isinstance(value, Entrant):
            return value
        try:
            if zipped := zip_named(value):
                scratch = TemporaryDirectory(prefix="azul-", ignore_cleanup_errors=True)
                path, options = zipped
                folder = Path(ctx.with_resource(scratch))
                return discreet(unzip_entrant(path, folder).choosing(options))
            return discreet(Entrant.parse(value))
        except OSError as error:
            raise click.ClickException(legible(str(error))) from None
        except SpecError as error:
            self.fail(legible(str(error)), param, ctx)


ENTRANT = _EntrantType()


def startup_option(command: _Command) -> _Command:
    return click.option(
        "--startup-seconds",
        type=SECONDS,
        default=5.0,
        help="The time that a bot has to start, before its clock runs (5).",
    )(command)


def sandbox_flags(command: _Command) -> _Command:
    """Adds `sandbox`, `memory_mb` and `processes`. Each is None unless it is given."""
    for option in (
        click.option(
            "--processes",
            type=click.IntRange(4, 4096),
            metavar="N",
            help=f"A sandboxed bot's processes and threads ({PROCESSES}).",
        ),
        click.option(
            "--memory-mb",
            type=click.IntRange(64, 2**24),
            metavar="N",
            help=f"A sandboxed bot's memory ({MEMORY_MB}).",
        ),
        click.option(
            "--sandbox/--no-sandbox",
            default=None,
            help="Sandbox every bot and build, or none (only zip files and folders of entrants).",
        ),
    ):
        command = option(command)
    return command


def sandbox_options(command: _Command) -> _Command:
    """Adds `sandbox_flags`, and passes one argument: `sandbox`, which is known to work, or None.

    It confines all of the command's bots if that is asked for, and otherwise its zip files.
    """

    @sandbox_flags
    @wraps(command)
    def wrapper(
        *, sandbox: bool | None, memory_mb: int | None, processes: int | None, **rest: Any
    ) -> Any:
        values = (value if isinstance(value, tuple) else [value] for value in rest.values())
        bots = [it for each in values for it in each if isinstance(it, Entrant)]
        bots = with_distinct_names(bots)
        trusted = trusted_among(bots, [bot for bot in bots if bot.archive], sandbox)
        if trusted is None:
            if memory_mb or processes:
                raise click.UsageError("--memory-mb and --processes need --sandbox.")
            _trust_zips(click.get_current_context(), None, True)
            return command(sandbox=None, **rest)
        usual = rest.get("league") or Sandbox()
        limits = Sandbox(memory_mb or usual.memory_mb, processes or usual.processes)
        with user_errors():
            require_sandbox(limits, implied=sandbox is None)
        return command(sandbox=replace(limits, trusted=frozenset(trusted)).hiding(bots), **rest)

    return cast(_Command, wrapper)


def no_sandbox_option(command: _Command) -> _Command:
    """For a command that has no sandbox, and so takes a zip file only with this flag."""
    return click.option(
        "--no-sandbox",
        is_flag=True,
        expose_value=False,
        callback=_trust_zips,
        help="Run a zip file as trusted code.",
    )(command)


def _trust_zips(context: click.Context, _: object, trusted: bool) -> None:
    context.meta[_ZIPS_ARE_TRUSTED] = trusted


def trusted_among(
    entrants: Sequence[Entrant], strangers: Sequence[Entrant], asked: bool | None
) -> tuple[str, ...] | None:
    """The names of those who stay outside the sandbox, or None if there is to be no sandbox."""
    if asked is not None or not strangers:
        return () if asked else None
    return tuple(it.name for it in entrants if it not in strangers and not is_built_in(it))


def require_sandbox(sandbox: Sandbox, *, implied: bool) -> None:
    try:
        sandbox.require()
    except SandboxError as error:
        if not implied:
            raise
        raise SandboxError(
            f"zip files and folders of entrants run in the sandbox, but {error}."
            " To run them as trusted code, add --no-sandbox"
        ) from None


def usual_seconds(bot: Entrant, sandbox: Sandbox | None, seconds: float) -> float:
    """The limit for a move if none is given: these seconds, or more for an `async` bot."""
    return ASYNC_SECONDS if sandbox is None and waits(bot) else seconds


def prepare(entrants: Iterable[Entrant], sandbox: Sandbox | None) -> None:
    """Verifies and builds each entrant, and ends the command if one is not fit to start."""
    for entrant in {(e.spec, e.folder): e for e in entrants}.values():
        if entrant.archive and not (sandbox or _zips_are_trusted()):
            raise click.ClickException(
                legible(
                    f"this command has no sandbox for {entrant.archive.name}."
                    " To run it as trusted code, add --no-sandbox"
                )
            )
        with user_errors(BuildError):
            entrant.verify()
            if unmet := requirements.warning(entrant):
                notice(unmet)
            try:
                build(entrant, confinement(entrant, sandbox))
            except BuildError as error:
                for line in error.output.splitlines():
                    click.echo(legible(line), err=True)
                raise


def _zips_are_trusted() -> bool:
    return bool(click.get_current_context().meta.get(_ZIPS_ARE_TRUSTED))
