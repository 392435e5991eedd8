"""Compares a sandboxed game's cost in fields of 12 and of 1,000: python bench/sandbox.py [GAMES].

The cost is the CPU time of every process, the referee's start included. Each field is played twice,
in turn. Exits with 1 if the large field costs over 1.2 times the small one.
"""

import os
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from azul.games.outcome import Pairing
from azul.games.supervised import GameSupervisor
from azul.match import Clock, Settings
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import secret_from_seed

SIZES = (12, 1000)
MOST_RATIO = 1.2
BOT = """
import azul

class First:
    def choose(self, turn):
        return turn.game.legal_moves()[0]

@azul.hookimpl
def azul_bots():
    return {"first": First}
"""


def a_folder_each(path: Path) -> Entrant:
    path.mkdir()
    (path / "bot.py").write_text(BOT)
    (path / "bot.toml").write_text('bot = "bot.py"')
    return Entrant.parse(str(path))


def files_in_one_folder(path: Path) -> Entrant:
    path.with_suffix(".py").write_text(BOT)
    return Entrant.parse(f"{path}.py")


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def cost(make: Callable[[Path], Entrant], size: int, games: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        field = [make(Path(folder, f"entrant{number}")) for number in range(size)]
        pairings = [
            Pairing(
                tuple(random.sample(field, 2)), Settings(2, secret_from_seed(n), clock=Clock(30))
            )
            for n in range(games)
        ]
        began = cpu_seconds()
        with GameSupervisor(30, Sandbox().hiding(field)) as supervisor:
            if any(outcome.forfeits for outcome in supervisor.play(pairings)):
                sys.exit("a bot forfeited")
        return (cpu_seconds() - began) / games


def main() -> None:
    games, ratios = int(sys.argv[1]) if sys.argv[1:] else 25, []
    for make in (a_folder_each, files_in_one_folder):
        runs = [[cost(make, size, games) for size in SIZES] for _ in range(2)]
        small, large = (sum(costs) / len(costs) for costs in zip(*runs, strict=True))
        ratios.append(large / small)
        print(
            f"{make.__name__.replace('_', ' ')}: {1000 * small:.0f} ms a game among {SIZES[0]},"
            f" and {1000 * large:.0f} ms among {SIZES[1]:,}, which is {ratios[-1]:.2f} times that"
        )
    sys.exit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main()
