"""Plays the champion against that of another installation: python bench/release.py PYTHON.

PYTHON is the interpreter of the other installation, such as that of the last release. Both
champions run as processes, with 10 ms a move, so the machine must be idle. With --out, an
interrupted run resumes. Exits with 1 if a target is missed.
"""

import argparse
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from matches import Contest

# Enough games for intervals of 3 points either way. The targets are for the first release.
CONTESTS = [
    Contest(2, "official", 1080, 0.60),
    Contest(2, "gray", 1080, 0.70),
    Contest(2, "house", 1080, 0.62),
    Contest(3, "official", 1080, 0.48),
    Contest(4, "official", 1080, 0.40),
]


def champion_of(python: str) -> str:
    """With -P, the other installation does not import from the current folder."""
    command = [python, "-P", "-m", "azul", "bot", "--stdio", "champion:seconds=0.01"]
    return f"cmd:{shlex.join(command)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", metavar="PYTHON")
    parser.add_argument("--out", type=Path, help="where to keep the games")
    parser.add_argument(
        "--games",
        type=int,
        nargs=len(CONTESTS),
        default=[contest.games for contest in CONTESTS],
        metavar="N",
        help="for two seats under official, gray and house, and for three and four seats",
    )
    arguments = parser.parse_args()
    ours, theirs = champion_of(sys.executable), champion_of(arguments.python)
    with TemporaryDirectory() as scratch:
        met = [
            replace(contest, games=games).play(arguments.out or Path(scratch), ours, theirs)
            for contest, games in zip(CONTESTS, arguments.games, strict=True)
            if games
        ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
