"""Measures the learning environments: python bench/env.py [batch] [pettingzoo].

Every figure is in CPU time, and each sample is paired with a sample of its baseline. Exits with 1
if `Batch` misses its target. The part `pettingzoo` needs pygame: pip install pygame-ce.
"""

import os
import random
import sys
from time import process_time
from typing import Any

import numpy as np
from baseline import c_baseline
from parts import chosen_parts, report_ratio

from azul.env import Batch
from azul.rules import COMPILED

BATCH_TARGET = 1 / 25
SAMPLES = 7
SAMPLE_MOVES = 400_000


def recorded_actions(size: int, players: int) -> list[Any]:
    """Random legal actions for a batch with seed 1, so that choosing them is not timed."""
    batch, rng = Batch(size, players, seed=1), np.random.default_rng(1)
    seen, steps = batch.reset(), []
    for _ in range(max(SAMPLE_MOVES // size, 100)):
        noise = rng.integers(1, 128, seen.action_mask.shape, np.int8)
        steps.append((noise * seen.action_mask).argmax(axis=1))
        seen = batch.step(steps[-1])
    return steps


def moves_per_second(size: int, players: int, steps: list[Any]) -> float:
    batch = Batch(size, players, seed=1)
    batch.reset()
    began = process_time()
    for actions in steps:
        batch.step(actions)
    return size * len(steps) / (process_time() - began)


def batch() -> bool:
    """`Batch.step`, with its observations and masks, beside the C baseline's bare moves."""
    ratios = []
    with c_baseline() as baseline:
        for size, players in ((1024, 2), (4096, 2), (64, 2), (1024, 4)):
            steps = recorded_actions(size, players)
            samples = [
                (moves_per_second(size, players, steps), baseline(players, 20_000)["moves_per_s"])
                for _ in range(SAMPLES)
            ]
            label = f"Batch of {size:,} games, {players} players, over C, in moves/s"
            ratios.append(report_ratio(label, samples))
    return min(ratios) >= BATCH_TARGET


def steps_per_second(environment: Any, seconds: float = 0.3) -> float:
    rng = random.Random(1)
    steps, began = 0, process_time()
    environment.reset(seed=1)
    while process_time() - began < seconds:
        for _ in environment.agent_iter():
            observation, _, terminated, truncated, _ = environment.last()
            if terminated or truncated:
                environment.step(None)
            else:
                environment.step(int(rng.choice(observation["action_mask"].nonzero()[0])))
                steps += 1
        environment.reset()
    return steps / (process_time() - began)


def pettingzoo() -> bool:
    """PettingZoo's usual loop with random legal actions, beside its own Connect Four."""
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    from pettingzoo.classic.connect_four import connect_four

    from azul.env import AzulEnv, env

    cases = {
        "2 players, env()": (env(), connect_four.env()),
        "2 players, no wrappers": (AzulEnv(), connect_four.raw_env()),
        "4 players, env()": (env(4), connect_four.env()),
        "against greedy, env()": (env(bots=[None, "greedy"]), connect_four.env()),
    }
    for name, pair in cases.items():
        samples = [[steps_per_second(one) for one in pair] for _ in range(5)]
        report_ratio(f"{name}, over Connect Four, in steps/s", samples)
    return True


def main() -> None:
    parts, _ = chosen_parts(__doc__, [batch, pettingzoo])
    if not COMPILED:
        sys.exit("the kernel is not compiled: run make build")
    met = [part() for part in parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
