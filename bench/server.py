"""Measures what each way of playing costs the server, beside boardgame.io and an earlier release.

    python bench/server.py --release DIR       every load; DIR is that release's virtual environment
    python bench/server.py json watch --runs 1 --alone       two loads, once, on this server only

It needs Linux, Node.js and npm, and PostgreSQL for the load `postgres`. docs/benchmarks.md
describes each load. Every run has a new server and a warm-up. The sides take turns within a run,
and each figure and each ratio is the median over the runs.
"""

import argparse
import json
import math
import os
import resource
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial

import server_sides
from server_sides import LOAD, Job

Figures = dict[str, float]
OURS, RELEASE, BASELINE = "azul", "release", "boardgame.io"
POSTGRES, TWO_SERVERS = "PostgreSQL", "two servers"
TITLES = {
    "per_second": "a second",
    "cpu_us": "CPU µs each",
    "database_us": "database µs",
    "p50_ms": "p50 ms",
    "p99_ms": "p99 ms",
    "set_up_ms": "set-up ms",
    "moves_a_match": "moves/set-up",
    "clock_ms": "1 s clock ms",
    "delivery_ms": "all saw ms",
    "start_mb": "start MB",
    "half_mb": "halfway MB",
    "memory_mb": "memory MB",
    "peak_mb": "peak MB",
    "load_us": "load µs",
}


@dataclass(frozen=True)
class Load:
    """Our server on SQLite is measured beside each of `sides`, and each key of `fewer_runs`."""

    title: str
    job: Job
    sides: tuple[str, ...] = ()
    fewer_runs: dict[str, int] = field(default_factory=dict)  # where five would take too long


def playing(way: str, matches: int, warm_up: int = 6000) -> Job:
    """Node.js needs some thousands of moves to compile boardgame.io's hot paths."""
    return {"measure": "speed", "way": way, "matches": matches, "warmUp": warm_up}


def watching(follow: str) -> Job:
    return {"measure": "frames", "way": "json", "follow": follow, "spectators": 200}


def crowding(follow: str) -> Job:
    others = {"way": "play", "matches": 10, "thinkMs": 50}
    return {"measure": "crowd", "follow": follow, "spectators": 2000, "moves": 3, **others}


def filling(games: int, **limits: int) -> Job:
    return {"measure": "memory", "way": "play", "matches": 50, "games": games, **limits}


LOADS = {
    "one": Load("Moves on Play, 1 match", playing("play", 1, 3000), (), {OURS: 3, BASELINE: 3}),
    "play": Load("Moves on Play, 50 matches", playing("play", 50), (RELEASE, BASELINE)),
    "set-up": Load(
        "Moves on Play, 1,000 matches", playing("play", 1000), (BASELINE,), {RELEASE: 1}
    ),
    "many": Load("Moves on PlayMany, 1,000 matches", playing("many", 1000, 40_000), (BASELINE,)),
    "unary": Load("Moves by unary gRPC, 50 matches", playing("unary", 50, 200), (), {OURS: 3}),
    "json": Load("Moves in JSON over HTTP, 50 matches", playing("json", 50, 100), (RELEASE,)),
    "watch": Load("Frames for 200 JSON watches", watching("watch"), (RELEASE, BASELINE)),
    "poll": Load("Frames for 200 JSON pollers", watching("poll"), (), {OURS: 3, RELEASE: 1}),
    "crowd": Load("Beside 2,000 JSON watches", crowding("watch"), (), {BASELINE: 1, RELEASE: 1}),
    "poll-crowd": Load("Beside 2,000 JSON pollers", crowding("poll"), (), {OURS: 1}),
    "postgres": Load("Moves on Play, 50 matches", playing("play", 50), (POSTGRES, TWO_SERVERS)),
    "live": Load("10,000 live matches, 10 moves in", filling(10_000, moves=10), (), {OURS: 1}),
    "finished": Load("10,000 finished matches", filling(10_000, maxRounds=1), (), {OURS: 1}),
}


