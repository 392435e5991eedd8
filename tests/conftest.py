import signal
import subprocess
import sys

import pytest

from tests.postgres import database_url, postgres  # noqa: F401 (fixtures)
from tests.power_cut import disk  # noqa: F401


@pytest.fixture(scope="session")
def run_azul():
    """Runs the real command, and returns the finished process."""

    def run(*args, timeout=120, **kwargs):
        command = [sys.executable, "-m", "azul", *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **kwargs)

    return run


@pytest.fixture
def interruptible():
    """A shell's background job ignores Ctrl-C, and the processes that it starts would too."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
