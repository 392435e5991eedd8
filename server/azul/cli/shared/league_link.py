"""Reaches a league by an entrant's link, on the port of its pages. So it passes any web proxy."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

import click

from azul.cli.shared.http_client import HttpClient
from azul.cli.shared.league_client import LeagueClient, explained
from azul.cli.shared.options import user_errors
from azul_client import AzulError

_Command = TypeVar("_Command", bound=Callable[..., Any])

_LINK = re.compile(
    r"(?P<site>https?://(\[[\da-f:.]+\]|[\w.-]+)(:\d{1,5})?(/[\w.~%/-]*)?)"
    r"(\?[^#\s]*)?(#/join/(?P<token>[!-~]+)|#\S*)?",
    re.IGNORECASE | re.ASCII,
)

Connection = HttpClient | LeagueClient


def client_at(link: str, tls: bool | str = False) -> HttpClient:
    """Takes a personal link, or the address of any of the league's pages."""
    found = _LINK.fullmatch(link.strip())
    if found is None:
        raise click.UsageError("A league's link starts with https:// or http://.")
    return HttpClient(found["site"].removesuffix("league.html"), found["token"] or "", tls)


def connection_options(command: _Command) -> _Command:
    """Adds the flags that say where the league is, and passes `league` and `token`."""

    @click.option(
        "--league",
        "--token",
        "link",
        envvar="AZUL_TOKEN",
        required=True,
        metavar="LINK",
        help="Your link, or with --server only its token. AZUL_TOKEN can stand for it.",
    )
    @click.option(
        "--server",
        envvar="AZUL_SERVER",
        metavar="HOST:PORT",
        help="Use this gRPC port, and not the link's address.",
    )
    @click.option("--tls", is_flag=True, help="Connect with TLS. An https:// link says the same.")
    @click.option("--tls-ca", metavar="FILE", help="Connect with TLS, and trust this certificate.")
    @wraps(command)
    def wrapper(
        *, link: str, server: str | None, tls: bool, tls_ca: str | None, **rest: Any
    ) -> Any:
        found = _LINK.fullmatch(link.strip())
        token = found["token"] if found else link.rpartition("/#/join/")[2]
        if not token:
            raise click.UsageError("This link has no token: give your own, with /#/join/ in it.")
        secure = tls_ca or tls or link.strip().lower().startswith("https:")
        with calling_a_league():
            if found and not server:
                return command(league=client_at(link, secure), token=token, **rest)
            with LeagueClient(server, api_key=token, tls=secure) as client:
                return command(league=client, token=token, **rest)

    return cast(_Command, wrapper)


@contextmanager
def calling_a_league() -> Iterator[None]:
    """Ends the command with the cause if a call fails."""
    with user_errors():
        try:
            yield
        except AzulError as error:
            raise explained(error) from None
