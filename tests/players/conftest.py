import os
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import pytest

from azul.games.outcome import Pairing
from azul.games.supervised import GameSupervisor
from azul.match import Clock, Settings
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.sandbox.bubblewrap import Sandbox, SandboxError
from azul.rules import secret_from_seed

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs scripts, links or a pty")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and signals")

# A process bot that plays the first legal move, with a place for a test's code at each step.
SCRIPT = """\
import json, os, signal, subprocess, sys, time
def say(line):
    print(line if isinstance(line, str) else json.dumps(line), flush=True)
{load}
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
{start}
        say({{"ready": {{}}}})
    elif turn := message.get("turn"):
{turn}
        say({{"answer": {{"turn": turn["number"], "move": turn["legalMoves"][0]}}}})
    elif "over" in message:
{over}
"""


@pytest.fixture
def script(tmp_path):
    """Writes a process bot into a folder of its own, and returns its specification."""

    def write(load="", start="pass", turn="pass", over="pass", name="bot"):
        steps = {"start": start, "turn": turn, "over": over}
        code = {k: textwrap.indent(textwrap.dedent(v), " " * 8) for k, v in steps.items()}
        path = tmp_path / name / f"{name}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(SCRIPT.format(load=textwrap.dedent(load), **code), encoding="utf-8")
        return f"cmd:{sys.executable} -S {path}"

    return write


PLUGIN = """\
import json, os, sys, time
import azul
{load}
class Bot:
    def __init__(self, pick: int = 0):
        self.pick, self.moves = pick, 0

    def choose(self, turn):
        self.moves += 1
        move = turn.game.legal_moves()[self.pick % turn.game.move_count()]
{turn}
        return move

    def analyze(self, game, *, seconds, nodes, count):
        return [azul.Candidate(game.legal_moves()[self.pick], len(os.listdir()))]

@azul.hookimpl
def azul_bots():
    return {{"{name}": Bot}}
"""


@pytest.fixture
def plugin(tmp_path):
    """Writes a Python bot into a folder of its own, with a `bot.toml` and any other files."""

    def write(load="", turn="pass", name="ada", **files):
        (folder := tmp_path / name).mkdir()
        turn = textwrap.indent(textwrap.dedent(turn), " " * 8)
        source = PLUGIN.format(load=textwrap.dedent(load), turn=turn, name=name)
        for file, text in {"bot_py": source, "bot_toml": 'bot = "bot.py"', **files}.items():
            (folder / ".".join(file.rsplit("_", 1))).write_text(text, encoding="utf-8")
        return folder

    return write


@pytest.fixture
def installed(plugin, monkeypatch):
    """Installs such a bot as a plugin, for the processes that the test starts."""

    def install(**parts):
        folder = plugin(**parts)
        (info := folder / "ada-1.dist-info").mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: ada\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[azul]\nada = bot\n")
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        return "ada"

    return install


@pytest.fixture(scope="session")
def pairing():
    def make(*bots, seed=7, seconds=30.0, **settings):
        entrants = with_distinct_names(
            b if isinstance(b, Entrant) else Entrant.parse(b) for b in bots
        )
        settings.setdefault("clock", Clock(seconds))
        return Pairing(tuple(entrants), Settings(len(bots), secret_from_seed(seed), **settings))

    return make


@pytest.fixture(scope="session")
def table():
    with GameSupervisor(startup_seconds=60) as table:
        yield table


@pytest.fixture(scope="session")
def play(table, pairing):
    return lambda *bots, **settings: list(table.play([pairing(*bots, **settings)]))[0]  # noqa: RUF015


@pytest.fixture(scope="session")
def sandbox():
    try:
        Sandbox().require()
    except SandboxError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return Sandbox()


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return value

    return wait


@pytest.fixture(scope="session")
def running():
    """The state letter of each live process whose command line holds the text, by its id."""

    def find(text):
        states = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if str(text).encode() in (folder / "cmdline").read_bytes():
                    states[int(folder.name)] = (folder / "stat").read_text().rpartition(") ")[2][0]
        return states

    if sys.platform != "linux":
        pytest.skip("needs /proc")
    return find
