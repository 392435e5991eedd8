import subprocess
import sys

import pytest

from azul.testing import ServerError, ServerProcess

OUTSIDE_TEST = """
from azul_client import Client

def test_it(azul_server):
    with Client(azul_server.address) as client:
        client.check_test_mode()
        print("status", client.create_match().match.status)
"""


def test_an_outside_project_gets_the_fixture_whatever_its_variables_say(tmp_path, monkeypatch):
    monkeypatch.setenv("AZUL_TLS_CERT", "missing.pem")
    (tmp_path / "test_it.py").write_text(OUTSIDE_TEST)
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-s"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0 and "status 1" in run.stdout, run.stdout
    assert not (tmp_path / "azul-data").exists()


def test_a_server_that_does_not_start_says_why():
    with pytest.raises(ServerError, match=r"(?s)did not start.*--no-such-flag"):
        ServerProcess("--no-such-flag")
