import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner

from azul.cli import main
from tests.players.conftest import eventually, running, sandbox, script  # noqa: F401

# So that a loaded machine causes no forfeit.
PATIENT = ("--seconds", 120, "--startup-seconds", 120)


@pytest.fixture
def azul(tmp_path, monkeypatch):
    """Runs a command in this process and in `tmp_path`. Its games still run in real workers."""
    monkeypatch.chdir(tmp_path)

    def run(*args, status=0):
        done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


@pytest.fixture
def tournament(azul):
    """Plays a tournament to its end, and returns what --json printed."""

    def run(*args, out="out"):
        return json.loads(azul("tournament", *PATIENT, "--out", out, "--json", *args).stdout)

    return run


@pytest.fixture
def refusal(azul):
    """The one line with which a command refuses."""

    def run(*args):
        done = azul(*args, status=1)
        [line] = [line for line in done.stderr.splitlines() if not line.startswith("note: ")]
        assert done.stdout == ""
        return line

    return run


@pytest.fixture
def launch(tmp_path, interruptible):
    """Starts Python with these arguments, and kills it at the test's end."""
    with ExitStack() as stack:

        def start(*args, **options):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            command = [sys.executable, *map(str, args)]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, **pipes | options)
            )
            stack.callback(process.kill)
            return process

        yield start


def results(folder="out"):
    return [json.loads(line) for line in Path(folder, "results.jsonl").read_text().splitlines()]


def stored(folder):
    """How many games the folder holds so far."""
    path = Path(folder, "results.jsonl")
    return path.read_bytes().count(b"\n") if path.exists() else 0


def repeatable(folder):
    """The files that hold no times, and so follow from the seed."""
    return [Path(folder, name).read_bytes() for name in ("games.azul", "standings.json")]


def by_name(summary, key):
    return {row["name"]: row[key] for row in summary["standings"]}


def gated(script, gate, after):  # noqa: F811
    """A bot whose process plays `after` games, then holds its next one until the gate exists."""
    wait = f"""
        games += 1
        while games > {after} and not os.path.exists({os.fspath(gate)!r}):
            open({os.fspath(gate)!r} + '.reached', 'w').close()
            time.sleep(0.02)
    """
    return script(load="games = 0", start=wait, name="gated")
