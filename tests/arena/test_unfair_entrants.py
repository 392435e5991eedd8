"""What one entrant's own files must not do to a sandboxed tournament, or to the other entrants."""

import os
from pathlib import Path

import pytest

from azul.arena.setup.fingerprints import fingerprint
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import SpecError
from azul.players.sandbox.mounts import Secrets, mounts
from tests.arena.conftest import by_name

CUP = ("entrants", "--sandbox", "--games", 2, "--workers", 1)


@pytest.fixture
def field(tmp_path, script):
    """Enters ada, whose bot has two files, and eve with this bot.toml."""

    def enter(manifest):
        script(name="ada")
        for name in ("ada", "eve"):
            (tmp_path / "entrants" / name).mkdir(parents=True)
        ada, eve = tmp_path / "entrants/ada", tmp_path / "entrants/eve"
        (tmp_path / "ada/ada.py").rename(ada / "helper.py")
        (ada / "main.py").write_text("import helper")
        (ada / "bot.toml").write_text('bot = "cmd:python3 main.py"')
        (eve / "bot.toml").write_text(manifest)
        return ada, eve

    return enter


@pytest.mark.slow
def test_naming_another_s_file_does_not_hide_it_from_its_owner(sandbox, field, tournament):
    field('bot = "cmd:false ../ada/helper.py"')
    assert by_name(tournament(*CUP), "forfeits") == {"ada": 0, "eve": 2}


@pytest.mark.slow
@pytest.mark.parametrize(
    "manifest",
    [
        'bot = "cmd:false"\nbuild = "echo name = 1 >> bot.toml; rm bot.toml; true"',
        'bot = "cmd:false"\nbuild = "touch tournament.json"',
        'bot = "cmd:false ../../diary"',
        f'bot = "bot.py"\nbuild = "ln -s {"x" * 300} bot.py"',
    ],
    ids=["its manifest", "a tournament's", "a file outside", "a link too long"],
)
def test_an_entrant_cannot_keep_the_tournament_from_resuming(sandbox, field, tournament, manifest):
    field(manifest)
    Path("diary").write_text("Monday")
    first = tournament(*CUP)
    Path("diary").write_text("Tuesday")
    assert tournament(*CUP) == first


def test_an_entrant_s_folder_is_not_taken_for_a_tournament_s(field, azul):
    ada, eve = field('bot = "cmd:false"')
    (eve / "tournament.json").touch()
    assert azul("tournament", eve, ada, "--dry-run").stdout.startswith("2 entrants: eve, ada")


def test_a_link_that_cannot_be_followed_stops_no_other_entrant(field):
    ada, eve = field('bot = "bot.py"')
    (eve / "bot.py").symlink_to("x" * 300)
    entrants = [Entrant.from_folder(ada), Entrant.from_folder(eve)]
    assert str(ada) in mounts(entrants[0], Secrets(entrants, (), building=False), writable=False)


def test_a_manifest_that_is_a_link_is_not_quoted(field, tmp_path):
    _, eve = field("")
    (tmp_path / "notes").write_text("private words")
    (eve / "bot.toml").unlink()
    (eve / "bot.toml").symlink_to(tmp_path / "notes")
    with pytest.raises(SpecError, match="a plain file"):
        Entrant.from_folder(eve)


def test_a_long_chain_of_imports_is_remembered(field, tmp_path):
    _, eve = field('bot = "m0.py"')
    for number in range(1100):
        (eve / f"m{number}.py").write_text(f"import m{number + 1}")
    assert len(fingerprint(Entrant.parse(str(eve / "m0.py")), None, tmp_path / "out")) == 1100


@pytest.mark.slow
def test_deeply_nested_folders_stop_no_tournament(sandbox, field, tournament):
    _, eve = field(f'bot = "cmd:false"\nbuild = "mkdir -p {"d/" * 1100}"')
    try:
        assert by_name(tournament(*CUP), "forfeits") == {"ada": 0, "eve": 2}
        assert (eve / ("d/" * 1100)).stat().st_uid == os.getuid()
    finally:
        for depth in range(1100, 0, -1):  # too deep for pytest to remove
            (eve / ("d/" * depth)).rmdir()


def test_taking_a_name_from_the_organizer_s_file_stops_nothing(field, azul):
    field('name = "The House"\nbot = "cmd:false"')
    table = '[[entrant]]\nname = "The House"\nbot = "greedy"\n'
    Path("cup.toml").write_text(f'[[entrant]]\nfolder = "entrants"\n{table}')
    assert "ada, The House, The House-2" in azul("tournament", "cup.toml", "--dry-run").stdout
    Path("cup.toml").write_text(table * 2)
    assert "named The House too" in azul("tournament", "cup.toml", status=1).stderr


def test_a_folder_that_holds_no_bot_is_excluded_when_it_is_named(tournament):
    Path("eve").mkdir()
    Path("eve/main.cpp").touch()
    summary = tournament("eve", "greedy", "random", "--games", 2)
    assert "eve holds no entrant" in str(summary["excluded"])
    assert by_name(summary, "games") == {"greedy": 2, "random": 2}


@pytest.mark.parametrize("named", ["entrants/eve:depth=2", "entrants/eve/bot.toml:depth=2"])
def test_a_broken_folder_is_excluded_also_when_it_is_given_options(field, tournament, named):
    field("bot = ")
    summary = tournament("greedy", "random", named, "--games", 2)
    assert "bot.toml" in str(summary["excluded"])
    assert by_name(summary, "games") == {"greedy": 2, "random": 2}
