"""Checks the deals that a creator or a test gives, as far as that can be done in advance."""

import re
from collections.abc import Iterable, Sequence

from azul.rules import Game, Phase
from azul.service.config import MAX_ROUNDS
from azul.service.errors import ApiError, invalid

_COLORS = "BYRKW"


def factories_in(text: str) -> list[str]:
    """The factories of a deal that is written as in a record."""
    return [word.strip("-") for word in re.findall(r"[^\s,;/|]+", text.upper())]


def checked_deals(deals: Sequence[Iterable[str]], game: Game) -> list[tuple[str, ...]]:
    """The deals that are to follow in `game`, each factory's tiles in their usual order."""
    if len(deals) > MAX_ROUNDS:
        raise invalid(f"`deals` has at most {MAX_ROUNDS} entries")
    checked = []
    for index, deal in enumerate(deals):
        try:
            checked.append(_checked(tuple(deal), game, is_next=index == 0))
        except ValueError as error:
            raise ApiError("INVALID_DEAL", f"deal {index + 1}: {error}") from None
    return checked


def _checked(factories: tuple[str, ...], game: Game, *, is_next: bool) -> tuple[str, ...]:
    if len(factories) != len(game.factories):
        raise ValueError(f"this game has {len(game.factories)} factories, not {len(factories)}")
    if any(len(tiles) > 4 for tiles in factories):
        raise ValueError("a factory holds at most 4 tiles")
    tiles = "".join(factories)
    if stray := set(tiles).difference(_COLORS):
        raise ValueError(f"{min(stray)!r} is not a color: write B, Y, R, K or W")
    if any(tiles.count(color) > 20 for color in _COLORS):
        raise ValueError("there are only 20 tiles of a color")
    if is_next and game.phase is Phase.DEAL:
        game.copy().deal(factories)
    return tuple("".join(sorted(factory, key=_COLORS.index)) for factory in factories)
