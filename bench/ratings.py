"""Measures the CPU time of fitting ratings: python bench/ratings.py [--release CHECKOUT] [PART...].

`field` fits simulated tournaments. With --release, a built checkout of the first release fits them
too, and this exits with 1 if we take over a tenth of its time at 1,000 entrants. `league` fits
20,000 versions and a million games.
"""

import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from parts import chosen_parts, report_ratio
from statistics_check import simulate_league, simulate_tournament

from azul.arena.setup.plan import AskedSize, Plan
from azul.stats.ratings import SetResults, fit, fit_swiss

# The first release's fit takes a matrix of points.
RELEASE_FIT = """
import pickle, sys, time
from azul.arena.ratings import final_fit
points, sets, format = pickle.load(sys.stdin.buffer)
began = time.process_time()
ratings = final_fit(points, format, sets.__iter__).ratings(sets)
pickle.dump((time.process_time() - began, [r.elo for r in ratings]), sys.stdout.buffer)
"""


def field(release: Path | None) -> bool:
    rng, met = np.random.default_rng(1), True
    for kind, seats, size in (("round-robin", 4, 1000), ("swiss", 2, 1000), ("swiss", 2, 100)):
        plan = Plan(kind, seats).sized(AskedSize(), size)
        points, sets = simulate_tournament(plan, rng.normal(0, 200, size), 0.0, rng)
        results = SetResults()
        for players, taken in sets:
            results.add(players, taken)
        label = f"{kind}, {seats} seats, {size:,} entrants, {plan.games:,} games, CPU s"
        fitter, seconds = fit_swiss if kind == "swiss" else fit, []
        for _ in range(3):
            began = time.process_time()
            elos = fitter(results, size).elos
            seconds.append(time.process_time() - began)
        if release is None:
            print(f"{label}: {sorted(seconds)[1]:.3f}")
            continue
        # It takes minutes, so it runs once.
        command = [release / ".venv" / "bin" / "python", "-c", RELEASE_FIT]
        given = pickle.dumps((points.tolist(), sets, kind))
        theirs, their_elos = pickle.loads(subprocess.check_output(command, input=given))
        ratio = report_ratio(label, [(ours, theirs) for ours in seconds])
        print(f"  the ratings differ by at most {np.abs(elos - their_elos).max():.2f} Elo")
        met &= size < 1000 or ratio <= 0.1
    return met


def league(release: Path | None) -> bool:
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
    return True


def main() -> None:
    release = {"type": Path, "metavar": "CHECKOUT"}
    parts, options = chosen_parts(__doc__, [field, league], release=release)
    met = [part(options.release) for part in parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
