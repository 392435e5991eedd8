"""`azul replay`, `azul play` and `azul vectors`."""

import io
import json
import shlex
import sys
from dataclasses import replace
from itertools import pairwise

import pytest
from click.testing import CliRunner
from rich.console import Console

from azul.cli import main
from azul.cli.rendering.board import render
from azul.rules import Forfeit, Game, Move, Record, Rules
from tests.rules.helpers import ALL_RULES, board, game_at, played_record

RECORD = played_record()


@pytest.fixture
def azul(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.txt").write_text(str(RECORD))
    runner = CliRunner()
    return lambda line, input=None: runner.invoke(main, line, input, catch_exceptions=False)


def objects(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_replay_gives_the_referees_result_for_each_game(azul):
    unfinished = replace(RECORD, entries=RECORD.entries[:4])
    forfeited = replace(RECORD, entries=[*unfinished.entries, Forfeit(0, "timeout")])
    text = "\n".join(map(str, [RECORD, unfinished, forfeited]))
    results = objects(azul("replay - --json", text.encode("utf-16")))
    game = RECORD.replay()
    assert [(r["scores"], r["winners"], r["ending"]) for r in results] == [
        (game.scores, game.winners, "row_completed"),
        ([0, 0], [], None),
        ([0, 0], [1], "forfeit"),
    ]
    assert azul("replay - --game 3", text).stdout == (
        "game 3: Ada 0, Grace 0: won by Grace; Ada forfeited (timeout)\n"
    )


def test_replay_names_the_file_and_line_of_a_mistake(run_azul, tmp_path):
    text = str(RECORD)
    (tmp_path / "bad.txt").write_text(text + text.replace("first: ", "first: \x1b"))
    done = run_azul("replay", "bad.txt", "--json", cwd=tmp_path)
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 1)
    assert done.stderr.startswith(f"bad.txt:{len(text.splitlines()) + 4}: first must be a number")
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("replay absent.txt", "No such file"),
        ("replay .", "directory"),
        ("replay -", "no game"),
        ("replay game.txt --game 2", "holds 1"),
        ("replay game.txt --html game.txt", "overwrite"),
        ("play nobody", "no bot is named"),
        ("play random random random random", "room for 3"),
        ("play --first 3", "1 to 2"),
        ("play --name ''", "cannot be empty"),
        ("play --resume game.txt", "is over"),
        ("play cmd:false", "did not start"),
        ("demo --delay nan", "from 0 to 60"),
        ("vectors --position nonsense", "starts with azul1"),
    ],
)
def test_a_mistake_is_one_line(azul, line, complaint):
    result = azul(line)
    assert result.exit_code
    assert complaint in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_play_leaves_a_file_of_several_games_alone(azul, tmp_path):
    text = str(replace(RECORD, entries=RECORD.entries[:4])) * 2
    (tmp_path / "two.txt").write_text(text)
    assert "has several" in azul("play --resume two.txt --record two.txt").stderr
    assert (tmp_path / "two.txt").read_text() == text


def test_replay_steps_through_every_entry(azul, tmp_path):
    short = played_record(2, Rules(wall="gray", unfinished="return", max_rounds=1))
    output = azul("replay - --step", str(short)).stdout
    assert output.lower().count("round 1. ") == len(short.entries)
    assert "After round 1: Ada: {}, Grace: {}".format(*short.replay().scores) in output


def test_replay_writes_a_page_of_one_game(azul, tmp_path):
    assert "--game" in azul("replay - --html page.html", str(RECORD) * 2).stderr
    assert not (tmp_path / "page.html").exists()
    assert azul("replay game.txt --html page.html").exit_code == 0
    assert "Grace" in (tmp_path / "page.html").read_text()


def test_the_board_reads_without_color_and_shows_names_as_text():
    game = game_at(board("- R", "B....", "*K", 1), factories="RRBK", center="W")
    console = Console(file=io.StringIO(), width=80)
    console.print(render(game, ["[red]Ada", "\x1b[2J"]))
    text = console.file.getvalue()
    for part in ("1[ B  R  R  K ]", "C[ W ]", "> [red]Ada: 1", "| B  y  r  k  w", ".  R  |"):
        assert part in text
    assert "F  *  K  .  .  .  .  .  -2" in text
    assert "\x1b" not in text


def test_play_retries_mistakes_saves_the_game_and_resumes_it(azul, tmp_path):
    typed = b"zzz\n\xff\n1r1\nhelp\nmoves\n1b2\nquit\n"
    output = azul("play --seed 7 --name Ada --record saved.txt", typed).stdout
    for part in ("'zzz' is not a move", "factory 1 has no red tile", "K black", "1B1 1B2 1B3"):
        assert part in output
    saved = Record.parse((tmp_path / "saved.txt").read_text())
    assert (len(saved.entries), saved.entries[1], saved.secret) == (3, Move.parse("1B2"), None)

    output = azul("play --resume saved.txt --record saved.txt", "quit\n").stdout
    assert Record.parse((tmp_path / "saved.txt").read_text()) == saved
    assert "2           B  B  |" in output


