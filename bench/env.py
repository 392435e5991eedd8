"""Measures the PettingZoo environment beside Connect Four: python bench/env.py [--seconds S].

Both run PettingZoo's usual loop with uniformly random legal actions, in CPU time. Connect Four
needs pygame: pip install pygame-ce.
"""

import argparse
import os
import random
from statistics import median
from time import process_time
from typing import Any

from azul.env import AzulEnv, env


def steps_per_second(environment: Any, seconds: float) -> float:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each of five samples")
    seconds = parser.parse_args().seconds
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    from pettingzoo.classic.connect_four import connect_four

    cases = {
        "2 players, env()": (env(), connect_four.env()),
        "2 players, no wrappers": (AzulEnv(), connect_four.raw_env()),
        "4 players, env()": (env(4), connect_four.env()),
        "against greedy, env()": (env(bots=[None, "greedy"]), connect_four.env()),
    }
    print(f"{'steps/s':24}{'Azul':>9}{'Connect Four':>14}{'ratio':>7}")
    for name, pair in cases.items():
        samples = [[steps_per_second(one, seconds) for one in pair] for _ in range(5)]
        ours, theirs = map(median, zip(*samples, strict=True))
        print(f"{name:24}{ours:9.0f}{theirs:14.0f}{median(a / b for a, b in samples):7.2f}")


if __name__ == "__main__":
    main()
