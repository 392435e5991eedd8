"""Tournament files."""

import json
import random
from pathlib import Path

import pytest

from azul.arena.setup.plan import TournamentError
from azul.arena.setup.tournament_file import read_file
from tests.arena.conftest import by_name

CUP = """\
name = "Copa São João"
format = "round-robin"
rules = "house"
seats = 3
games = 6
reserve_seconds = 600

[[entrant]]
name = "נועה"
bot = "greedy"

[[entrant]]
bot = "random"

[[entrant]]
bot = "remote:Ada"
"""


def test_a_file_gives_entrants_builds_and_settings_and_a_flag_overrides_it(azul, script, tmp_path):
    script(name="source")
    entrant = 'folder = "source"\nbuild = "cp source.py built.py"\nbot = "cmd:python3 built.py"'
    Path("cup.toml").write_text(CUP.replace('bot = "remote:Ada"', entrant), encoding="utf-8")
    done = azul(
        "tournament", tmp_path / "cup.toml", "--games", 3, "--startup-seconds", 99, "--json"
    )
    assert by_name(json.loads(done.stdout), "forfeits") == {"נועה": 0, "random": 0, "built": 0}
    manifest = json.loads(Path("cup-results/tournament.json").read_text())
    wanted = {"seats": 3, "games": 3, "rules": "house", "seconds": 0, "reserve_seconds": 600}
    assert manifest["settings"].items() >= wanted.items()
    assert manifest["name"] == "Copa São João"


@pytest.mark.parametrize(
    "data",
    [
        CUP.encode("utf-8-sig"),
        CUP.encode("utf-16"),
        CUP.replace("\n", "\r\n").encode(),
        CUP.replace("\n", "\r").encode(),
        CUP.replace("\n", "  \n\n\t").encode(),
        CUP.replace("seats", "Seats").replace("[[entrant", "[[Entrant").encode(),
        CUP.replace("reserve_", "reserve-").replace("round-robin", "Round Robin").encode(),
        CUP.replace(" = ", "\xa0=\xa0").encode(),
        CUP.replace("= 3", '= "3"').replace("= 600", '= "600.0"').encode(),
    ],
    ids=["BOM", "UTF-16", "CRLF", "CR", "spaces", "capitals", "separators", "NBSP", "quoted"],
)
def test_a_file_reads_as_people_save_and_type_it(tmp_path, data):
    (tmp_path / "clean.toml").write_bytes(CUP.encode())
    (tmp_path / "typed.toml").write_bytes(data)
    field, settings = read_file(tmp_path / "typed.toml")
    assert (field, settings) == read_file(tmp_path / "clean.toml")
    assert [entrant.name for entrant in field.entrants] == ["נועה", "random", "Ada"]


@pytest.mark.parametrize(
    ("right", "wrong", "says"),
    [
        ("games =", "gmaes =", "unknown key gmaes: did you mean games?"),
        ("seats =", "players =", "unknown key players: did you mean seats?"),
        ("[[entrant]]", "[[entrants]]", "did you mean entrant?"),
        ('name = "Copa', '[tournament]\nname = "Copa', "delete the line [tournament]"),
        ("seats = 3", "seats = 5", "seats: must be a whole number from 2 to 4, not 5"),
        (
            "= 600",
            '= "10m"',
            'reserve_seconds: must be a number above 0 and at most 86400, not "10m"',
        ),
        ("= 600", "= nan", "reserve_seconds: must be a number"),
        ("round-robin", "swis", 'format: can\'t be "swis": did you mean swiss?'),
        ('"house"', '"hose"', "rules: "),
        ('"house"', "“house”", "line 3, column 9), in `rules = “house”`: use plain quotes"),
        ('"random"', '"randon"', "entrant 2: bot: no bot is named randon: did you mean random?"),
        ('"random"', '"./"', 'entrant 2: bot: it is a folder, so write folder = "./"'),
        ('bot = "random"', 'folder = "none"', "entrant 2: folder: "),
        ('bot = "random"', 'name = "B"', "entrant 2: bot: it is missing"),
        ('"random"', '"random"\nseed = 1', "entrant 2: seed must come before the first"),
        ('"random"', '"random"\nname = "נועה"', "entrant 2: name: an earlier entrant"),
        ("games = 6", "games = " + "[" * 9999, "nested too deeply"),
        ("games = 6", "#" * 2**20, "at most 1,048,576 bytes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_key_and_a_suggestion(refusal, right, wrong, says):
    Path("cup.toml").write_text(CUP.replace(right, wrong), encoding="utf-8")
    line = refusal("tournament", "cup.toml", "--dry-run")
    assert line.startswith("Error: cup.toml: ")
    assert says in line


@pytest.mark.slow
def test_a_damaged_file_is_read_or_refused_and_nothing_else(tmp_path):
    pieces = [*'"=[]{}.,#\\/~:\n\0 ', "\\u0000", "9" * 5000, "x" * 5000, "-1", "true", "inf", ".py"]
    pieces += [
        '\nfolder = "~nobody-at-all"\n',
        '\nout = "~nobody-at-all"\n',
        "~nobody-at-all/a.py:",
    ]
    pieces += [f'\nfolder = "{"x" * 5000}"\n', "x" * 300 + ".py:"]
    rng, read = random.Random(1), 0
    for _ in range(2500):
        at = rng.randrange(len(CUP))
        text = CUP[:at] + rng.choice(pieces) + CUP[at + rng.choice((0, 0, 1, 4)) :]
        (tmp_path / "cup.toml").write_text(text, encoding="utf-8")
        try:
            read += bool(read_file(tmp_path / "cup.toml"))
        except TournamentError as error:
            assert "cup.toml: " in str(error)
    assert 100 < read < 2000
