"""Measures the CPU time of fitting ratings: python bench/ratings.py [--baseline INSTALL] [PART...].

`field` fits simulated tournaments, and with --baseline has that install's Python fit them too.
`league` fits 20,000 versions and a million games.
"""

import argparse
import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import scipy.sparse  # noqa: F401  (so that no fit is charged for importing it)

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from azul.arena.setup.plan import AskedSize, Plan
from azul.stats.ratings import SetResults, fit, fit_swiss
from azul.stats.sprt import ELO_PER_LOGIT
from bench.statistics_check import Array, play_sets, simulate_tournament

# The interface of release 16ed23a, which takes a matrix of points.
BASELINE = """
import pickle, sys, time
from azul.arena.ratings import final_fit
points, sets, format = pickle.load(sys.stdin.buffer)
began = time.process_time()
ratings = final_fit(points, format, sets.__iter__).ratings(sets)
pickle.dump((time.process_time() - began, [r.elo for r in ratings]), sys.stdout.buffer)
"""


def field(baseline: Path | None) -> None:
    print("| format | seats | entrants | games | CPU s | baseline | ratio | largest difference |")
    print("|---" * 8 + "|")
    rng = np.random.default_rng(1)
    for kind, seats, size in (("round-robin", 4, 1000), ("swiss", 2, 1000), ("swiss", 2, 100)):
        plan = Plan(kind, seats).sized(AskedSize(), size)
        points, sets = simulate_tournament(plan, rng.normal(0, 200, size), 0.0, rng)
        results = SetResults()
        for players, taken in sets:
            results.add(players, taken)
        began = time.process_time()
        elos = (fit_swiss if kind == "swiss" else fit)(results, size).elos
        ours, compared = time.process_time() - began, "| | |"
        if baseline:
            given = pickle.dumps((points.tolist(), sets, kind))
            python = baseline / ".venv" / "bin" / "python"
            theirs, old = pickle.loads(
                subprocess.check_output([python, "-c", BASELINE], input=given)
            )
            compared = f"{theirs:.2f} | {ours / theirs:.3f} | {np.abs(elos - old).max():.2f} Elo |"
        print(f"| {kind} | {seats} | {size:,} | {plan.games:,} | {ours:.2f} | {compared}")


def simulate_league(
    versions: int, games: int, seats: int, rng: np.random.Generator
) -> tuple[Array, list[tuple[list[int], list[float]]]]:
    """True ratings, and sets in the order played. Version 0 is a boss that always stays.

    A twentieth of the versions are active at a time. Each set seats rivals whose strengths look
    alike, as far as a noisy estimate tells.
    """
    elos, active = rng.normal(0, 300, versions), versions // 20
    seen = elos + rng.normal(0, 150, versions)
    starts = np.linspace(1 - active, versions - 1, games // seats * seats // active + 1)
    tables = []
    while sum(map(len, tables)) < games // seats:
        for start in starts.astype(int):
            present = np.append(np.arange(max(start, 1), min(start + active, versions)), 0)
            ordered = present[np.argsort(seen[present] + rng.normal(0, 150, len(present)))]
            tables.append(ordered[: len(ordered) // seats * seats].reshape(-1, seats))
    chosen = np.concatenate(tables)[: games // seats]
    points = play_sets(chosen, elos / ELO_PER_LOGIT, 0.0, rng).sum(axis=2)
    return elos - elos[0], list(zip(chosen.tolist(), points.tolist(), strict=True))


def league(baseline: Path | None) -> None:
    print("| seats | first fit, CPU s | refit after 1,000 games | intervals that hold | median |")
    print("|---" * 5 + "|")
    for seats in (2, 3, 4):
        truth, sets = simulate_league(20_000, 1_000_000, seats, np.random.default_rng(1))
        results, elos, seconds = SetResults(), np.zeros(0), []
        for part in (sets[: -1000 // seats], sets[-1000 // seats :]):
            for players, points in part:
                results.add(players, points)
            began = time.process_time()
            ratings = fit(results, len(truth), anchor=0, start=elos)
            elos = ratings.elos
            seconds.append(time.process_time() - began)
        held = (np.abs(elos - truth) <= ratings.margins).mean()
        margin = np.median(ratings.margins)
        print(f"| {seats} | {seconds[0]:.2f} | {seconds[1]:.2f} | {held:.1%} | ±{margin:.0f} |")


def main() -> None:
    parts = {part.__name__: part for part in (field, league)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="a built checkout of release 16ed23a")
    parser.add_argument("parts", nargs="*", metavar="PART")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part is named {unknown.pop()}")
    for name in arguments.parts or parts:
        parts[name](arguments.baseline)
        print()


if __name__ == "__main__":
    main()