def test_play_goes_to_the_end_against_a_plugin_file(azul, tmp_path):
    (tmp_path / "first.py").write_text(
        "import azul\n"
        "class First:\n"
        "    def choose(self, turn): return turn.game.legal_moves()[0]\n"
        "@azul.hookimpl\n"
        "def azul_bots(): return {'first': First}\n"
    )
    game, typed = Game(seed=3, rules=Rules.parse("gray max_rounds=2"), first_player=1), ""
    while not game.is_over:
        typed += f"{game.legal_moves()[0]}\n" * (game.to_move == 0)
        game.play(game.legal_moves()[0])
    line = "play ./first.py --seed 3 --first 2 --rules gray,max_rounds=2 --record saved.txt"
    output = azul(f"{line} --startup-seconds 60", typed).stdout
    assert Record.parse((tmp_path / "saved.txt").read_text()).replay() == game
    assert output.splitlines()[-1].startswith("You {}, first {}: won by".format(*game.scores))


def test_a_bot_that_crashes_forfeits_to_the_person(azul):
    bot = shlex.join(
        [sys.executable, "-c", "input(); print('{\"ready\":{}}', flush=True); input()"]
    )
    assert "won by You" in azul(["play", f"cmd:{bot}", "--first", "2"]).stdout


def test_a_hint_names_a_legal_move(azul):
    output = azul("play random --seed 7", "hint\n").stdout
    best = output.partition("the expected lead: ")[2].split()[0]
    assert Move.parse(best) in Game(seed=7).legal_moves()


def test_vectors_chain_into_whole_games(azul):
    written = objects(azul("vectors --games 1 --rules gray,max_rounds=2"))
    vectors = [vector for vector in written if vector["case"] == "game 1"]
    for vector, following in pairwise(vectors):
        successors = [vector["deal"]] if "deal" in vector else vector["moves"]
        assert following["position"] in [successor["position"] for successor in successors]
        assert vector["counts"][0] == len(vector["moves"])
    assert vectors[-1]["result"]["ending"] == "round_limit"


@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_the_rare_vectors_show_what_their_names_say(azul, rules):
    written = objects(azul(["vectors", "--games", "1", "--depth", "1", "--rules", str(rules)]))
    last = {vector["case"]: vector for vector in written}
    games = {case: Game.from_position(vector["position"]) for case, vector in last.items()}

    def outcome(case):
        return last[case]["result"]["scores"], last[case]["result"]["winners"]

    layout = rules.layout
    tied = 5 + layout.bonuses[0]
    assert outcome("a tie broken by rows") == ([tied, tied], [0])
    assert outcome("a shared win") == ([tied, tied], [0, 1])
    left = max(0, 10 - sum(layout.floor_costs))
    assert outcome("every bonus, after a score that stops at 0") == (
        [left + sum(layout.bonuses), 0],
        [0],
    )
    marker = games["the marker on a full floor"]
    assert (marker.scores, marker.to_move) == ([70 - sum(layout.floor_costs), 0], 0)
    assert [
        word.rpartition(":")[2].strip("-") for word in last["a short deal"]["deal"]["factories"][5:]
    ] == [""] * 4
    if rules.discards == "lid":
        assert sum(games["a refill in mid-deal"].bag) in (9, 10)
        assert sum(Game.from_position(last["a refill in mid-deal"]["deal"]["position"]).lid) == 0
    if rules.unfinished == "keep":
        assert last["no tile to deal"]["result"]["ending"] == "no_tiles"
    if layout.chooses_columns:
        assert games["a line with no open column"].scores == [9 - sum(layout.floor_costs[:2]), 0]
    assert any("pull_R:RRRRRRRRR/" in it["position"] for it in written) == (
        rules.factories == "special"
    )


def test_vectors_count_move_sequences_up_to_the_end_of_the_round(azul):
    text = game_at(factories="RB").position()
    [vector] = objects(azul(["vectors", "--position", text, "--depth", "3"]))
    assert vector["counts"] == [12, 72, 0]


def test_play_overwrites_only_the_record_that_it_resumes(azul, tmp_path):
    path = tmp_path / "kept.txt"
    azul(f"play random --seed 7 --record {path}", "1B2\n")
    saved = path.read_text()
    assert "--resume" in azul(f"play random --record {path}").stderr
    assert path.read_text() == saved
    notes = azul(f"play --resume {path}").stderr
    assert "greedy takes over from random" in notes
    assert "add --record" in notes
    assert "takes over" not in azul(f"play random --resume {path} --record {path}").stderr
