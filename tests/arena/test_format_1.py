"""format-1*/ are tournaments as earlier releases stored them. Never make them anew."""

import json
import shutil
from pathlib import Path

import pytest

from tests.arena.conftest import PATIENT, by_name, results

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


@pytest.mark.slow
def test_an_interrupted_one_resumes_though_the_built_in_bots_have_changed(sandbox, azul):
    """That release also passed over zip files, and let an entry's bot.toml name a built-in bot."""
    shutil.copytree(STORED.with_name("format-1-interrupted"), "out")
    for name, text in {"eve": 'bot = "greedy"', "bob": "bot ="}.items():
        Path("entrants", name).mkdir(parents=True)
        Path("entrants", name, "bot.toml").write_text(text)
    shutil.make_archive("entrants/late", "zip", "entrants/eve")
    files = Path("out/private/files.json")
    files.write_text(files.read_text().replace("simple.py", "a_module_of_that_release.py"))
    before = results()
    flags = ("--sandbox", "--games", 4, "--rules", "max_rounds=1", "--workers", 1, *PATIENT)
    done = azul("tournament", "entrants", "random", *flags, "--out", "out", "--json")
    assert "may play otherwise from here on" in done.stderr
    assert by_name(json.loads(done.stdout), "forfeits") == {"eve": 0, "random": 0}
    assert results()[:2] == before
    assert "4 games" in azul("tournament", "out", "--verify").stdout


@pytest.fixture
def with_logs(tmp_path):
    """Interrupted after 4 of 6 games. Ada took the name grace, and a name holds a key."""
    shutil.copytree(STORED.with_name("format-1-with-logs"), tmp_path, dirs_exist_ok=True)


def test_one_of_the_second_release_resumes_with_its_names_and_publishes_no_key(with_logs, azul):
    before, bots = results(), ("entrants", "./keyed.py:api_key=sk-FAKE")
    flags = ("--games", 6, "--rules", "max_rounds=1", "--workers", 1, *PATIENT, "--logs")
    done = azul("tournament", *bots, *flags, "--out", "out", "--json")
    assert set(by_name(json.loads(done.stdout), "games")) == {
        "grace",
        "grace-2",
        "keyed:api_key=sk-FAKE",
    }
    assert results()[:4] == before
    azul("tournament", "out", "--publish", "public")
    assert not [file for file in Path("public").iterdir() if b"sk-FAKE" in file.read_bytes()]
    assert "6 games" in azul("tournament", "public", "--verify").stdout


def test_its_logs_open_beside_their_own_games_only(with_logs, azul, refusal):
    [log] = Path("out/private/logs").glob("grace_2-*/1.jsonl")
    azul("replay", "out/games.azul", "--game", 1, "--logs", log, "--html", "game.html")
    wrong = ("replay", "out/games.azul", "--game", 2, "--logs", log, "--html", "game.html")
    assert "from another game" in refusal(*wrong)
