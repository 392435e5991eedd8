"""Measures tournaments through the real command: python bench/tournament.py [--full] [PART...].

The parts are speed, release, terminal, workers, memory and timeouts. `release` needs --release, a
built checkout of an earlier release. Without --full the last two play a quarter of their games.
Exits with 1 if a target is missed.
"""

import json
import os
import pty
import random
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from argparse import Namespace
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parts import chosen_parts, report_ratio

from azul.rules import Game

THINKER = """
import azul

class Thinker:
    def choose(self, turn):
        game, seat = turn.game, turn.seat

        def worth(move):
            total = 0
            for seed in range(16):
                trial = game.copy()
                trial.play(move)
                trial.playout(seed)
                total += trial.scores[seat] - trial.scores[1 - seat]
            return total

        return max(game.legal_moves(), key=worth)

@azul.hookimpl
def azul_bots():
    return {"thinker": Thinker}
"""
PROMPT = """
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print('{"ready": {}}', flush=True)
    elif turn := message.get("turn"):
        answer = {"turn": turn.get("number", 0), "move": turn["legalMoves"][0]}
        print(json.dumps({"answer": answer}), flush=True)
"""


@dataclass
class Run:
    """`cpu` counts every process, and `megabytes` is the peak of the largest."""

    summary: dict[str, Any]
    wall: float
    cpu: float
    megabytes: float
    slowest_move: float


def tournament(
    arguments: list[str], python: str = sys.executable, stderr: int = subprocess.DEVNULL
) -> Run:
    with tempfile.TemporaryDirectory() as out:
        command = [python, "-m", "azul", "tournament", *arguments, "--seed=1", "--json"]
        command += ["--out", out]
        began = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr) as child:
            assert child.stdout is not None
            printed = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - began
        if status:
            sys.exit(f"failed: {shlex.join(command)}")
        with Path(out, "results.jsonl").open() as lines:
            slowest = max(max(json.loads(line)["longest"]) for line in lines) / 1e6
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(json.loads(printed), wall, usage.ru_utime + usage.ru_stime, megabytes, slowest)


def self_play(bot: str, games: int, workers: int = 2, seconds: float = 1.0) -> list[str]:
    return [bot, bot, f"--games={games}", f"--workers={workers}", f"--seconds={seconds}"]


def bare_rate(games: int = 5000) -> float:
    """Games a CPU second of a plain loop over `Game`, with no referee, clock or record."""
    began = time.process_time()
    for seed in range(games):
        game = Game(2, seed=seed)
        while not game.is_over:
            game.play(random.choice(game.legal_moves()))
    return games / (time.process_time() - began)


def speed(scratch: Path, options: Namespace) -> bool:
    games, before = 60_000, bare_rate()
    run = tournament(self_play("random", games))
    bare = (before + bare_rate()) / 2
    ratio = games / run.cpu / bare
    print(
        f"speed: {games / run.cpu:,.0f} games a CPU second, start-up and report included, is"
        f" {ratio:.3f} of the bare loop's {bare:,.0f} (target 0.15);"
        f" {games / run.wall:,.0f} games/s on two workers (target 1,000)"
    )
    return ratio >= 0.15 and games / run.wall > 1000


def release(scratch: Path, options: Namespace) -> bool:
    """Refereed and stored games a CPU second, over those of an earlier release."""
    if options.release is None:
        print("release: left out, since --release is not given")
        return True
    (scratch / "prompt.py").write_text(PROMPT)
    process = "cmd:" + shlex.join([sys.executable, str(scratch / "prompt.py")])
    pythons, ratios = (sys.executable, str(options.release / ".venv/bin/python")), []
    for label, bot, games in (("plugins", "random", 40_000), ("processes", process, 400)):
        arguments = self_play(bot, games, seconds=30)
        pairs = [[games / tournament(arguments, it).cpu for it in pythons] for _ in range(3)]
        ratios.append(report_ratio(f"release: {label}, games a CPU second", pairs))
    return min(ratios) >= 1


def terminal(scratch: Path, options: Namespace) -> bool:
    """The speed of 1,000 entrants with live standings on a terminal, over that with a pipe."""
    arguments = [*["random"] * 1000, "--seats=4", "--games=12000", "--workers=2"]
    ours, theirs = pty.openpty()
    threading.Thread(target=_drain, args=[ours], daemon=True).start()
    os.environ["TERM"] = "xterm"
    pairs = [(tournament(arguments), tournament(arguments, stderr=theirs)) for _ in range(3)]
    os.close(theirs)
    label = "terminal: over a pipe, games"
    report_ratio(f"{label} a CPU second", [(12_000 / b.cpu, 12_000 / a.cpu) for a, b in pairs])
    rates = [(12_000 / shown.wall, 12_000 / piped.wall) for piped, shown in pairs]
    return report_ratio(f"{label} a second", rates) >= 0.9


def _drain(descriptor: int) -> None:
    with suppress(OSError):
        while os.read(descriptor, 65536):
            pass


def workers(scratch: Path, options: Namespace) -> bool:
    (scratch / "thinker.py").write_text(THINKER)
    thinker = str(scratch / "thinker.py")
    one, two = (tournament(self_play(thinker, 240, count, 5)) for count in (1, 2))
    print(
        f"workers: one takes {one.wall:.1f} s and two take {two.wall:.1f} s,"
        f" which is {one.wall / two.wall:.2f} times as fast (target 1.7)"
    )
    return one.wall / two.wall >= 1.7 and one.summary == two.summary


def memory(scratch: Path, options: Namespace) -> bool:
    few, many = 20_000, 200_000 if options.full else 50_000
    small, large = (tournament(self_play("random", games)).megabytes for games in (few, many))
    print(f"memory: {small:.1f} MB for {few:,} games, {large:.1f} MB for {many:,} (target: flat)")
    return large <= 1.05 * small


def timeouts(scratch: Path, options: Namespace) -> bool:
    (scratch / "prompt.py").write_text(PROMPT)
    bot = "cmd:" + shlex.join([sys.executable, str(scratch / "prompt.py")])
    run = tournament(self_play(bot, 5000 if options.full else 1250, seconds=0.1))
    forfeits = sum(row["forfeits"] for row in run.summary["standings"])
    print(
        f"timeouts: {forfeits} forfeits in {run.summary['games']:,} games at 100 ms a move"
        f" (target 0); the slowest move took {run.slowest_move * 1000:.1f} ms"
    )
    return not forfeits


def main() -> None:
    parts, options = chosen_parts(
        __doc__,
        [speed, release, terminal, workers, memory, timeouts],
        full={"action": "store_true"},
        release={"type": Path, "metavar": "CHECKOUT"},
    )
    with tempfile.TemporaryDirectory() as scratch:
        met = [part(Path(scratch), options) for part in parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
