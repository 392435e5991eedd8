"""Turns a lead into a chance of winning.

The same lead is safer the less of the game is left. `python bench/win_chance.py` fits the numbers
below to the results of games, and checks them against other games.
"""

from math import exp, sqrt
from typing import Final

from azul.rules import Game, Phase
from azul_bots.champion.judgment import Judgment

# For each number of seats, the parts of the squared spread: one that always remains, one for the
# tiles that are on the table, and one for each deal to come. An early lead counts for less at a
# full table than with two seats.
SPREADS: Final = {2: (0.3, 1.3, 8.6), 3: (0.3, 11.2, 23.7), 4: (0.3, 14.2, 25.8)}
DOUBT: Final = 0.005  # only a proof gives a chance nearer than this to 0 or 1
SHORTEST_GAME: Final = 5  # rounds; most games between good players have just as many


def win_chance(game: Game, judgment: Judgment) -> float:
    """The share of the win that the seat to move can expect after the judged move."""
    chance = judgment.share
    if chance is not None and judgment.exact:
        return chance
    if chance is None:
        base, a_table, a_deal = SPREADS[game.players]
        table, deals = still_to_come(game, judgment)
        spread = sqrt(base + a_table * table + a_deal * deals)
        # Each rival is a threat that shrinks as the lead over that rival grows.
        threats = [exp(min(-(judgment.lead + gap) / spread, 20.0)) for gap in judgment.gaps]
        chance = 1 / (1 + sum(threats))
    return min(max(chance, DOUBT), 1 - DOUBT)


def still_to_come(game: Game, judgment: Judgment) -> tuple[float, int]:
    """How full the table is, squared and from 0 to 1, and how many more deals are likely."""
    tiles = len(game.center) + sum(map(len, game.factories))
    table = (tiles / (4 * len(game.factories))) ** 2
    later = game.public_copy()
    for move in judgment.line:
        later.play(move)
    goes_on = later.phase is Phase.DEAL
    deals = max(SHORTEST_GAME - game.round, int(goes_on))
    return table, min(deals, game.rules.max_rounds - game.round)
