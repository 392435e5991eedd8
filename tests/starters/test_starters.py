"""Each starter builds, passes `azul check` and plays in the sandbox as it stands."""

import json
import re

import pytest

from azul import Record
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox, SandboxError
from azul.starters import LANGUAGES, create
from tests.starters.programs import PATIENT, TOOLS, missing, require

VARIANT = "mosaic1,factories=special"
AIMLESS = """
import azul

class Aimless:
    def choose(self, turn):
        return turn.rng.choice(turn.game.legal_moves())

@azul.hookimpl
def azul_bots():
    return {"aimless": Aimless}
"""


def game_of(run_azul, folder, *flags):
    # The quote and the bracket in the opponent's name are for the starters' own JSON readers.
    opponent = folder.parent / "opponent"
    opponent.mkdir(exist_ok=True)
    (opponent / "bot.toml").write_text("""name = 'é"}\\'\nbot = "bot.py"\n""", encoding="utf-8")
    (opponent / "bot.py").write_text(AIMLESS)
    record = folder.parent / "game.txt"
    options = ["--seed", 7, "--rules", VARIANT, "--record", record, "--json", *PATIENT, *flags]
    done = run_azul("match", opponent, folder, *options, timeout=280)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["forfeits"], result["winners"]) == ([], [1])
    return Record.parse(record.read_text(encoding="utf-8")).entries


@pytest.fixture(scope="module")
def python_s_game(run_azul, tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter") / "ada"
    create(folder, "python")
    return game_of(run_azul, folder)


@pytest.fixture(params=["python", *(pytest.param(name, marks=pytest.mark.slow) for name in TOOLS)])
def starter(request, run_azul, tmp_path):
    require(request.param)
    done = run_azul("new-bot", "my-bot", "--lang", request.param, cwd=tmp_path)
    assert "azul check ./my-bot" in done.stdout, done.stderr
    return tmp_path / "my-bot"


def test_a_starter_passes_the_check(run_azul, starter):
    done = run_azul("check", ".", *PATIENT, cwd=starter, timeout=280)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_a_starter_builds_in_the_sandbox_and_plays_as_the_python_one(
    run_azul, starter, python_s_game
):
    try:
        Sandbox().require()
    except SandboxError as error:
        missing(str(error))
    assert game_of(run_azul, starter, "--sandbox") == python_s_game


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_has_its_name_and_one_place_to_improve(tmp_path, language):
    texts = {path: path.read_text() for path in create(tmp_path / "ada", language)}
    marked = [path for path, text in texts.items() if "IMPROVE ME" in text]
    assert marked == [tmp_path / "ada" / LANGUAGES[language][0]]
    assert not any("starter-" in text for text in texts.values())
    assert tmp_path / "ada" / ".gitignore" in texts


@pytest.mark.parametrize("language", TOOLS)
def test_a_build_line_needs_nothing_that_only_a_unix_shell_has(tmp_path, language):
    create(tmp_path / "ada", language)
    assert re.fullmatch(r"[\w+]+( [\w./=+-]+)+", Entrant.from_folder(tmp_path / "ada").build)


@pytest.mark.parametrize(("name", "says"), [("taken", "already exists"), ('a"b', "can't name")])
def test_new_bot_refuses_a_bad_name_and_overwrites_nothing(tmp_path, name, says):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "bot.py").write_text("mine")
    with pytest.raises(ValueError, match=says):
        create(tmp_path / name, "python")
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]
