import os
from pathlib import Path

import pytest

from azul.testing import ServerProcess
from tests.service.support import Wire


@pytest.fixture(scope="session")
def wire(azul_server):
    return Wire(azul_server)


@pytest.fixture(scope="session")
def unruly_env(tmp_path_factory):
    """Variables under which the bots of `unruly_bots.py` are installed, beside a broken plugin."""
    site = tmp_path_factory.mktemp("site")
    (site / "unruly_bots.py").write_text(Path(__file__).with_name("unruly_bots.py").read_text())
    info = site / "unruly-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: unruly\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[azul]\nunruly = unruly_bots\nbroken = no_such_module\n"
    )
    paths = [str(site), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}


@pytest.fixture(scope="session")
def host(unruly_env):
    """A server with the unruly bots, and tight caps on thinking."""
    flags = ["--workers", 2, "--max-think-seconds", 1, "--max-analysis-seconds", 0.25]
    with ServerProcess(*flags, env=unruly_env) as server:
        yield server
