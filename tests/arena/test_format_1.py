"""format-1/ is a tournament as the first release stored it. Never make it anew: it must open."""

import json
import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def cup(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "cup"))


def test_it_verifies_and_gives_the_same_standings_and_a_report(azul, cup):
    assert json.loads(azul("tournament", cup, "--verify", "--json").stdout)["games"] == 12
    summary = json.loads(azul("tournament", cup, "--json").stdout)
    assert summary == json.loads((STORED / "standings.json").read_text())
    assert "cannot run ./absent" in (cup / "report.html").read_text()


def test_it_resumes_from_half_way_to_the_same_games(azul, cup):
    """Its entrants name no file, so that no edit of a built-in bot counts as a change."""
    lines = (cup / "results.jsonl").read_text().splitlines(keepends=True)
    (cup / "results.jsonl").write_text("".join(lines[:9]))
    (cup / "secret.txt").unlink()
    azul("tournament", cup / "cup.toml", "--workers", 1)
    for name in ("games.azul", "standings.json", "secret.txt"):
        assert (cup / name).read_text() == (STORED / name).read_text()
