"""Measures what each way of playing costs the server, beside boardgame.io.

    python bench/server.py                              every case
    python bench/server.py 'json*' watch --runs 1      some cases, once

It needs Linux, Node.js and npm, and PostgreSQL for two of the cases. It prints the tables of
docs/project/benchmarks.md, which describes each case. Every sample has a new server and a warm-up.
The cases take turns within a run, and each figure and each ratio is the median over the runs.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from statistics import median
from time import monotonic

import server_sides
from server_cases import CASES, COLUMNS, RATIOS, TABLES, Table
from server_sides import LOAD, Job

Figures = dict[str, float]
Samples = dict[str, list[Figures]]  # by case, one for each run
Side = Callable[[], AbstractContextManager[Job]]


def measure(side: Side, job: Job) -> Figures:
    with side() as servers:
        task = json.dumps({**job, **servers, "ticksPerSecond": os.sysconf("SC_CLK_TCK")})
        run = subprocess.run(["node", LOAD / "load.js", task], stdout=subprocess.PIPE, timeout=900)
    if run.returncode:
        sys.exit("the load failed")
    return {key: value for key, value in json.loads(run.stdout).items() if value is not None}


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:#.2g}".rstrip(".")


def cell(values: list[float], with_range: bool, shown: Callable[[float], str] = number) -> str:
    if not values:
        return ""
    ends = f" ({shown(min(values))} to {shown(max(values))})"
    return shown(median(values)) + (ends if with_range and len(values) > 1 else "")


def print_table(head: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(f"\n| {' | '.join(head)} |\n{'|---' * len(head)}|")
        print("\n".join(f"| {' | '.join(row)} |" for row in rows))


def print_figures(table: Table, samples: Samples) -> None:
    def row(name: str) -> list[str]:
        columns = {key: [run[key] for run in samples[name] if key in run] for key in table.columns}
        return [table.cases[name].title] + [
            cell(values, key in table.with_range) for key, values in columns.items()
        ]

    head = [table.title, *(COLUMNS[key] for key in table.columns)]
    print_table(head, [row(name) for name in table.cases if samples.get(name)])


def print_ratios(samples: Samples) -> None:
    rows = []
    for title, key, top, bottom in RATIOS:
        pairs = zip(samples.get(top, ()), samples.get(bottom, ()), strict=False)
        if ratios := [a[key] / b[key] for a, b in pairs if key in a and key in b]:
            rows.append([title, cell(ratios, True, "{:#.3g}".format)])
    print_table(["comparison", "ratio"], rows)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("cases", nargs="*", default=["*"], metavar="CASE", help=f"any of {', '.join(CASES)}")
    add("--runs", type=int, default=5)
    add("--seconds", type=float, default=2.0, help="how long each sample measures")
    add("--python", default=sys.executable, help="that of another installation, to measure it")
    add("--keep", type=Path, metavar="FILE", help="stores the samples, and goes on from them")
    add("--flag", action="append", default=[], help="for our server, as in --flag=--sync=normal")
    add("--set", action="append", default=[], help="changes the job, as in --set matches=200")
    options = parser.parse_args()
    for pattern in options.cases:
        if not any(fnmatch(name, pattern) for name in CASES):
            parser.error(f"no case is named {pattern}")
    return options


def sides_for(python: str, flags: list[str]) -> dict[str, Side]:
    return {
        "memory": partial(server_sides.azul, python, ["--memory", *flags]),
        "sqlite": partial(server_sides.azul, python, flags),
        "postgres": partial(server_sides.azul_on_postgres, python, flags, 1),
        "two servers": partial(server_sides.azul_on_postgres, python, flags, 2),
        "boardgame.io": server_sides.boardgame_io,
        "boardgame.io on files": partial(server_sides.boardgame_io, on_files=True),
    }


def main() -> None:
    options = arguments()
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("this benchmark needs Node.js and npm")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    server_sides.install_load()
    sides = sides_for(options.python, options.flag)
    changes = {key: json.loads(value) for key, value in (each.split("=") for each in options.set)}
    kept: Path | None = options.keep
    samples: Samples = json.loads(kept.read_text()) if kept and kept.exists() else {}
    for run in range(options.runs):
        for name, case in CASES.items():
            wanted = any(fnmatch(name, each) for each in options.cases)
            if wanted and len(samples.setdefault(name, [])) <= run < (case.runs or options.runs):
                began, job = monotonic(), {**case.job, "seconds": options.seconds, **changes}
                samples[name].append(measure(sides[case.side], job))
                print(f"run {run + 1}: {name} took {monotonic() - began:.1f} s", file=sys.stderr)
                if kept:
                    kept.write_text(json.dumps(samples))
    for table in TABLES:
        print_figures(table, samples)
    print_ratios(samples)


if __name__ == "__main__":
    main()
