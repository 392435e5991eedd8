"""Plays the champion against that of another installation: python bench/release.py PYTHON [TABLE…]

PYTHON is the interpreter of the other installation, such as that of the last release. Both
champions run as processes on a clock, so the machine must be idle. With --out, an interrupted run
resumes. Exits with 1 if a target is missed.
"""

import argparse
import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from matches import Contest

# The seconds for a move, and enough games for an interval of 3 points either way, or 5 when slow.
TABLES = {
    "two": (0.01, Contest(2, "official", 1080, 0.62)),
    "slow": (0.1, Contest(2, "official", 390, 0.62)),
    "four": (0.01, Contest(4, "official", 912, 0.30)),
    "gray": (0.01, Contest(2, "gray", 1080, 0.47)),
    "house": (0.01, Contest(2, "house", 1080, 0.47)),
}


def champion_of(python: str, seconds: float) -> str:
    """With -P, the other installation does not import from the current folder."""
    command = [python, "-P", "-m", "azul", "bot", "--stdio", f"champion:seconds={seconds}"]
    return f"cmd:{shlex.join(command)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", metavar="PYTHON")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)}")
    parser.add_argument("--out", type=Path, help="where to keep the games")
    arguments = parser.parse_args()
    met = []
    with TemporaryDirectory() as scratch:
        for name in arguments.tables or TABLES:
            seconds, contest = TABLES[name]
            bots = [champion_of(python, seconds) for python in (sys.executable, arguments.python)]
            met.append(contest.play((arguments.out or Path(scratch)) / name, *bots))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
