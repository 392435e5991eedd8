"""Measures the CPU time of sandboxed games: python bench/sandbox.py [--release CHECKOUT] [PART...].

It counts every process. `fields` compares a game among 1,000 entrants with one among 12, and exits
with 1 if that costs over 1.2 times as much. `starters` plays the C++ and the Python starter against
`random`, and checks the latter. With --release, another installation does the same in turn.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from parts import chosen_parts, report_ratio

from azul.games.outcome import Pairing
from azul.games.supervised import GameSupervisor
from azul.match import Clock, Settings
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import secret_from_seed

GAMES = 30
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


def fields(release: Path | None) -> bool:
    ratios = []
    for make in (a_folder_each, files_in_one_folder):
        runs = [[cost(make, size, GAMES) for size in SIZES] for _ in range(2)]
        small, large = (sum(costs) / len(costs) for costs in zip(*runs, strict=True))
        ratios.append(large / small)
        print(
            f"{make.__name__.replace('_', ' ')}: {1000 * small:.0f} ms a game among {SIZES[0]},"
            f" and {1000 * large:.0f} ms among {SIZES[1]:,}, which is {ratios[-1]:.2f} times that"
        )
    return max(ratios) <= MOST_RATIO


def starters(release: Path | None) -> bool:
    pythons = [Path(sys.executable), *([release / ".venv/bin/python"] if release else [])]
    for label, language, measure in (
        ("a game of the C++ starter", "cpp", game_cost),
        ("a game of the Python starter", "python", game_cost),
        ("azul check of the Python starter", "python", check_cost),
    ):
        with tempfile.TemporaryDirectory() as folder:
            sides = [
                (python, built_starter(python, language, f"{folder}/bot{at}"))
                for at, python in enumerate(pythons)
            ]
            runs = [[1000 * measure(*side) for side in sides] for _ in range(3)]
        if release:
            report_ratio(f"{label}, CPU ms", [(ours, theirs) for ours, theirs in runs])
        else:
            print(f"{label}: {sorted(runs)[1][0]:.0f} CPU ms")
    return True


def built_starter(python: Path, language: str, bot: str) -> str:
    """Each installation has its own, since a starter may not run on an older one."""
    command_cost(python, "new-bot", bot, "--lang", language)
    command_cost(python, "check", bot)  # which builds it, and fails if it does not play
    manifest = Path(bot, "bot.toml")
    manifest.write_text(re.sub("build = .*", "", manifest.read_text()))
    return bot


def game_cost(python: Path, bot: str) -> float:
    duel = "duel", bot, "random", "--sandbox", "--workers", "1", "--seconds", "30", "--games"
    few, many = (command_cost(python, *duel, str(games)) for games in (2, 2 + GAMES))
    return (many - few) / GAMES


def check_cost(python: Path, bot: str) -> float:
    return command_cost(python, "check", bot, "--sandbox", "--seconds", "30")


def command_cost(python: Path, *words: str) -> float:
    began = cpu_seconds()
    subprocess.run([python, "-P", "-m", "azul", *words], check=True, capture_output=True)
    return cpu_seconds() - began


def main() -> None:
    release = {"type": Path, "metavar": "CHECKOUT"}
    parts, options = chosen_parts(__doc__, [fields, starters], release=release)
    met = [part(options.release) for part in parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
