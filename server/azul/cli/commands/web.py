"""`azul web`."""

import socket
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

from azul.cli.shared.options import json_option, notice_if_interpreted, print_json, user_errors
from azul.cli.shared.serving import tls_settings
from azul.cli.shared.storage import DATA_FOLDER
from azul.service.config import MAX_EXPIRE_SECONDS, Config, ServingError


@click.command(epilog="Example: azul web --host 192.168.1.20 --open")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8642,
    show_default=True,
    metavar="PORT",
    help="The table's port; 0 picks a free one. A browser keeps its seats by address and port.",
)
@click.option(
    "--data",
    type=DATA_FOLDER,
    metavar="DIR",
    help="Keep matches here.  [default: ./azul-data]",
)
@click.option("--memory", is_flag=True, help="Keep no match past the server's end.")
@click.option("--api-key", envvar="AZUL_API_KEY", metavar="KEY", help="The key that players need.")
@click.option("--open", "keyless", is_flag=True, help="Serve beyond loopback with no API key.")
@tls_settings
@click.option("--no-browser", is_flag=True, help="Only print the table's address.")
@json_option
def command(
    host: str,
    port: int,
    data: Path | None,
    memory: bool,
    api_key: str | None,
    keyless: bool,
    no_browser: bool,
    as_json: bool,
    **tls: Any,
) -> None:
    """Start a server, and open its table in the browser. Ctrl-C stops it.

    For other settings, run `azul serve --http-port PORT`, which serves the same table.
    """
    if data and memory:
        raise click.UsageError("give --data or --memory, not both")
    config = Config(
        host=host,
        port=0,
        http_port=port,
        data=None if memory else data or Path("azul-data"),
        api_key=api_key or "",
        open=keyless,
        expire_seconds=MAX_EXPIRE_SECONDS,  # a game among friends may rest for any time
        **tls,
    )

    from azul.service.runtime.logs import json_logs
    from azul.service.runtime.process import run
    from azul.service.runtime.server import Server

    def announce(server: Server) -> None:
        url = _url("https" if config.tls else "http", server.http_address or "")
        if as_json:
            print_json({"url": url, "grpc": server.grpc_address, "http": server.http_address})
        else:
            click.echo(f"The table is at {url} (Ctrl-C stops it)")
        if not no_browser:
            # Opening can block until the browser ends, and the browser needs this loop to answer.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    notice_if_interpreted()
    with user_errors(ServingError), json_logs("warning"):
        run(config, announce)


def _url(scheme: str, address: str) -> str:
    """Links for friends are built from this, so it must not be the address for "any"."""
    host, _, port = address.rpartition(":")
    return f"{scheme}://{socket.gethostname() if host in ('0.0.0.0', '[::]') else host}:{port}/"
