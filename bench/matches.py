"""Plays the strength benchmarks' games through `azul tournament`, which resumes in its folder.

The seed is not among those of training, which deals from another generator.
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from azul.stats.shares import share_interval


def tournament(out: Path, bots: list[str], *flags: object) -> list[dict[str, Any]]:
    command = [sys.executable, "-m", "azul", "tournament", *bots, "--json", "--out", out, *flags]
    patient = "--seconds=10", "--startup-seconds=60"
    printed = subprocess.check_output([*map(str, command), *patient, "--seed=2027"])
    standings: list[dict[str, Any]] = json.loads(printed)["standings"]
    if any(row["forfeits"] for row in standings):
        sys.exit(f"a bot forfeited: see {out}")
    return standings


@dataclass(frozen=True)
class Contest:
    """One bot against a table of another, with the seats rotated on each deal."""

    seats: int
    rules: str
    games: int
    target: float  # the share of the games that the one bot should win

    def play(self, out: Path, bot: str, rival: str, *flags: object) -> bool:
        """Prints the result, and returns whether the target is met. Only outright wins count."""
        table = [bot, *[rival] * (self.seats - 1)]
        flags += "--seats", self.seats, "--rules", self.rules, "--games", self.games
        folder = out / f"{self.seats}-{self.rules}-{self.games}".replace("/", "-")
        standings = tournament(folder, table, *flags)
        name = json.loads((folder / "tournament.json").read_bytes())["entrants"][0]["name"]
        row = next(row for row in standings if row["name"] == name)
        share = row["wins"] / row["games"]
        low, high = share_interval(row["wins"], row["games"])
        met: bool = share >= self.target
        print(
            f"{self.seats} seats, {self.rules}: won {row['wins']} and shared {row['draws']}"
            f" of {row['games']}, {share:.1%} ({low:.1%} to {high:.1%});"
            f" target {self.target:.1%} {'met' if met else 'MISSED'}",
            flush=True,
        )
        return met
