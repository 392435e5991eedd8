"""Runs the commands of docs/apps/clients.md as they are printed."""

import os
import re
import subprocess
from pathlib import Path

from azul.rules import Record

PAGE = (Path(__file__).parents[2] / "docs/apps/clients.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.DOTALL | re.MULTILINE)


def test_the_page_plays_a_whole_game_and_shows_true_output(need, azul_server, tmp_path):
    need("grpcurl")
    need("jq")
    done = subprocess.run(
        ["timeout", "120", "bash", "-euo", "pipefail", "-c", "".join(blocks("sh"))],
        env={**os.environ, "AZUL_SERVER": azul_server.address},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert "azul.v1.MatchService\n" in done.stdout
    assert re.findall(r'"reason": "(\w+)"', done.stderr) == ["COLOR_NOT_IN_SOURCE"]
    assert [line for line in done.stdout.splitlines(True) if line[0] == "{"] == blocks("json")
    assert Record.parse((tmp_path / "game.azul").read_text("utf-8")).replay().is_over
