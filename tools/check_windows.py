"""Runs tests on the Windows wheel, under Wine: python tools/check_windows.py [ARGUMENTS].

It builds the wheel from the working tree. The arguments are pytest's.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from other_systems import VERSION, on_windows
from release import ROOT, SYSTEMS, build_sdist, build_wheel, require_tools

TESTS = (
    "tests/players",
    "--ignore=tests/players/plugins/test_registry.py",  # it needs pip and setuptools
    "--ignore=tests/players/entrants/test_private.py",  # it needs git
    "tests/service/test_overloaded_bots.py",
    "tests/arena/test_duels.py",
    "tests/arena/test_folders.py",
    "tests/arena/test_resuming.py",
    "tests/arena/test_tournaments.py",
)


def run_tests(python: list[str], arguments: list[str]) -> int:
    """Through pipes, since under Wine Python fails to start if its stdout is a plain file."""
    command = [*python, "-m", "pytest", "-q", *arguments]
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, stderr=merged) as tests:
        assert tests.stdout is not None
        while output := os.read(tests.stdout.fileno(), 4096):
            os.write(sys.stdout.fileno(), output)
    return tests.returncode


def main() -> None:
    require_tools("micromamba", "wine")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        wheel = build_wheel(build_sdist(out), SYSTEMS["windows"], VERSION, out)
        python = on_windows(wheel, "hypothesis", "pytest", "pytest-timeout")
    sys.exit(run_tests(python, sys.argv[1:] or list(TESTS)))


if __name__ == "__main__":
    main()
