"""`azul serve`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from azul.cli.shared.options import json_option, notice_if_interpreted, print_json, user_errors
from azul.cli.shared.storage import DATA_FOLDER, chosen_storage
from azul.service.config import PER_ADDRESS, RATE, Config, ServerError

_DEFAULT = Config()
_PORT = click.IntRange(0, 65535)
_PATH = click.Path(path_type=Path)
_LEVEL = click.Choice(["info", "warning", "error"], case_sensitive=False)
_SYNC = click.Choice(["normal", "full"], case_sensitive=False)


class _Amount(click.FloatRange):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        amount = super().convert(value, param, ctx)
        if not amount < 1e9:  # a range lets NaN through
            self.fail(f"{value} is not a number below 1e9.", param, ctx)
        return amount


_SECONDS = _Amount(0.01)


def _option(
    flag: str, kind: Any, metavar: str | None, text: str, **more: Any
) -> Callable[..., Any]:
    """A setting that `AZUL_NAME` also gives, with the default of `Config`."""
    name = flag[2:].replace("-", "_")
    if kind is bool:
        return click.option(flag, is_flag=True, envvar=f"AZUL_{name.upper()}", help=text)
    more.setdefault("default", getattr(_DEFAULT, name, None))
    return click.option(
        flag,
        type=kind,
        metavar=metavar,
        envvar=f"AZUL_{name.upper()}",
        show_default=bool(more["default"]),
        help=text,
        **more,
    )


def _each(things: str, default: int) -> str:
    return f"The most {things} from one address; 0 for any.  [default: {default} beyond loopback]"


@click.command(epilog="Example: azul serve --port 50051 --data ./matches")
@_option("--host", str, "HOST", "The address to listen on.")
@_option("--port", _PORT, "PORT", "The gRPC port; 0 picks a free one.")
@_option("--unix", _PATH, "PATH", "Serve gRPC on this Unix socket, in place of a port.")
@_option("--http-port", _PORT, "PORT", "Also serve the API and the web table over HTTP.")
@_option("--allow-origin", str, "URL", "A site whose pages may call the HTTP API.", multiple=True)
@_option("--no-table", bool, None, "Serve no web table on the HTTP port.")
@_option("--metrics-port", _PORT, "PORT", "Serve Prometheus metrics.")
@_option("--data", DATA_FOLDER, "DIR", "Keep matches here.  [default: ./azul-data]")
@_option("--database", str, "URL", "Keep matches in PostgreSQL, which other servers may share.")
@_option("--memory", bool, None, "Keep no match past the server's end; the default in test mode.")
@_option("--processes", click.IntRange(1, 256), "N", "Servers that share the ports.", default=1)
@_option("--sync", _SYNC, None, "A move survives kill -9; with full, also a power cut.")
@_option("--api-key", str, "KEY", "The key that every caller needs.")
@_option("--admin-key", str, "KEY", "A key that may read, find and manage any match.")
@_option("--open", bool, None, "Serve beyond loopback with no API key.")
@_option("--tls-cert", _PATH, "FILE", "Serve TLS with this PEM certificate chain.")
@_option("--tls-key", _PATH, "FILE", "The certificate's private key.")
@_option("--workers", click.IntRange(1, 256), "N", "Processes for hosted bots and analysis.")
@_option("--no-analysis", bool, None, "Refuse the Analyze call.")
@_option("--max-matches", click.IntRange(1), "N", "The most unfinished matches.")
@_option("--max-streams", click.IntRange(1), "N", "The most open streams.")
@_option(
    "--max-matches-per-address", click.IntRange(0), "N", _each("unfinished matches", PER_ADDRESS)
)
@_option("--max-streams-per-address", click.IntRange(0), "N", _each("open streams", PER_ADDRESS))
@_option("--max-rate", _Amount(0), "N", _each("requests a second", RATE))
@_option("--max-think-seconds", _SECONDS, "S", "A hosted bot's time for a move.")
@_option(
    "--max-bot-wait-seconds",
    _Amount(0),
    "S",
    "Refuse new matches with bots while their moves queue for longer; 0 is no limit.",
)
@_option("--max-analysis-seconds", _SECONDS, "S", "The longest analysis.")
@_option("--idle-seconds", _SECONDS, "S", "An unused match leaves memory after this long.")
@_option("--expire-seconds", _SECONDS, "S", "A match with no event for this long expires.")
@_option("--resume-seconds", _Amount(0), "S", "After a restart, clocks wait this long.")
@_option("--drain-seconds", _Amount(0), "S", "After SIGTERM, go on serving this long, unready.")
@_option("--test-mode", bool, None, "Add the testing service.")
@_option("--stop-clocks", bool, None, "In test mode, start every match with its clock stopped.")
@_option("--expose-test-mode", bool, None, "Allow test mode beyond loopback, as in a container.")
@_option("--exit-with-parent", bool, None, "Stop when the process that started this one ends.")
@_option("--log-level", _LEVEL, None, "The least that is logged.", default="info")
@json_option
def command(
    as_json: bool,
    exit_with_parent: bool,
    log_level: str,
    memory: bool,
    data: Path | None,
    database: str,
    allow_origin: tuple[str, ...],
    no_table: bool,
    no_analysis: bool,
    processes: int,
    **settings: Any,
) -> None:
    """Run the server until SIGTERM or Ctrl-C.

    It prints its addresses once it is ready, and logs JSON lines to stderr. A variable can stand
    for each flag: AZUL_API_KEY for --api-key, and so on.
    """
    chosen = chosen_storage("data", "memory", "database")
    if chosen is None and not settings["test_mode"]:
        chosen, data = "data", Path("azul-data")
    parent = os.getppid() if exit_with_parent else None
    config = Config(
        data=data if chosen == "data" else None,
        database=database if chosen == "database" else "",
        allowed_origins=allow_origin,
        table=not no_table,
        analysis=not no_analysis,
        **settings,
    )

    from azul.service.runtime.group import run_group
    from azul.service.runtime.logs import json_logs
    from azul.service.runtime.process import run
    from azul.service.runtime.server import Addresses

    def announce(addresses: Addresses) -> None:
        about = addresses | {"data": config.data_shown}
        if as_json:
            print_json(about | {"tls": bool(config.tls), "test_mode": config.test_mode})
            return
        if addresses["http"]:
            about["http"] = f"{'https' if config.tls else 'http'}://{addresses['http']}"
        about["data"] = about["data"] or "none is kept"
        click.echo("\n".join(f"{name:8}{value}" for name, value in about.items() if value))

    notice_if_interpreted()
    with user_errors(ServerError), json_logs(log_level):
        if processes > 1:
            run_group(config, processes, log_level, announce, parent)
        else:
            run(config, lambda server: announce(server.addresses), parent)
