"""Measures the bots' search beside the C baseline: python bench/search.py [--repeats N].

Each bot searches every position of one game. Each sample of CPU time is paired with a run of the
baseline just before it, and the median of the pairs' ratios is reported.
"""

import argparse
import random
import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from time import process_time

from baseline import c_baseline

from azul import Game, Turn
from azul.rules import COMPILED
from azul_bots import Champion
from azul_bots.budget import Budget
from azul_bots.mcts.tree import best_move


def roots(players: int) -> list[Game]:
    """Every position of a game between champions."""
    game, bot, seen = Game(players, seed=1), Champion(nodes=500), []
    while not game.is_over:
        seen.append(game.public_copy())
        game.play(bot.choose(Turn(seen[-1], game.to_move, 0, None, random.Random(0))))
    return seen


def rate(search: Callable[[Game, Budget, int], object], games: list[Game], nodes: int) -> float:
    count, began = 0, process_time()
    for game in games:
        budget = Budget(None, nodes, None)
        search(game, budget, 1)
        count += budget.nodes
    return count / (process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    if not COMPILED:
        sys.exit("the bots are not compiled: run make build")
    champion = Champion()
    cases = {
        "champion, a position, 2 seats": partial(rate, champion.judge, roots(2), 30_000),
        "champion, a position, 4 seats": partial(rate, champion.judge, roots(4), 10_000),
        "mcts, a playout, 2 seats": partial(rate, best_move, roots(2), 3000),
    }
    print(f"{'':32}{'million/s':>10}{'C moves each':>14}  range")
    with c_baseline() as baseline:
        for name, work in cases.items():
            pairs = [(baseline(2, 20_000)["moves_per_s"], work()) for _ in range(repeats)]
            costs = [theirs / ours for theirs, ours in pairs]
            print(
                f"{name:32}{median(ours for _, ours in pairs) / 1e6:10.2f}{median(costs):14.1f}"
                f"  {min(costs):.1f} - {max(costs):.1f}"
            )


if __name__ == "__main__":
    main()
