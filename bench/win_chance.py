"""Checks the champion's chances of winning against results: python bench/win_chance.py [--fit].

Champions play each other, and the chance that each gave its own move is set beside the share of the
win that it went on to get. With --fit it plays other games, and prints the spreads that fit them
best, for champion/chances.py.
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from azul import Game, Rules
from azul_bots import Champion
from azul_bots.budget import Budget
from azul_bots.champion.chances import still_to_come, win_chance
from azul_bots.champion.judgment import Judgment

NODES = 600
GAMES = {2: 600, 3: 150, 4: 120}
RULES = [Rules.parse(text) for text in ("official", "official", "house", "gray")]
LEAST_PART = 0.3  # so that no spread is 0
EDGES = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01]


class Forecast(NamedTuple):
    game: Game
    judgment: Judgment
    result: float  # the mover's share of the win


def forecasts(seats: int, first_seed: int) -> Iterator[Forecast]:
    champion = Champion()
    for seed in range(first_seed, first_seed + GAMES[seats]):
        game, judged = Game(seats, seed=seed, rules=RULES[seed % len(RULES)]), []
        while not game.is_over:
            [best] = champion.judge(game, Budget(None, NODES, None), 1)
            judged.append((game.public_copy(), best))
            game.play(best.line[0])
        for before, best in judged:
            yield Forecast(before, best, (before.to_move in game.winners) / len(game.winners))


def fit(seats: int) -> None:
    """Maximum likelihood, by the formula of `win_chance`."""
    open_ones = [it for it in forecasts(seats, 10**6) if it.judgment.share is None]
    parts = np.array([(1, *still_to_come(it.game, it.judgment)) for it in open_ones])
    leads = np.array([[it.judgment.lead + gap for gap in it.judgment.gaps] for it in open_ones])
    results = np.array([it.result for it in open_ones])

    def surprise(logs: NDArray[np.float64]) -> float:
        spreads = np.sqrt(parts @ np.exp(logs))
        log_threat = np.logaddexp.reduce(-leads / spreads[:, None], axis=1)
        return float(np.mean(np.logaddexp(0, log_threat) - (1 - results) * log_threat))

    best = np.exp(minimize(surprise, np.ones(3)).x).clip(min=LEAST_PART)
    print(f"{seats}: {tuple(best.round(1).tolist())},")


def check(seats: int) -> None:
    pairs = [(win_chance(it.game, it.judgment), it.result) for it in forecasts(seats, 0)]
    chances, results = np.array(pairs).T
    print(f"{seats} seats, {GAMES[seats]} games\n{'said':>8}{'won':>8}{'moves':>8}")
    for low, high in pairwise(EDGES):
        inside = (low <= chances) & (chances < high)
        print(f"{chances[inside].mean():8.1%}{results[inside].mean():8.1%}{inside.sum():8}")
    brier, blind = np.mean((chances - results) ** 2), np.mean((1 / seats - results) ** 2)
    print(f"Brier score {brier:.3f}; always saying 1/{seats} gives {blind:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    work = fit if parser.parse_args().fit else check
    for seats in GAMES:
        work(seats)


if __name__ == "__main__":
    main()
