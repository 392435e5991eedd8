"""Measures what a field of 1,000 entrants costs: python bench/large_field.py [terminal] [sandbox].

Both parts run the real command, in alternating pairs of runs, and need Linux. Exits with 1 if a
target is missed. bench/ratings.py measures the fit of the ratings.
"""

import os
import pty
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from parts import chosen_parts, report_ratio
from tournament import PROMPT, tournament

FIELD, SMALL_FIELD = 1000, 12
PAIRS = 3
TERMINAL_TARGET, SANDBOX_TARGET = 0.9, 1.2
WARM_UP_GAMES, TIMED_GAMES = 4, 16
LONE_BOT = """
import azul

class First:
    def choose(self, turn):
        return turn.game.legal_moves()[0]

@azul.hookimpl
def azul_bots():
    return {"first": First}
"""


def terminal() -> bool:
    """Speed with the live standings on a terminal, over the speed with stderr piped."""
    arguments = [*["random"] * FIELD, "--seats=4", "--games=12000", "--workers=2"]
    ours, theirs = pty.openpty()
    threading.Thread(target=_drain, args=[ours], daemon=True).start()
    os.environ["TERM"] = "xterm"
    pairs = [(tournament(arguments), tournament(arguments, stderr=theirs)) for _ in range(PAIRS)]
    os.close(theirs)
    label = "terminal over pipe, games"
    report_ratio(f"{label} a CPU second", [(12_000 / b.cpu, 12_000 / a.cpu) for a, b in pairs])
    rates = [(12_000 / shown.wall, 12_000 / piped.wall) for piped, shown in pairs]
    return report_ratio(f"{label} a second", rates) >= TERMINAL_TARGET


def _drain(descriptor: int) -> None:
    with suppress(OSError):
        while os.read(descriptor, 65536):
            pass


def sandbox() -> bool:
    """The cost of a sandboxed game among 1,000 entrants, over its cost among 12."""
    met = True
    for kind, write in (("folders", _write_folder), ("lone files", _write_file)):
        with tempfile.TemporaryDirectory() as scratch:
            large, small = (_field(Path(scratch), size, write) for size in (FIELD, SMALL_FIELD))
            pairs = [(_game_cost(large), _game_cost(small)) for _ in range(PAIRS)]
        label = f"1,000 {kind} over 12,"
        report_ratio(f"{label} CPU ms a game", [(a[1], b[1]) for a, b in pairs])
        ratio = report_ratio(f"{label} ms a game", [(a[0], b[0]) for a, b in pairs])
        met &= ratio <= SANDBOX_TARGET
    return met


def _write_folder(path: Path) -> None:
    path.mkdir()
    (path / "bot.py").write_text(PROMPT)
    (path / "bot.toml").write_text('bot = "cmd:python3 -S bot.py"')


def _write_file(path: Path) -> None:
    """Such a bot sees the folder that it shares with its rivals, so each must be hidden from it."""
    path.with_suffix(".py").write_text(LONE_BOT)


def _field(scratch: Path, size: int, write: Callable[[Path], None]) -> Path:
    (folder := scratch / f"entrants{size}").mkdir()
    for number in range(size):
        write(folder / f"bot{number}")
    return folder


def _game_cost(entrants: Path) -> tuple[float, float]:
    """Milliseconds a game, by the clock and of CPU. The run is interrupted once that is known."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "azul", "tournament", str(entrants), "--out", out]
        command += ["--sandbox", "--workers=1", "--seed=1", "--seconds=60", "--startup-seconds=60"]
        results, marks = Path(out, "results.jsonl"), []
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
            for games in (WARM_UP_GAMES, WARM_UP_GAMES + TIMED_GAMES):
                while (stored := _lines(results)) < games:
                    if run.poll() is not None:
                        sys.exit(f"the tournament ended with status {run.returncode}")
                    time.sleep(0.005)
                marks.append((stored, time.monotonic(), _cpu_seconds(run.pid)))
            run.send_signal(signal.SIGTERM)
        if b'"reason"' in results.read_bytes():
            sys.exit("a bot forfeited, so the games were not whole")
    count, wall, cpu = (last - first for first, last in zip(*marks, strict=True))
    return 1000 * wall / count, 1000 * cpu / count


def _lines(path: Path) -> int:
    return path.read_bytes().count(b"\n") if path.exists() else 0


def _cpu_seconds(pid: int) -> float:
    """The time of a process and of all its descendants, living or ended."""
    seconds = 0.0
    with suppress(OSError):  # it may end meanwhile
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            seconds += sum(_cpu_seconds(int(child)) for child in listing.read_text().split())
    return seconds


if __name__ == "__main__":
    parts, _ = chosen_parts(__doc__, [terminal, sandbox])
    met = [part() for part in parts]
    sys.exit(not all(met))
