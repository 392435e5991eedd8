import json

import pytest

from azul import Candidate, Game, Record
from azul.players.plugins.review import judge
from tests.rules.helpers import board, played_record, position

OPENING = """\
player: Ada
player: [bold]Grace
deal BBBB BBBB RRYY KKWW RYKW
2BF 1B4
"""


@pytest.fixture
def analyze(run_azul):
    def run(*args, **kwargs):
        return run_azul("analyze", "--nodes", 400, *args, **kwargs)

    return run


def test_a_position_gets_its_best_moves_with_values_and_lines(analyze):
    game = Game(seed=7)
    answer = json.loads(analyze(game.position(), "--count", 3, "--json").stdout)
    values = [candidate["value"] for candidate in answer["candidates"]]
    assert (answer["seat"], len(values), values) == (0, 3, sorted(values, reverse=True))
    table = analyze(*game.position().upper().split(), "--count", 3).stdout
    for candidate in answer["candidates"]:
        [row] = [line for line in table.splitlines() if " ".join(candidate["line"]) in line]
        # The table has one decimal, and JSON has two.
        assert float(row.split()[1]) == pytest.approx(candidate["value"], abs=0.056)


def test_a_record_gets_its_lead_and_its_costliest_move_with_the_better_one(analyze):
    answer = json.loads(analyze("-", "--json", input=OPENING).stdout)
    blunder, reply = answer["moves"]
    assert answer["mistakes"][0] == blunder
    assert (blunder["number"], blunder["seat"], blunder["move"]) == (1, 0, "2BF")
    assert blunder["loss"] == pytest.approx(blunder["best"]["value"] - blunder["value"], abs=0.02)
    assert blunder["loss"] > 1
    assert reply["value"] > 0 > blunder["value"]
    table = analyze("-", input=OPENING).stdout
    assert "[bold]Grace" in table
    assert blunder["best"]["move"] in table.partition("lost the most")[2]


@pytest.mark.parametrize(
    ("best", "played", "loss", "verdict"),
    [
        ((2.0, 0.6), (1.7, 0.6), 0.3, "good"),
        ((2.0, None), (1.0, None), 1.0, "inaccurate"),
        ((4.5, 0.6), (-1.0, 0.4), 5.5, "inaccurate"),
        ((5.0, 0.6), (-1.0, 0.4), 6.0, "mistake"),
        ((30.0, 0.995), (20.0, 0.99), 10.0, "mistake"),
        ((-20.0, 0.01), (-30.0, 0.005), 10.0, "mistake"),
        ((1.0, 1.0), (18.3, 0.9), 0.0, "decisive"),
        ((-9.0, 0.1), (-1.0, 0.0), 0.0, "decisive"),
        ((9.0, 1.0), (5.0, 1.0), 4.0, "mistake"),
    ],
)
def test_a_verdict_goes_by_points_unless_a_sure_result_changes(best, played, loss, verdict):
    game = Game(seed=7)
    moves = game.legal_moves()[:2]
    found = [
        Candidate(move, value, exact=chance in (0, 1), win_chance=chance)
        for move, (value, chance) in zip(moves, [best, played], strict=True)
    ]
    assert judge(game, moves[0], found, None).verdict == "best"
    reviewed = judge(game, moves[1], found, None)
    assert (reviewed.loss, reviewed.verdict) == (pytest.approx(loss), verdict)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chance", "number", "text"), [(0.625, 0.625, "62%"), (0.99999, 0.999, "99%"), (1, 1, "100%")]
)
def test_only_a_sure_win_reads_as_one(analyze, tmp_path, chance, number, text):
    (tmp_path / "sure.py").write_text(f"""
import azul

class Sure:
    def choose(self, turn): ...
    def analyze(self, game, **limits):
        return [azul.Candidate(game.legal_moves()[0], 1.0, win_chance={chance})]

@azul.hookimpl
def azul_bots():
    return {{"sure": Sure}}
""")
    words = Game(seed=7).position(), "--bot", tmp_path / "sure.py"
    assert json.loads(analyze(*words, "--json").stdout)["candidates"][0]["win_chance"] == number
    assert f" {text} " in analyze(*words).stdout


@pytest.mark.slow
def test_every_move_of_every_game_is_valued_and_one_game_becomes_a_page(analyze, tmp_path):
    file, page = tmp_path / "games.txt", tmp_path / "game.html"
    record = played_record(players=3, seed=2)
    file.write_text(f"{record}\n{Record(['Ada', 'Grace'])}", encoding="utf-16")
    whole, empty = map(json.loads, analyze(file, "--json").stdout.splitlines())
    moves = [str(entry) for entry in record.entries if not isinstance(entry, tuple)]
    assert [move["move"] for move in whole["moves"] if move["loss"] is not None] == moves
    assert (len(whole["mistakes"]), empty["game"], empty["moves"]) == (5, 2, [])
    assert "--game" in analyze(file, "--html", page).stderr
    assert "overwrite" in analyze(file, "--game", 1, "--html", file).stderr
    assert analyze(file, "--game", 1, "--html", page).returncode == 0
    assert page.read_text().startswith("<!doctype html>")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["no-such-file"], "No such file"),
        (["azul1 official 1"], "position"),
        ([position(board(), center="*", phase="deal")], "waits for a deal"),
        ([Game().position(), "--bot", "greedy"], "does not analyze"),
        ([Game().position(), "--bot", "champion:level=0"], "level"),
        (["one", "two"], "one file"),
    ],
    ids=["file", "position", "deal", "bot", "option", "words"],
)
def test_a_mistake_gets_one_line(analyze, args, said):
    done = analyze(*args)
    assert (bool(done.returncode), done.stdout) == (True, "")
    assert said in done.stderr
    assert "Traceback" not in done.stderr
