"""How a match came out."""

from collections.abc import Collection
from dataclasses import dataclass

from azul.rules import Game


@dataclass(frozen=True, slots=True)
class Result:
    """The outcome of a match.

    `ending` is row_completed, no_tiles, round_limit, forfeit, draw, decided, aborted or expired.
    `ranks` gives each seat's place from 1. `forfeits` maps a seat to its reason. A match that was
    called off has no winners and no ranks.
    """

    ending: str
    scores: list[int]
    winners: list[int]
    ranks: list[int]
    forfeits: dict[int, str]

    @property
    def is_called_off(self) -> bool:
        return not self.ranks


def ranks_of(game: Game, forfeited: Collection[int], winners: Collection[int] = ()) -> list[int]:
    """Each seat's place: by the rules among those who stayed, and a shared last for the rest.

    Any `winners` share the first place, whatever their scores.
    """
    scores = game.scores
    tied = len(set(scores)) < len(scores)  # or else no board need be looked at
    merits = [
        (-1, 0) if seat in forfeited else (score, game.board(seat).complete_rows if tied else 0)
        for seat, score in enumerate(scores)
    ]
    for seat in winners:
        merits[seat] = (max(scores) + 1, 0)
    best_first = sorted(merits, reverse=True)
    return [best_first.index(merit) + 1 for merit in merits]
