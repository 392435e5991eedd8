"""Checks the deals that a creator or a test gives, as far as that can be done in advance."""

from collections.abc import Sequence

from azul.rules import Game, Phase
from azul.service.config import MAX_ROUNDS
from azul.service.errors import ApiError, invalid


def checked_deals(deals: Sequence[Sequence[str]], game: Game) -> list[tuple[str, ...]]:
    """The deals that are to follow in `game`, each given as one text or as its factories' words."""
    if len(deals) > MAX_ROUNDS:
        raise invalid(f"`deals` has at most {MAX_ROUNDS} entries")
    checked = []
    for index, deal in enumerate(deals):
        is_due = index == 0 and game.phase is Phase.DEAL
        try:
            checked.append(game.copy().deal(deal) if is_due else game.parse_deal(deal))
        except ValueError as error:
            raise ApiError("INVALID_DEAL", f"deal {index + 1}: {error}") from None
    return checked
