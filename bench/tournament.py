"""Measures tournaments through the real command: python bench/tournament.py [--full] [PART...].

The parts are speed, workers, memory and timeouts. Without --full the last two play a quarter of
their games. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


def tournament(bot: str, games: int, workers: int, seconds: float = 1.0) -> Run:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "azul", "tournament", bot, bot, "--json", "--out", out]
        command += [f"--games={games}", f"--workers={workers}", f"--seconds={seconds}", "--seed=1"]
        began = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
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


def bare_rate(games: int = 5000) -> float:
    """Games a CPU second of a plain loop over `Game`, with no referee, clock or record."""
    began = time.process_time()
    for seed in range(games):
        game = Game(2, seed=seed)
        while not game.is_over:
            game.play(random.choice(game.legal_moves()))
    return games / (time.process_time() - began)


def speed(scratch: Path, share: float) -> bool:
    games, before = 60_000, bare_rate()
    run = tournament("random", games, 2)
    bare = (before + bare_rate()) / 2
    ratio = games / run.cpu / bare
    print(
        f"speed: {games / run.cpu:,.0f} games a CPU second, start-up and report included, is"
        f" {ratio:.3f} of the bare loop's {bare:,.0f} (target 0.15);"
        f" {games / run.wall:,.0f} games/s on two workers (target 1,000)"
    )
    return ratio >= 0.15 and games / run.wall > 1000


def workers(scratch: Path, share: float) -> bool:
    (scratch / "thinker.py").write_text(THINKER)
    one, two = (tournament(str(scratch / "thinker.py"), 240, count, 5) for count in (1, 2))
    print(
        f"workers: one takes {one.wall:.1f} s and two take {two.wall:.1f} s,"
        f" which is {one.wall / two.wall:.2f} times as fast (target 1.7)"
    )
    return one.wall / two.wall >= 1.7 and one.summary == two.summary


def memory(scratch: Path, share: float) -> bool:
    few, many = 20_000, int(200_000 * share)
    small, large = (tournament("random", games, 2).megabytes for games in (few, many))
    print(f"memory: {small:.1f} MB for {few:,} games, {large:.1f} MB for {many:,} (target: flat)")
    return large <= 1.05 * small


def timeouts(scratch: Path, share: float) -> bool:
    (scratch / "prompt.py").write_text(PROMPT)
    bot = "cmd:" + shlex.join([sys.executable, str(scratch / "prompt.py")])
    run = tournament(bot, int(5000 * share), 2, 0.1)
    forfeits = sum(row["forfeits"] for row in run.summary["standings"])
    print(
        f"timeouts: {forfeits} forfeits in {run.summary['games']:,} games at 100 ms a move"
        f" (target 0); the slowest move took {run.slowest_move * 1000:.1f} ms"
    )
    return not forfeits


def main() -> None:
    parts = {part.__name__: part for part in (speed, workers, memory, timeouts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("parts", nargs="*", metavar="PART")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part is named {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        share = 1.0 if arguments.full else 0.25
        met = [parts[name](Path(scratch), share) for name in arguments.parts or parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
