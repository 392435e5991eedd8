"""Builds and runs playout.c, the yardstick that the other benchmarks are measured against."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

Baseline = Callable[[int, int], dict[str, float]]


@contextmanager
def c_baseline() -> Iterator[Baseline]:
    """Yields `run(players, games)`, which gives moves_per_s (of CPU), mean_moves and mean_score."""
    with TemporaryDirectory() as folder:
        program = Path(folder, "playout")
        source = Path(__file__).with_name("playout.c")
        subprocess.run([os.environ.get("CC", "cc"), "-O2", "-o", program, source], check=True)

        def run(players: int, games: int) -> dict[str, float]:
            output = subprocess.check_output([program, str(players), str(games)])
            figures: dict[str, float] = json.loads(output)
            return figures

        yield run
