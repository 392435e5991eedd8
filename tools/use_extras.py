"""Uses each extra once. check_install.py runs this where the lowest versions are installed."""

import subprocess
import sys

from distributed import LocalCluster

import azul_bots.training.model  # noqa: F401
from azul.env import env

game = env(bots=[None, "greedy"])
game.reset(seed=7)
game.step(game.last()[0]["action_mask"].argmax())

with LocalCluster(
    n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
) as cluster:
    duel = ["duel", "greedy", "random", "--games", "2", "--cluster", cluster.scheduler_address]
    subprocess.run([sys.executable, "-m", "azul", *duel], check=True)
