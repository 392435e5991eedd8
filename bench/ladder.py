"""Measures the built-in bots against each other: python bench/ladder.py [PART...].

The parts are ladder, levels, depth, greedy and variants. Every bot is limited by positions and not
by time, so the results repeat on any machine. With --out, an interrupted run resumes. Exits with 1
if a target is missed.
"""

import sys
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from matches import Contest, tournament
from parts import chosen_parts

LEVELS = [f"champion:level={level}" for level in range(1, 10)]
TOP_LEVEL = "champion:nodes=40000"  # level 10 tries at least this many in its default time
LADDER = ["random", "greedy", "mcts:nodes=1000", *LEVELS]
LADDER_GAMES = {2: 1320, 3: 1320, 4: 1980}


def ladder(out: Path) -> bool:
    """The ratings of all, with greedy at 0. The levels must rise in order."""
    in_order = True
    for seats, games in LADDER_GAMES.items():
        standings = tournament(out / str(seats), LADDER, "--seats", seats, "--games", games)
        ratings = {row["name"]: row["rating"] for row in standings}
        print(f"{seats} seats, {games} games")
        for row in standings:
            rating = row["rating"] - ratings["greedy"]
            error = (row["rating_high"] - row["rating_low"]) / 2
            print(f"{row['name']:24}{rating:+7.0f} ±{error:<4.0f}{row['score']:7.1%}", flush=True)
        in_order &= sorted(LEVELS, key=ratings.__getitem__) == LEVELS
    return in_order


def levels(out: Path) -> bool:
    """Each level against a table of the one below. The target is the least measurable gain."""
    usual = Contest(2, "official", 200, 0.57), Contest(4, "official", 480, 0.29)
    at_the_top = Contest(2, "official", 600, 0.54), Contest(4, "official", 240, 0.31)
    met = []
    for level, (lower, higher) in enumerate(pairwise([*LEVELS, TOP_LEVEL]), start=2):
        print(higher)
        for contest in at_the_top if higher == TOP_LEVEL else usual:
            met.append(contest.play(out / str(level), higher, lower))
    return all(met)


def depth(out: Path) -> bool:
    """Twenty times the search must pay at a full table too."""
    contests = [Contest(seats, "official", 360, 1.3 / seats) for seats in (3, 4)]
    met = [it.play(out, "champion:nodes=40000", "champion:nodes=2000") for it in contests]
    return all(met)


def greedy(out: Path) -> bool:
    tables = [(2, "official"), (2, "house"), (2, "gray"), (4, "official"), (4, "gray")]
    contests = [Contest(seats, rules, 480, 0.85) for seats, rules in tables]
    met = [it.play(out, "champion:nodes=2000", "greedy") for it in contests]
    return all(met)


def variants(out: Path) -> bool:
    """No network was trained on the last of these boards."""
    own = "floor_costs=0235579 bonuses=9/3/20"
    rules = ["factories=special", "wall=mosaic1", "wall=mosaic2", own]
    contests = [Contest(2, it, 200, 0.97) for it in rules]
    met = [it.play(out, "champion:nodes=2000", "greedy") for it in contests]
    return all(met)


def main() -> None:
    where = {"type": Path, "help": "where to keep the games"}
    parts, arguments = chosen_parts(__doc__, [ladder, levels, depth, greedy, variants], out=where)
    with TemporaryDirectory() as scratch:
        out = arguments.out or Path(scratch)
        met = [part(out / part.__name__) for part in parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
