"""Measures the bots' search beside the C baseline: python bench/search.py [--repeats N].

An evaluation is timed from Python, call included, on positions two moves from a root, which is the
order in which a search meets them. `the network` sums the first layer and runs the other two.
`with its features` also finds what to sum, for a game. Exits with 1 if either misses its target.
"""

import argparse
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from statistics import median
from time import perf_counter, process_time

from baseline import c_baseline

from azul import Game, Turn
from azul.rules import COMPILED
from azul_bots import Champion
from azul_bots.budget import Budget
from azul_bots.champion import network_name, shipped_network
from azul_bots.champion.evaluation import Evaluator
from azul_bots.champion.ranking import rank
from azul_bots.champion.search import Search
from azul_bots.mcts.tree import best_move

TARGET = 5  # moves of the baseline for one evaluation


def roots(players: int) -> list[Game]:
    """Every position of a game between champions."""
    game, bot, seen = Game(players, seed=1), Champion(nodes=500), []
    while not game.is_over:
        seen.append(game.public_copy())
        game.play(bot.choose(Turn(seen[-1], game.to_move, 0, None, random.Random(0))))
    return seen


def successors(game: Game) -> list[Game]:
    games = [game.copy() for _ in game.legal_moves()]
    for after, move in zip(games, game.legal_moves(), strict=True):
        after.play(move)
    return games


def whole(evaluator: Evaluator, batch: list[Game]) -> Iterator[int]:
    return map(evaluator.lead, batch, repeat(0))


def network_only(evaluator: Evaluator, batch: list[Game]) -> Iterator[int]:
    boards = [[evaluator.board_slot(game, seat, seat) for game in batch] for seat in (0, 1)]
    return map(evaluator.run_network, *boards, list(map(evaluator.table_slot, batch)))


def evaluations(games: list[Game], lazy: Callable[[Evaluator, list[Game]], Iterator[int]]) -> float:
    """Evaluations a second. The cache starts empty."""
    network = shipped_network("classic")
    evaluator, count, seconds = Evaluator(network), 0, 0.0
    for root in games:
        evaluator.begin_round(root, network)
        for batch in map(successors, successors(root)):
            calls = lazy(evaluator, batch)
            began = perf_counter()
            deque(calls, 0)
            seconds += perf_counter() - began
            count += len(batch)
    return count / seconds


def searches(games: list[Game], search: Callable[[Game, Budget], object], nodes: int) -> float:
    count, began = 0, process_time()
    for game in games:
        budget = Budget(None, nodes, None)
        search(game, budget)
        count += budget.nodes
    return count / (process_time() - began)


def champion(games: list[Game]) -> float:
    network = shipped_network(network_name(games[0]))
    search = Search(network)
    return searches(games, lambda game, budget: rank(search, game, network, budget, 1), 50_000)


def mcts(games: list[Game]) -> float:
    return searches(games, lambda game, budget: best_move(game, budget, 1), 3000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15)
    repeats = parser.parse_args().repeats
    if not COMPILED:
        sys.exit("the bots are not compiled: run make build")
    two, four = roots(2), roots(4)
    cases = {
        "the network": partial(evaluations, two, network_only),
        "with its features": partial(evaluations, two, whole),
        "champion, a position, 2 seats": partial(champion, two),
        "champion, a position, 4 seats": partial(champion, four),
        "mcts, a playout, 2 seats": partial(mcts, two),
    }
    costs = {}
    print(f"{'':32}{'million/s':>10}{'C moves each':>14}")
    with c_baseline() as baseline:
        for name, work in cases.items():
            pairs = [(baseline(2, 20_000)["moves_per_s"], work()) for _ in range(repeats)]
            costs[name] = median(theirs / ours for theirs, ours in pairs)
            print(f"{name:32}{median(ours for _, ours in pairs) / 1e6:10.2f}{costs[name]:14.1f}")
    met = {name: costs[name] <= TARGET for name in ("the network", "with its features")}
    for name in met:
        print(f"At most {TARGET} C moves, {name}: {'met' if met[name] else 'MISSED'}")
    sys.exit(not all(met.values()))


if __name__ == "__main__":
    main()
