"""Ordinary accidents neither stop a tournament, nor make its results contradict each other."""

import csv
import json
import os
from pathlib import Path

import pytest

from azul.arena.results.folder import TournamentFolder, file_name
from azul.arena.results.standings import standings
from azul.arena.results.stored_game import StoredGame
from azul.arena.results.tally import Tally
from azul.arena.setup.fingerprints import fingerprint, first_change
from azul.cli.rendering.standings import print_standings
from azul.players.entrants.entrant import Entrant
from azul.rules import read_records
from tests.arena.conftest import PATIENT, by_name

SHORT = ("--rules", "max_rounds=1", "--workers", 1)
NAMES = [
    "Łucja",
    "נועה #1",
    "李雷",
    "क्षमा",
    "می\u200cخواهم",
    "👩\u200d💻",
    'O\'Neil "2"',
    "a/b\\c",
    "CON",
]


def interrupt(folder, games):
    """Leaves a finished folder as a kill after so many games would have."""
    Path(folder, "secret.txt").unlink()
    lines = Path(folder, "results.jsonl").read_text().splitlines(keepends=True)
    Path(folder, "results.jsonl").write_text("".join(lines[:games]))


def test_what_a_bot_writes_does_not_keep_it_from_resuming_but_an_edit_does(
    tournament, refusal, script
):
    script(start="[open(name, 'a').write('x') for name in ('bot.log', 'memory.db', 'new.txt')]")
    for name in ("bot.log", "memory.db", "weights.txt"):
        Path("bot", name).write_text("from an earlier trial")
    Path("bot/bot.toml").write_text('bot = "cmd:python3 -S bot.py"')
    command = ("./bot", "random", "--games", 2, *SHORT)
    summary = tournament(*command)
    interrupt("out", 1)
    assert tournament(*command) == summary
    Path("bot/weights.txt").write_text("better")
    assert "weights.txt has changed" in refusal("tournament", *command, *PATIENT, "--out", "out")


def test_a_huge_file_is_known_by_its_size_and_the_code_beside_it_by_its_hash(script, tmp_path):
    script()
    (tmp_path / "bot/bot.toml").write_text('bot = "bot.py"')
    (huge := tmp_path / "bot/a.bin").touch()
    os.truncate(huge, 2**40)

    def change():
        return first_change(before, fingerprint(entrant, None, tmp_path / "out"), sandboxed=True)

    entrant = Entrant.from_folder(tmp_path / "bot")
    before = fingerprint(entrant, None, tmp_path / "out")
    assert change() is None
    (code := tmp_path / "bot/bot.py").write_text(code.read_text().swapcase())
    assert change() == "bot.py has changed"
    os.truncate(huge, 2**39)
    assert change() == "a.bin has changed"
    huge.unlink()


def test_an_entrant_s_unusable_folder_in_a_file_excludes_only_it_under_its_own_name(azul):
    manifests = {"bob": "bot =", "leo": "a." * 30_000 + "a=1", "kim": 'bot = "none.py"'}
    for name, text in manifests.items():
        Path(name).mkdir()
        Path(name, "bot.toml").write_text(text)
    tables = [*(f'folder = "{name}"' for name in manifests), 'bot = "greedy"', 'bot = "random"']
    Path("cup.toml").write_text("\n[[entrant]]\n".join(["games = 2", *tables]))
    summary = json.loads(azul("tournament", "cup.toml", *SHORT, *PATIENT, "--json").stdout)
    assert [entry["name"] for entry in summary["excluded"]] == ["bob", "leo", "kim"]
    assert by_name(summary, "games") == {"greedy": 2, "random": 2}


def test_a_gauntlet_stops_only_if_the_entry_that_was_named_first_is_unusable(azul, refusal):
    for name, text in {"ada": "bot =", "bob": 'bot = "cmd:./bob"'}.items():
        Path("entrants", name).mkdir(parents=True)
        Path("entrants", name, "bot.toml").write_text(text)
    flags = ("random", "greedy", "--format", "gauntlet", "--dry-run")
    assert azul("tournament", "entrants", *flags).stdout.startswith("3 entrants: bob, ")
    assert "the gauntlet needs ada" in refusal("tournament", "entrants/ada", *flags)


def test_two_that_forfeit_one_game_score_nothing(tournament, azul):
    summary = tournament("cmd:./gone", "cmd:./absent", "--games", 2, *SHORT)
    assert {(row["losses"], row["score"]) for row in summary["standings"]} == {(2, 0)}
    assert "2 games" in azul("tournament", "out", "--verify").stdout


def test_a_score_is_rounded_once(capsys):
    manifest, tally = (
        TournamentFolder(Path(__file__).with_name("format-1")).manifest(),
        Tally(3, 2, 76),
    )
    for game in range(76):
        ranks = [1, 2] if game < 54 else [2, 1]
        tally.add(StoredGame(game, "", [0, 1], [0, 0], ranks, "", [1, 1], [1, 1], [1, 1], [], []))
    print_standings(standings(manifest, tally))
    assert " 71.1% " in capsys.readouterr().out


@pytest.mark.slow
def test_a_name_in_any_script_comes_out_as_it_went_in_also_on_a_latin_1_terminal(launch, azul):
    tables = [f'bot = "random"\nname = {json.dumps(name, ensure_ascii=False)}' for name in NAMES]
    Path("cup.toml").write_text("\n[[entrant]]\n".join(["games = 72", *tables]), "utf-8")
    latin = {"env": os.environ | {"PYTHONIOENCODING": "latin-1"}, "encoding": "latin-1"}
    run = launch("-m", "azul", "tournament", "cup.toml", *SHORT, *PATIENT, "--out", "out", **latin)
    assert " ?ucja " in run.communicate()[0]
    assert run.returncode == 0

    azul("tournament", "out", "--publish", "public")
    summary = json.loads(azul("tournament", "public", "--json").stdout)
    with Path("public/standings.csv").open(encoding="utf-8-sig", newline="") as file:
        in_csv = {row["name"] for row in csv.DictReader(file)}
    in_records = {name for record in read_records("public/games.azul") for name in record.players}
    assert set(by_name(summary, "games")) == in_csv == in_records == set(NAMES)
    shown = azul("tournament", "public").stdout
    assert [name for name in NAMES if name not in shown] == []


def test_each_name_has_a_file_name_of_its_own_that_stays_in_its_folder():
    names = [*NAMES, "ada", "Ada", "a b", "a_b", "..", "界" * 64]
    files = [file_name(name) for name in names]
    assert len({file.lower() for file in files}) == len(names)
    assert all(len(file.encode()) < 255 and not set(file) & set('./\\"') for file in files)
