"""Measures the starters' simulators beside the C baseline: python bench/starters.py [LANGUAGE...].

Each run of a starter's `--bench` is paired with a run of the baseline just before it, and the
median of the pairs' ratios is reported. A starter is charged all the CPU time of its process,
start-up and just-in-time compiling included. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from baseline import Baseline, c_baseline

from azul.players.entrants.build import build
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import CommandSpec
from azul.starters import create

GAMES = 200_000  # as many as `--bench` plays
TARGETS = {"cpp": 0.5, "rust": 0.5, "go": 0.25, "java": 0.25, "typescript": 0.1}


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def sample(starter: Entrant, baseline: Baseline) -> tuple[float, float]:
    """The starter's moves a second, and the baseline's."""
    assert isinstance(starter.spec, CommandSpec)
    theirs = baseline(2, GAMES)
    began = children_seconds()
    ours = json.loads(subprocess.check_output([*starter.spec.argv, "--bench"], cwd=starter.folder))
    seconds = children_seconds() - began
    if any(abs(ours[mean] / theirs[mean] - 1) > 0.02 for mean in ("mean_moves", "mean_score")):
        sys.exit(f"{starter.name} does not play the same game as the baseline: {ours}, {theirs}")
    return ours["mean_moves"] * GAMES / seconds, theirs["moves_per_s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", default=list(TARGETS))
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.languages) - set(TARGETS):
        parser.error(f"{unknown.pop()} is not one of {', '.join(TARGETS)}")
    missed = False
    print(f"{'':12}{'million/s':>10}{'C moves':>9}{'ratio':>8}  {'range':11}  target")
    with c_baseline() as baseline, TemporaryDirectory() as scratch:
        for language in arguments.languages:
            create(Path(scratch, language), language)
            starter = Entrant.from_folder(Path(scratch, language))
            build(starter, None)
            pairs = [sample(starter, baseline) for _ in range(arguments.repeats)]
            ours, theirs = (median(rates) / 1e6 for rates in zip(*pairs, strict=True))
            ratios = [rate / c_rate for rate, c_rate in pairs]
            met = median(ratios) >= TARGETS[language]
            missed |= not met
            print(
                f"{language:12}{ours:10.2f}{theirs:9.2f}{median(ratios):8.2f}"
                f"  {min(ratios):.2f} - {max(ratios):.2f}"
                f"  {TARGETS[language]:.2f} {'met' if met else 'MISSED'}",
                flush=True,
            )
    sys.exit(missed)


if __name__ == "__main__":
    main()