def measure(side: Callable[[], AbstractContextManager[Job]], job: Job) -> Figures:
    with side() as servers:
        task = json.dumps({**job, **servers, "ticksPerSecond": os.sysconf("SC_CLK_TCK")})
        run = subprocess.run(["node", LOAD / "load.js", task], stdout=subprocess.PIPE, timeout=900)
    if run.returncode:
        sys.exit("the load failed")
    return {key: value for key, value in json.loads(run.stdout).items() if value is not None}


def report(runs: dict[str, list[Figures]]) -> None:
    """A row for each side, its range of CPU or of p99, and the ratios between it and ours."""
    keys = [key for key in TITLES if any(key in each[0] for each in runs.values())]

    def row(name: str, samples: list[Figures], digits: int) -> None:
        columns = [[each[key] for each in samples if key in each] for key in keys]
        cells = [f"{statistics.median(each):,.{digits}f}" if each else "" for each in columns]
        key = "cpu_us" if "cpu_us" in keys else keys[0]
        spread = [each[key] for each in samples if key in each] or [math.nan]
        ends = f"{TITLES[key]} {min(spread):,.{digits}f} to {max(spread):,.{digits}f}"
        runs = f"  ({len(samples)} runs: {ends})" if len(samples) > 1 else ""
        print(f"{name:<22}" + "".join(f"{cell:>13}" for cell in cells) + runs, flush=True)

    print(" " * 22 + "".join(f"{TITLES[key]:>13}" for key in keys))
    for side, samples in runs.items():
        row(side, samples, 1)
    for side in list(runs)[1:]:
        top, bottom = (side, OURS) if side in (POSTGRES, TWO_SERVERS) else (OURS, side)
        pairs = zip(runs[top], runs[bottom], strict=False)
        row(f"{top} / {bottom}", [{k: a[k] / b[k] for k in a if b.get(k)} for a, b in pairs], 3)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("loads", nargs="*", metavar="LOAD", help=f"any of {', '.join(LOADS)}")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=3.0, help="measured in each run")
    parser.add_argument("--release", metavar="DIR", help="the virtual environment of a release")
    parser.add_argument("--alone", action="store_true", help="skip boardgame.io")
    parser.add_argument("--flag", action="append", default=[], help="as in --flag=--sync=full")
    parser.add_argument(
        "--set", action="append", default=[], help="changes the job, as in --set matches=200"
    )
    options = parser.parse_args()
    if unknown := set(options.loads) - set(LOADS):
        parser.error(f"no load is named {unknown.pop()}")
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("this benchmark needs Node.js and npm")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    on_postgres = partial(server_sides.azul_on_postgres, sys.executable, options.flag)
    sides: dict[str, Callable[[], AbstractContextManager[Job]]] = {
        OURS: partial(server_sides.azul, sys.executable, options.flag),
        POSTGRES: partial(on_postgres, 1),
        TWO_SERVERS: partial(on_postgres, 2),
    }
    if options.release:
        sides[RELEASE] = partial(server_sides.azul, f"{options.release}/bin/python", [])
    if not options.alone:
        sides[BASELINE] = server_sides.boardgame_io
    changes = {key: json.loads(value) for key, value in (each.split("=") for each in options.set)}

    for name in options.loads or LOADS:
        load = LOADS[name]
        print(f"\n{name}: {load.title}", flush=True)
        job = {**load.job, "seconds": options.seconds, **changes}
        wanted = dict.fromkeys((OURS, *load.sides), options.runs) | load.fewer_runs
        runs: dict[str, list[Figures]] = {side: [] for side in wanted if side in sides}
        for run in range(options.runs):
            for side, samples in runs.items():
                if run < wanted[side]:
                    samples.append(measure(sides[side], job))
        report(runs)


if __name__ == "__main__":
    main()
