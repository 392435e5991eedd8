"""A bot's values, notes and stderr are kept move by move, and only for its owner."""

import json

import pytest

from azul import Game, Rules
from azul.games.supervised import GameSupervisor
from azul.games.thoughts import START_UP, Thought

THINKS = """
print("at", turn.number, end="")
import numpy
move = azul.Answer(move, numpy.float32(turn.number / 2), f"my move {self.moves}")
"""
SHORT = Rules(max_rounds=1)


def logged(game, size=10_000):
    with GameSupervisor(60, log_bytes=size) as supervisor:
        [outcome] = supervisor.play([game])
    return outcome


def test_a_plugin_and_a_process_have_their_thoughts_kept(installed, script, pairing):
    ada = installed(
        load="print('loading')",
        turn=THINKS.replace("import numpy", "").replace("numpy.float32", ""),
    )
    process = script(
        turn="""
        print("thinking", file=sys.stderr)
        say({"answer": {"move": turn["legalMoves"][0], "value": -3, "note": "hm"}})
        continue"""
    )
    game = pairing(ada, process, rules=SHORT)
    outcome = logged(game)
    thoughts = [
        Thought(t.seat, t.turn, t.value, t.note, t.stderr.strip()) for t in outcome.thoughts
    ]
    assert thoughts[:4] == [
        Thought(0, START_UP, stderr="loading"),
        Thought(0, 0, 0.0, "my move 1", "at 0"),
        Thought(1, 1, -3.0, "hm", "thinking"),
        Thought(0, 2, 1.0, "my move 2", "at 2"),
    ]
    assert len(thoughts) == sum(outcome.moves) + 1
    assert "hm" not in outcome.record
    with GameSupervisor(60) as supervisor:
        [plain] = supervisor.play([game])
    assert (plain.record, plain.thoughts) == (outcome.record, [])


def test_a_log_keeps_to_its_size_and_a_flood_pushes_out_no_note(script, pairing):
    answer = 'say({"answer": {"move": turn["legalMoves"][0], "note": "n"}}); continue'
    loud = script(turn=f"os.write(2, 'é'.encode() * 99_999)\n{answer}")
    outcome = logged(pairing(loud, "random", rules=SHORT), size=4000)
    assert [thought.note for thought in outcome.thoughts] == ["n"] * outcome.moves[0]
    stderr = "".join(thought.stderr for thought in outcome.thoughts)
    assert 2900 < len(stderr.encode()) <= 3000
    assert stderr.endswith("is left out]")


def test_last_words_are_kept_but_no_opponent_hears_a_bad_line(script, pairing, tmp_path):
    clumsy = script(turn="""print('oops', file=sys.stderr); say('{"note":"my plan"')""")
    rival = script(over=f"open({str(tmp_path / 'heard')!r}, 'w').write(line)", name="rival")
    outcome = logged(pairing(clumsy, rival))
    assert [(t.seat, t.turn, t.stderr.strip()) for t in outcome.thoughts] == [(0, 0, "oops")]
    assert "my plan" in outcome.forfeits[0].detail
    heard = (tmp_path / "heard").read_text()
    assert "BAD_REPLY" in heard and "my plan" not in heard


@pytest.mark.slow
def test_match_shows_and_stores_thoughts_and_ask_repeats_one(run_azul, plugin, tmp_path):
    ada = plugin(turn=f"self.pick = turn.rng.randrange(99)\nprint('\\x1b[2J')\n{THINKS}")
    record, logs, slack = tmp_path / "game.txt", tmp_path / "logs", ("--startup-seconds", 60)
    files = ("--record", record, "--logs", logs, "--rules", "max_rounds=1")
    said = run_azul("match", "random", ada, "-v", *files, *slack).stderr.splitlines()
    assert {"[ada, move 4] at 3", "[ada, move 4] value +1.5", "[ada, move 4] \\x1b[2J"} <= set(said)
    kept = json.loads(logs.read_text().splitlines()[1])
    asked = json.loads(run_azul("ask", ada, record, "--move", 4, "--json", *slack).stdout)
    assert kept.pop("game") and not kept.pop("failure")
    assert kept == {key: asked[key] for key in kept}
    assert (asked["note"], asked["move"]) == ("my move 2", asked["played"])
    assert (
        "note:     my move 1" in run_azul("ask", ada, record, "--move", 4, "--fresh", *slack).stdout
    )
    assert "choose a move from 1 to" in run_azul("ask", ada, record, "--move", 99).stderr


def test_stepping_through_a_record_gives_each_position_as_ask_numbers_it(run_azul, tmp_path):
    (record := tmp_path / "game.txt").write_text(
        "player: A\nplayer: B\ndeal RRRB RRRB YYKW BYKW BYKW\n2R3 1R3"
    )
    asked = json.loads(run_azul("ask", "greedy", record, "--move", 2, "--json").stdout)
    steps = run_azul("replay", record, "--step", errors="replace").stdout.splitlines()
    assert f"Before move 2: {asked['position']}" in steps


def test_a_bot_with_notes_plays_at_a_server(run_azul, plugin):
    bot = plugin(turn="return azul.Answer(move, 1.5, 'a note')")
    done = run_azul("demo", bot, "random", "--rules", "max_rounds=1", "--json")
    assert done.returncode == 0, done.stderr


def test_ask_names_a_forfeit(run_azul, script):
    bot = script(turn="print('why', file=sys.stderr); say('9B1')")
    done = run_azul("ask", bot, Game(2, seed=7).position(), "--startup-seconds", 60)
    assert done.returncode == 1
    assert "stderr:   why\nforfeit:  illegal_move: 9B1" in done.stdout
