"""Entrants that come as zip files."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.arena.conftest import PATIENT, by_name, repeatable, results
from tests.players.conftest import SCRIPT

SHORT = ("--rules", "max_rounds=1", "--workers", 1)


def program(start="pass", turn="pass"):
    return SCRIPT.format(load="", start=" " * 8 + start, turn=" " * 8 + turn, over=" " * 8 + "pass")


def write_zip(path, **extra):
    """An entry as a Mac packs it: one folder too deep, with clutter, and with a build to run."""
    files = {
        "my bot/bot.toml": 'bot = "cmd:python3 -S built.py"\nbuild = "cp source.py built.py"',
        "my bot/source.py": program(**extra),
        "__MACOSX/my bot/._bot.toml": "",
    }
    Path(path).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def test_check_takes_a_zip_and_leaves_nothing(azul, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    write_zip("Łucja.ZIP")
    done = azul("check", "Łucja.ZIP", "--seats", 2, "--rules", "max_rounds=1", *PATIENT)
    assert "Łucja passes" in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["Łucja.ZIP"]
    Path("torn.zip").write_bytes(Path("Łucja.ZIP").read_bytes()[:-30])
    assert "torn.zip: this is not a zip archive" in azul("check", "torn.zip", status=2).stderr
    assert "none.zip: no such file" in azul("check", "none.zip", status=2).stderr


@pytest.mark.slow
def test_a_bad_zip_excludes_only_itself_and_a_changed_one_is_refused(azul, tournament, refusal):
    write_zip("entrants/ada.zip")
    Path("entrants/torn.zip").write_bytes(b"PK")
    with zipfile.ZipFile("entrants/eve.zip", "w") as archive:
        archive.writestr("../../bot.py", "")
    command = ("entrants", "random", "--games", 4, "--seed", 7, *SHORT)
    summary = tournament(*command)
    assert by_name(summary, "forfeits") == {"ada": 0, "random": 0}
    excluded = {entry["name"]: entry["reason"] for entry in summary["excluded"]}
    assert excluded.keys() == {"eve", "torn"}
    assert "reaches outside" in excluded["eve"]
    assert len(list(Path("entrants").iterdir())) == 3

    whole = repeatable("out")
    Path("out/secret.txt").unlink()
    Path("out/results.jsonl").write_text("")
    write_zip("entrants/torn.zip")
    assert (tournament(*command), repeatable("out")) == (summary, whole)
    assert "ada chose the same move" in azul("tournament", "out", "--replay", 1).stdout
    write_zip("entrants/ada.zip", turn="print(file=sys.stderr)")
    assert "ada.zip has changed" in refusal("tournament", *command, *PATIENT, "--out", "out")


def test_a_zip_enters_by_a_file_and_not_beside_its_own_unpacked_folder(azul):
    write_zip("entrants/ada.zip"), write_zip("entrants/bob.zip"), write_zip("late.zip")
    Path("entrants/bob").mkdir()
    Path("entrants/bob/bot.toml").write_text('bot = "cmd:./bob"')
    Path("cup.toml").write_text(
        '[[entrant]]\nfolder = "entrants"\n[[entrant]]\nbot = "late.zip"\nname = "Grace"'
    )
    done = azul("tournament", "cup.toml", "--dry-run", "--json")
    assert json.loads(done.stdout)["entrants"] == ["ada", "bob", "Grace"]
    assert "plays in their place: bob.zip" in done.stderr


def test_an_environment_takes_a_zip_as_its_opponent(tmp_path):
    from azul.env import SingleAgentEnv

    write_zip(tmp_path / "ada.zip")
    with SingleAgentEnv(str(tmp_path / "ada.zip"), first_player=1) as single:
        single.reset(seed=7)
        assert single.game.board(1).lines[0] == "B"


def test_a_zip_among_a_bot_s_options_is_no_entry(azul):
    Path("bot.py").touch(), write_zip("model.zip")
    done = azul("tournament", "./bot.py:weights=model.zip", "random", "--dry-run")
    assert done.stdout.startswith("2 entrants: bot:weights=model.zip, random")


@pytest.mark.slow
def test_the_sandbox_hides_every_rival_s_zip_and_each_entry_that_was_left_out(sandbox, tournament):
    write_zip("entrants/ada.zip")
    Path("entrants/torn.zip").write_text("half of a secret")
    Path("entrants/bob").mkdir()
    Path("entrants/bob/source.py").write_text("a secret")
    Path("entrants/system").symlink_to("/usr/lib")
    Path("entrants/eve.py").write_text(
        "import pathlib, sys\n"
        "files = pathlib.Path('..').resolve().glob('[eo]*/**/*')\n"
        "sys.exit(str([path.name for path in files if path.is_file()]))"
    )
    summary = tournament("entrants", "--sandbox", "--games", 2, *SHORT)
    assert by_name(summary, "forfeits") == {"ada": 0, "eve": 2}
    assert "['eve.py']" in results()[0]["forfeits"][0]["stderr"]
