"""Measures the server beside boardgame.io. It needs Linux, Node.js and npm.

    python bench/server.py                    speed at 1, 50 and 1,000 matches
    python bench/server.py --matches 50       one point; add --alone to skip boardgame.io
    python bench/server.py --memory           10,000 live matches, and 20,000 finished ones

The same for both: one Node.js program makes the load, and speaks each wire protocol directly, with
no client library. A match has two seats, each with a connection of its own that it keeps between
games. A seat answers at once. Creating and joining each game counts, and every move is
authenticated. Latency runs from sending a move until the next seat holds its turn, and set-up is
the median time from asking for a match to its first turn. CPU is the user and system time of the
server's whole process. Every point gets a new server, and a warm-up.

Different: our server checks real rules, stores each move in SQLite before it answers, and sends
the next seat the state and its legal moves. boardgame.io runs in production mode, in memory and
without undo, on a game with no rules; as it always does, it sends the state to both seats.
"""

import argparse
import json
import math
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from azul.testing import ServerProcess

LOAD = Path(__file__).with_name("server_load")
WARM_UP = 6000  # moves; Node.js needs some thousands to compile its hot paths
COLUMNS = {
    "moves_per_second": "moves/s",
    "cpu_us": "CPU µs/move",
    "p50_ms": "p50 ms",
    "p99_ms": "p99 ms",
    "set_up_ms": "set-up ms",
    "memory_mb": "memory MB",
    "load_cpu_us": "load µs/move",
}


@contextmanager
def azul_server(flags: list[str]) -> Iterator[tuple[str, int]]:
    with (
        tempfile.TemporaryDirectory() as data,
        ServerProcess(*flags, data=data, test_mode=False) as server,
    ):
        yield server.address, server.pid


@contextmanager
def baseline_server() -> Iterator[tuple[str, int]]:
    with subprocess.Popen(
        ["node", LOAD / "baseline_server.js"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={"PATH": os.environ["PATH"], "NODE_ENV": "production"},
    ) as process:
        assert process.stdout is not None
        try:
            yield process.stdout.readline().strip(), process.pid
        finally:
            process.kill()


def load(side: str, flags: list[str], **job: float) -> dict[str, Any]:
    """Plays at `matches` tables: for `seconds` after `warmUp` moves, or for `games` games,
    each of at most `moves` moves and `maxRounds` rounds."""
    with azul_server(flags) if side == "azul" else baseline_server() as (address, pid):
        ticks = os.sysconf("SC_CLK_TCK")
        task = json.dumps(
            {"side": side, "address": address, "pid": pid, "ticksPerSecond": ticks, **job}
        )
        run = subprocess.run(["node", LOAD / "load.js", task], stdout=subprocess.PIPE, timeout=1800)
    if run.returncode:
        sys.exit(f"the load on {side} failed")
    figures: dict[str, Any] = json.loads(run.stdout)
    return {key: math.nan if value is None else value for key, value in figures.items()}


def row(matches: object, name: str, cells: list[str]) -> None:
    print(f"{matches:>7}  {name:<13}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def speed(options: argparse.Namespace) -> None:
    row("matches", "server", list(COLUMNS.values()))
    rates = {}
    for matches in options.matches:
        job = {"matches": matches, "seconds": options.seconds, "warmUp": WARM_UP}
        ours = load("azul", options.flag, **job)
        rates[matches] = ours["moves_per_second"]
        row(matches, "azul", [f"{ours[key]:,.1f}" for key in COLUMNS])
        if not options.alone:
            theirs = load("baseline", [], **job)
            row("", "boardgame.io", [f"{theirs[key]:,.1f}" for key in COLUMNS])
            row("", "ratio", [f"{ours[key] / theirs[key]:.2f}" for key in COLUMNS])
    if {50, 1000} <= rates.keys():
        print(f"At 1,000 matches, azul keeps {rates[1000] / rates[50]:.0%} of its rate at 50.")


def memory(options: argparse.Namespace) -> None:
    def report(title: str, **job: float) -> None:
        figures = load("azul", options.flag, matches=50, **job)
        steps = ", ".join(f"{megabytes:.0f}" for megabytes in figures["memory_mb"])
        print(f"{title}: MB at the start and each quarter {steps}; peak {figures['peak_mb']:.0f}")

    if live := options.live:
        report(f"{live:,} live matches, {options.moves} moves in", games=live, moves=options.moves)
    if finished := options.finished:
        report(f"{finished:,} finished matches of one round", games=finished, maxRounds=1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--matches", type=int, nargs="+", default=[1, 50, 1000])
    parser.add_argument("--seconds", type=float, default=8.0, help="measured at each point")
    parser.add_argument("--alone", action="store_true", help="skip boardgame.io")
    parser.add_argument("--flag", action="append", default=[], help="as in --flag=--sync=full")
    parser.add_argument("--memory", action="store_true", help="measure memory instead of speed")
    parser.add_argument("--live", type=int, default=10_000, help="matches left unfinished")
    parser.add_argument("--moves", type=int, default=10, help="made in each live match")
    parser.add_argument("--finished", type=int, default=20_000, help="matches played to the end")
    options = parser.parse_args()

    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("this benchmark needs Node.js and npm")
    if not (options.alone or options.memory or (LOAD / "node_modules").exists()):
        install = ["npm", "install", "--no-package-lock", "--ignore-scripts", "--silent"]
        subprocess.run(install, cwd=LOAD, check=True)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    (memory if options.memory else speed)(options)


if __name__ == "__main__":
    main()
