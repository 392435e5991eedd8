"""Arguments, options and notices that several commands share."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from azul.players.plugins.bot import Unavailable
from azul.players.plugins.spec import SpecError
from azul.rules import COMPILED, Rules
from azul.text import legible

if TYPE_CHECKING:
    from azul.cli.shared.league_terms import LeagueTerms

_Command = TypeVar("_Command", bound=Callable[..., Any])


class _RulesType(click.ParamType[Rules]):
    name = "rules"

    def convert(self, value: Any, param: Any, ctx: Any) -> Rules:
        try:
            return value if isinstance(value, Rules) else Rules.parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


class _SecondsType(click.ParamType[float]):
    name = "seconds"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        seconds: float = click.FLOAT.convert(value, param, ctx)
        if not 0 < seconds <= 86_400:  # unlike click's FloatRange, this refuses NaN
            self.fail(f"{value} is not above 0 and at most 86400.", param, ctx)
        return seconds


FILE = click.Path(dir_okay=False, path_type=Path)
RULES = _RulesType()
SECONDS = _SecondsType()
ASYNC_SECONDS = 600.0
SEED = click.IntRange(0, 2**64 - 1)


def rules_option(command: _Command) -> _Command:
    return click.option(
        "--rules",
        type=RULES,
        default="official",
        help="official (the default) or house, then any options, as in 'house wall=gray'.",
    )(command)


def seed_option(command: _Command) -> _Command:
    return click.option(
        "--seed", type=SEED, metavar="N", help="Makes the deals repeat, and guessable."
    )(command)


def given_flags(flags: Mapping[str, Any], league: "LeagueTerms | None") -> dict[str, Any]:
    """The flags that were typed. A league's terms stand in for those that were not."""
    source = click.get_current_context().get_parameter_source
    typed = {k: v for k, v in flags.items() if source(k) is not ParameterSource.DEFAULT}
    if league is None:
        return typed
    terms = {
        "rules": league.rules,
        "startup_seconds": league.startup_seconds,
        "warnings": league.warnings,
    }
    if not typed.keys() & {"seconds", "reserve_seconds", "increment_seconds"}:
        clock = league.clock
        limits = clock.move_seconds, clock.reserve_seconds, clock.increment_seconds
        terms |= zip(("seconds", "reserve_seconds", "increment_seconds"), limits, strict=True)
    if typed.get("sandbox"):
        terms |= {"memory_mb": league.memory_mb, "processes": league.processes}
    return terms | typed


def rng_seed_option(command: _Command) -> _Command:
    return click.option(
        "--rng-seed", type=SEED, metavar="N", help="The bot's random seed, as it had it in a game."
    )(command)


def warnings_option(command: _Command) -> _Command:
    return click.option(
        "--warnings",
        type=click.IntRange(0, 1000),
        metavar="N",
        help="Replace N late or illegal moves of a seat in a game, before it forfeits (0).",
    )(command)


def async_seconds_option(command: _Command) -> _Command:
    return click.option(
        "--async-seconds",
        type=SECONDS,
        help=f"An async bot's limit for a move ({ASYNC_SECONDS:g}, unless a clock is given).",
    )(command)


def async_seconds_from(given: Mapping[str, Any]) -> float:
    """0 if an async bot has the same clock as any other."""
    if not given.get("async_seconds"):
        return 0.0 if given.get("seconds") or given.get("reserve_seconds") else ASYNC_SECONDS
    if given.get("reserve_seconds"):
        raise click.UsageError("Give --async-seconds or --reserve-seconds, not both.")
    return float(given["async_seconds"])


def patience_option(command: _Command) -> _Command:
    return click.option(
        "--patience-seconds",
        type=SECONDS,
        help="How long a game waits for a bot that is unavailable (600).",
    )(command)


def json_option(command: _Command) -> _Command:
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")(
        command
    )


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def notice(text: str) -> None:
    click.echo(f"note: {legible(text)}", err=True)


def notice_if_interpreted() -> None:
    if not COMPILED:
        notice(
            "the rules are not compiled, so bots search a few hundred times slower."
            " Install a C compiler, then install azul-arena again."
        )


@contextmanager
def user_errors(*kinds: type[Exception]) -> Iterator[None]:
    """Turns these errors, a bad bot specification and a failed file operation into one line."""
    mistakes: tuple[type[Exception], ...] = (SpecError, Unavailable, *kinds)
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise click.ClickException(legible(f"{where}{error.strerror or error}")) from None
    except mistakes as error:
        raise click.ClickException(legible(str(error))) from None
