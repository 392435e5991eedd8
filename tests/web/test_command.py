"""`azul web`."""

import json
import os
import socket
import subprocess
import sys
from urllib.request import urlopen

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="the browser here is a shell script")
def test_it_opens_the_browser_at_a_table_that_answers_and_stops_cleanly(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "opened $1" >&2\n')
    browser.chmod(0o755)
    with subprocess.Popen(
        [sys.executable, "-m", "azul", "web", "--port", "0", "--json"],
        cwd=tmp_path,
        env=os.environ | {"BROWSER": str(browser)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as web:
        try:
            url = json.loads(web.stdout.readline())["url"]
            assert next(line for line in web.stderr if "opened" in line) == f"opened {url}\n"
            with urlopen(url) as page:
                assert b"<title>Azul Arena</title>" in page.read()
        finally:
            web.terminate()
    assert web.returncode == 0
    assert (tmp_path / "azul-data").is_dir()


def test_a_taken_port_is_one_clear_line(run_azul):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run_azul("web", "--port", port, "--memory", "--no-browser")
    assert done.returncode == 1
    assert str(port) in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
