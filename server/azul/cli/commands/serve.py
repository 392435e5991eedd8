"""`azul serve`."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from azul.cli.shared.options import json_option, notice_if_interpreted, user_errors
from azul.cli.shared.serving import LOG_LEVEL, PATH, PORT, announce, setting, tls_settings
from azul.cli.shared.storage import DATA_FOLDER, chosen_storage
from azul.service.config import PER_ADDRESS, RATE, Config, ServingError

_SYNC = click.Choice(["normal", "full"], case_sensitive=False)


class _Amount(click.FloatRange):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        amount = super().convert(value, param, ctx)
        if not amount < 1e9:  # a range lets NaN through
            self.fail(f"{value} is not a number below 1e9.", param, ctx)
        return amount


_SECONDS = _Amount(0.01)


def _each(things: str, default: int) -> str:
    return f"The most {things} from one address; 0 for any.  [default: {default} beyond loopback]"


@click.command(epilog="Example: azul serve --port 50051 --data ./matches")
@setting("--host", str, "HOST", "The address to listen on.")
@setting("--port", PORT, "PORT", "The gRPC port; 0 picks a free one.")
@setting("--unix", PATH, "PATH", "Serve gRPC on this Unix socket, in place of a port.")
@setting("--http-port", PORT, "PORT", "Also serve the API and the web table over HTTP.")
@setting("--allow-origin", str, "URL", "A site whose pages may call the HTTP API.", multiple=True)
@setting("--no-table", bool, None, "Serve no web table on the HTTP port.")
@setting("--metrics-port", PORT, "PORT", "Serve Prometheus metrics.")
@setting("--data", DATA_FOLDER, "DIR", "Keep matches here.  [default: ./azul-data]")
@setting("--database", str, "URL", "Keep matches in PostgreSQL, which other servers may share.")
@setting("--memory", bool, None, "Keep no match past the server's end; the default in test mode.")
@setting("--processes", click.IntRange(1, 256), "N", "Servers that share the ports.", default=1)
@setting("--sync", _SYNC, None, "With normal, a power cut may lose the last moves.")
@setting("--api-key", str, "KEY", "The key that every caller needs.")
@setting("--admin-key", str, "KEY", "A key that may read, find and manage any match.")
@setting("--open", bool, None, "Serve beyond loopback with no API key.")
@tls_settings
@setting("--workers", click.IntRange(1, 256), "N", "Processes for hosted bots and analysis.")
@setting("--no-analysis", bool, None, "Refuse the Analyze call.")
@setting("--max-matches", click.IntRange(1), "N", "The most unfinished matches.")
@setting("--max-streams", click.IntRange(1), "N", "The most open streams.")
@setting(
    "--max-matches-per-address", click.IntRange(0), "N", _each("unfinished matches", PER_ADDRESS)
)
@setting("--max-streams-per-address", click.IntRange(0), "N", _each("open streams", PER_ADDRESS))
@setting("--max-rate", _Amount(0), "N", _each("requests a second", RATE))
@setting("--max-think-seconds", _SECONDS, "S", "A hosted bot's time for a move.")
@setting(
    "--max-bot-wait-seconds",
    _Amount(0),
    "S",
    "Refuse new matches with bots while their moves queue for longer; 0 is no limit.",
)
@setting("--max-analysis-seconds", _SECONDS, "S", "The longest analysis.")
@setting("--idle-seconds", _SECONDS, "S", "An unused match leaves memory after this long.")
@setting("--expire-seconds", _SECONDS, "S", "A match with no event for this long expires.")
@setting("--resume-seconds", _Amount(0), "S", "After a restart, clocks wait this long.")
@setting("--drain-seconds", _Amount(0), "S", "After SIGTERM, go on serving this long, unready.")
@setting("--test-mode", bool, None, "Add the testing service.")
@setting("--stop-clocks", bool, None, "In test mode, start every match with its clock stopped.")
@setting("--expose-test-mode", bool, None, "Allow test mode beyond loopback, as in a container.")
@setting("--exit-with-parent", bool, None, "Stop when the process that started this one ends.")
@setting("--log-level", LOG_LEVEL, None, "The least that is logged.", default="info")
@click.option(
    "--print-python",
    is_flag=True,
    help="Only print the Python that runs this, with which a test can start servers itself.",
)
@json_option
def command(
    as_json: bool,
    print_python: bool,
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
    if print_python:
        sys.stdout.buffer.write(f"{sys.executable}\n".encode())
        return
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

    ready = partial(announce, config, as_json=as_json)
    notice_if_interpreted()
    with user_errors(ServingError), json_logs(log_level):
        if processes > 1:
            run_group(config, processes, log_level, ready, parent)
        else:
            run(config, lambda server: ready(server.addresses), parent)
