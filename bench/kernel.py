"""Measures the rules kernel beside the C baseline: python bench/kernel.py [--repeats N].

Each sample of ours is paired with a run of the baseline just before it, both in CPU time, and the
pair with the median ratio is reported. Exits with 1 if a target is missed.
"""

import argparse
import random
import sys
from collections.abc import Callable
from functools import partial
from statistics import fmean
from time import process_time

from baseline import Baseline, c_baseline
from parts import report_ratio

from azul.rules import COMPILED, Game, Rules

GAMES = 20_000
VARIANTS = ["factories=special", "mosaic1", "mosaic2 factories=special floor_costs=1012123"]


def playouts(players: int, rules: str = "official") -> int:
    start = Game(players, rules=Rules.parse(rules), manual_deals=True)
    return sum(start.copy().playout(seed) for seed in range(GAMES))


def from_python() -> int:
    """Whole games as a script plays them, with real SHA-256 deals and every move validated."""
    moves = 0
    for seed in range(GAMES // 20):
        game = Game(2, seed=seed)
        while not game.is_over:
            game.play(random.choice(game.legal_moves()))
            moves += 1
    return moves


def copies() -> int:
    game = Game(2, seed=1)
    for _ in range(GAMES * 20):
        game.copy()
    return GAMES * 20


def measure(
    work: Callable[[], int], players: int, baseline: Baseline, repeats: int
) -> list[tuple[float, float]]:
    """Pairs of our rate and the baseline's, in millions a second."""
    pairs = []
    for _ in range(repeats):
        theirs = baseline(players, GAMES)["moves_per_s"]
        began = process_time()
        pairs.append((work() / (process_time() - began) / 1e6, theirs / 1e6))
    return pairs


def check_same_work(players: int, baseline: Baseline) -> None:
    games = [Game(players, manual_deals=True) for _ in range(GAMES)]
    moves = fmean(game.playout(seed) for seed, game in enumerate(games))
    score = fmean(fmean(game.scores) for game in games)
    theirs = baseline(players, GAMES)
    print(
        f"{players} players: {moves:.1f} moves a game and {score:.2f} points a seat; "
        f"in C, {theirs['mean_moves']:.1f} and {theirs['mean_score']:.2f}"
    )
    if abs(moves / theirs["mean_moves"] - 1) > 0.01 or abs(score - theirs["mean_score"]) > 0.15:
        sys.exit("the two do not play the same game")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=11)
    repeats = parser.parse_args().repeats
    if not COMPILED:
        sys.exit("the kernel is not compiled: run make build")
    cases: list[tuple[str, Callable[[], int], int, float]] = [
        ("copy().playout(), 2 players", partial(playouts, 2), 2, 0.7),
        ("copy().playout(), 3 players", partial(playouts, 3), 3, 0),
        ("copy().playout(), 4 players", partial(playouts, 4), 4, 0),
        *[(f"copy().playout(), {it}", partial(playouts, 2, it), 2, 0.5) for it in VARIANTS],
        ("legal_moves, choice, play", from_python, 2, 1 / 20),
        ("copy()", copies, 2, 1 / 5),
    ]
    missed = False
    with c_baseline() as baseline:
        for players in (2, 3, 4):
            check_same_work(players, baseline)
        for name, work, players, target in cases:
            pairs = measure(work, players, baseline, repeats)
            if report_ratio(f"{name}, over C's moves, in millions a second", pairs) < target:
                print(f"  MISSED: the target is {target:.2f}")
                missed = True
    sys.exit(missed)


if __name__ == "__main__":
    main()
