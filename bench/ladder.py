"""Measures the built-in bots' strength through the real commands: python bench/ladder.py [PART...].

The parts are targets and ladder. With --out, an interrupted run resumes. Exits with 1 if a target
is missed. The seeds are not among those of training, which deals from another generator.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CHAMPION, MCTS = "champion:seconds=0.02", "mcts:seconds=0.02"
LADDER = ["random", "greedy", MCTS, *(f"champion:level={n}" for n in range(1, 10)), CHAMPION]


def tournament(out: Path, bots: list[str], *flags: object) -> list[dict[str, Any]]:
    command = [sys.executable, "-m", "azul", "tournament", *bots, "--json", "--out", out, *flags]
    printed = subprocess.check_output([*map(str, command), "--seconds=5", "--seed=2027"])
    standings: list[dict[str, Any]] = json.loads(printed)["standings"]
    if any(row["forfeits"] for row in standings):
        sys.exit(f"a bot forfeited: see {out}")
    return standings


def wilson(share: float, samples: float) -> str:
    """The 95% interval of a share."""
    weight = 1.96**2 / samples
    half = (share * (1 - share) * weight + weight**2 / 4) ** 0.5
    low, high = ((share + weight / 2 + sign * half) / (1 + weight) for sign in (-1, 1))
    return f"{low:.1%} to {high:.1%}"


def targets(out: Path) -> bool:
    """Only outright wins count, and the interval takes a rotated set as one sample."""
    met = True
    for rival, seats, rules, games, target in [
        ("greedy", 2, "official", 200, 0.95),
        ("greedy", 2, "house", 200, 0.85),
        ("greedy", 2, "gray", 200, 0.85),
        (MCTS, 3, "official", 120, 1.5 / 3),
        (MCTS, 4, "official", 120, 1.5 / 4),
    ]:
        flags = "--seats", seats, "--rules", rules, "--games", games
        standings = tournament(out / f"{rules}-{seats}", [CHAMPION, *[rival] * (seats - 1)], *flags)
        row = next(row for row in standings if row["name"] == CHAMPION)
        share = row["wins"] / row["games"]
        met &= share >= target
        print(
            f"{seats} seats, {rules}, against {rival}: won {row['wins']} of {row['games']},"
            f" {share:.1%} ({wilson(share, row['games'] / seats)}); target {target:.1%}",
            flush=True,
        )
    return met


def ladder(out: Path) -> bool:
    standings = tournament(out / "ladder", LADDER, "--games-per-pair", 40)
    zero = next(row["rating"] for row in standings if row["name"] == "greedy")
    for row in standings:
        error = (row["rating_high"] - row["rating_low"]) / 2
        print(f"{row['name']:24}{row['rating'] - zero:+7.0f} ±{error:<4.0f}{row['score']:7.1%}")
    return True


def main() -> None:
    parts = {part.__name__: part for part in (targets, ladder)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--out", type=Path, help="where to keep the games")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part is named {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        met = [parts[name](arguments.out or Path(scratch)) for name in arguments.parts or parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
