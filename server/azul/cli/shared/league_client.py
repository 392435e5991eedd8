"""Calls a league's server, with the Python client's way of retrying."""

from typing import Any

import click
from google.protobuf.message import Message

from azul.text import legible
from azul_client import AzulError, Client
from azul_client._link import Call

POLL_SECONDS = 0.25


class LeagueClient(Client):
    """Its `api_key` is an entrant's token, or the organizer's."""

    def ask(self, request: Message) -> Any:
        """Makes the one call that takes this kind of request."""
        return self._perform(Call(request, lambda reply: reply))


def explained(error: AzulError) -> click.ClickException:
    if error.code.name == "UNIMPLEMENTED":
        return click.ClickException("this server runs no league: check the address")
    return click.ClickException(legible(error.message.replace("azul serve", "azul league serve")))
