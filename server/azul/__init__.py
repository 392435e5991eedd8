"""Azul Arena: the rules of Azul, and what a bot's author needs.

Names load on first use, so that importing the client (which needs `azul.v1`) loads no engine.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from azul._version import __version__ as __version__

if TYPE_CHECKING:
    from azul.drawing import render_svg
    from azul.match import Answer, Result
    from azul.players.plugins.bot import Bot, Candidate, Unavailable
    from azul.players.plugins.hooks import hookimpl
    from azul.players.plugins.turn import Turn
    from azul.rules import (
        Color,
        Game,
        IllegalMove,
        MalformedMove,
        Move,
        Phase,
        Record,
        RecordError,
        Rules,
        read_records,
        render_text,
    )

__all__ = [
    "Answer",
    "Bot",
    "Candidate",
    "Color",
    "Game",
    "IllegalMove",
    "MalformedMove",
    "Move",
    "Phase",
    "Record",
    "RecordError",
    "Result",
    "Rules",
    "Turn",
    "Unavailable",
    "hookimpl",
    "read_records",
    "render_svg",
    "render_text",
]

_OUTSIDE_RULES = {
    "Answer": "azul.match",
    "Bot": "azul.players.plugins.bot",
    "Candidate": "azul.players.plugins.bot",
    "Result": "azul.match",
    "Turn": "azul.players.plugins.turn",
    "Unavailable": "azul.players.plugins.bot",
    "render_svg": "azul.drawing",
    "hookimpl": "azul.players.plugins.hooks",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelled name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'azul' has no attribute {name!r}")
        value = getattr(import_module(_OUTSIDE_RULES.get(name, "azul.rules")), name)
        globals()[name] = value
        return value


def __dir__() -> list[str]:
    return __all__
