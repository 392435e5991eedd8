"""The pluggy hook through which every bot is found."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from azul.players.plugins.bot import Bot

PROJECT = "azul"

hookimpl = pluggy.HookimplMarker(PROJECT)
_hookspec = pluggy.HookspecMarker(PROJECT)


@_hookspec
def azul_bots() -> "Mapping[str, Callable[..., Bot]]":  # type: ignore[empty-body]
    """Maps each bot's name to its class, or to any callable that takes its options and makes it."""
