import json
import shlex
import sys

import pytest
from click.testing import CliRunner

from azul import Game, Record, Rules
from azul.arena.probes import RARE, SIGNS, probes
from azul.cli import main


def azul(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_match_prints_the_result_that_its_record_replays_to(tmp_path):
    options = ["--seed", 7, "--rules", "house", "--first", 2, "--record", tmp_path / "game"]
    [result] = lines(azul("match", "greedy", "random", "random", *options, "--json"))
    record = Record.parse((tmp_path / "game").read_text())
    game = record.replay()
    assert (result["scores"], result["winners"]) == (game.scores, game.winners)
    assert (record.players, record.first_player) == (["greedy", "random", "random-2"], 1)
    assert record.entries[0] == Game(3, seed=7).factories
    assert record.secret.hex() == result["secret"]


def test_a_forfeit_s_commands_show_it_again(script):
    bot = script(turn="assert turn['state']['round'] < 2, 'a \\x1b[2J bug'")
    options = ["--rules", "gray", "--reserve-seconds", 99, "--startup-seconds", 60]
    done = azul("match", "random", bot, *options, "--json")
    [report] = lines(done)[0]["forfeits"]
    assert done.exit_code == 0
    assert "a \\x1b[2J bug" in done.stderr
    [again] = lines(azul(*shlex.split(report["replay"])[1:], "--json"))[0]["forfeits"]
    [finding] = lines(azul(*shlex.split(report["retry"])[1:], "--json"))
    assert report["position"] == again["position"] == finding["position"]
    assert finding["reason"] == "crashed"


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("match random", "2 to 4 bots"),
        ("match random gredy", "did you mean greedy"),
        ("match random random:x=1", "no option"),
        ("match random ./none.py", "no such file"),
        ("match random random --first 3", "from 1 to 2"),
        ("match random random --secret 12", "64 hexadecimal"),
        ("match random random --position nonsense", "position"),
        ("match random random --memory-mb 99", "need --sandbox"),
        ("match random random --record /no/such/folder/x", "No such file"),
        ("check random --position nonsense", "position"),
        ("check random --position x --seats 3", "its own rules and seats"),
        ("bot random", "Give one of"),
        ("bot random --tournament", "--token"),
        ("bot cmd:true --stdio", "a process already"),
    ],
)
def test_a_mistake_gets_one_line(line, says):
    done = azul(*line.split())
    assert done.exit_code != 0
    assert says in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("assumption", "caught_by"),
    [
        ("turn['number'] != last + 1", "two turns in a row"),
        ("all(len(f['tiles']) in (0, 4) for f in turn['state']['factories'])", "a short deal"),
        (
            "any('floor' not in m.get('take', ()) for m in turn['legalMoves'])",
            "only the floor left",
        ),
        ("'take' in turn['legalMoves'][0]", "a choice of column"),
        ("turn['seat'] < 3", "4 seats, house rules"),
    ],
)
def test_check_catches_a_wrong_assumption(script, assumption, caught_by):
    bot = script(start="last = -9", turn=f"assert {assumption}\nlast = turn['number']")
    done = azul("check", bot, "--seconds", 30, "--startup-seconds", 60, "--json")
    findings = {finding["name"]: finding for finding in lines(done)}
    assert done.exit_code == 1
    assert findings["the first move"]["ok"]
    assert "AssertionError" in findings[caught_by]["stderr"]


def check_of(path, source):
    path.write_text(source)
    done = azul("check", path, "--seconds", 30, "--startup-seconds", 60)
    assert done.exit_code == 1
    return done.stdout


def test_check_stops_at_a_forgotten_return_and_names_it(tmp_path):
    source = "import azul\nclass Bot:\n  def choose(self, turn): pass\n"
    source += "@azul.hookimpl\ndef azul_bots(): return {'bot': Bot}"
    first, *_, verdict = check_of(tmp_path / "bot.py", source).splitlines()
    assert first == "FAIL  the first move: bad_reply: choose returned None, not a move"
    assert "more were not tried" in verdict


def test_check_says_once_how_to_name_a_script_that_is_no_plugin(tmp_path):
    output = check_of(tmp_path / "bot.py", "import sys\nfor line in sys.stdin: print('ready')")
    assert output.count("cmd:python3 FILE") == 1


def test_check_gives_the_position_of_every_failure(script):
    bot = script(turn="if turn['seat'] == 3: turn['legalMoves'] = ['5@5']")
    output = azul("check", bot, "--seconds", 30, "--startup-seconds", 60).stdout
    assert output.count("position: ") == output.count("FAIL") > 1


def test_check_tells_a_silent_process_to_flush(script):
    done = azul("check", script(load="import time; time.sleep(600)"), "--startup-seconds", 0.1)
    assert done.exit_code == 1
    assert "flush stdout" in done.stdout


def test_check_passes_no_script_that_only_an_unbuffered_shell_lets_answer(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    (bot := tmp_path / "bot.py").write_text("import sys\nfor line in sys.stdin: print('ready')")
    done = azul("check", f"cmd:{sys.executable} -S {bot}", "--startup-seconds", 0.5, "--json")
    assert [finding["reason"] for finding in lines(done)] == ["failed_to_start"]


def test_check_tries_only_the_rules_and_seats_that_it_is_given(script):
    bot = script(
        turn="assert len(turn['state']['boards']) == 3 and 'take' in turn['legalMoves'][0]"
    )
    patient = ["--seconds", 30, "--startup-seconds", 60]
    done = azul("check", bot, "--rules", "house", "--seats", 3, *patient)
    assert done.exit_code == 0, done.stdout
    assert "ok    only the floor left" in done.stdout


@pytest.mark.parametrize("seats", [None, 2, 3, 4])
@pytest.mark.parametrize(
    "rules", [None, "official", "house gray", "max_rounds=1", "factories=special"]
)
def test_each_position_has_the_rules_and_seats_asked_for_and_is_what_its_name_says(rules, seats):
    rules = rules and Rules.parse(rules)
    games = {probe.name: Game.from_position(probe.position) for probe in probes(rules, seats)}
    for name, game in games.items():
        assert (game.rules, game.players) == (rules or game.rules, seats or game.players)
        assert name not in SIGNS or SIGNS[name](game), name
    assert {"only the center left", "the last move of a game"} <= games.keys()
    assert rules or seats or {probe.name for probe in RARE} <= games.keys()
    if rules and rules.factories == "special":
        assert SIGNS.keys() - {probe.name for probe in RARE} <= games.keys()


def test_the_short_deal_has_empty_short_and_full_factories_and_no_move_made():
    (game,) = (Game.from_position(p.position) for p in RARE if p.name == "a short deal")
    assert set(map(len, game.factories)) == {0, 3, 4}
    assert not game.center


def test_bot_can_face_a_server_s_own_bots(run_azul, azul_server):
    done = run_azul("bot", "greedy", "--server", azul_server.address, "--against", "random")
    assert done.stdout.startswith("greedy "), done.stderr
    assert "(wins)" in done.stdout
