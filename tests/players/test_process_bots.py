"""A process that misbehaves forfeits that game, and no more."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from azul import Record
from azul.games.supervised import GameSupervisor, SupervisorClosed
from azul.match import Clock, Match
from azul.players.processes import system
from azul.players.processes.child import Launch
from azul.players.processes.countdown import Countdown
from azul.players.seats import process
from azul.players.seats.process import ProcessSeat
from azul.players.seats.seat import seating_at
from tests.players.conftest import posix


@pytest.mark.parametrize(
    ("code", "reason", "detail"),
    [
        ("sys.exit(3)", "crashed", "status 3"),
        ("os.abort()", "crashed", "0xc0000409" if sys.platform == "win32" else "signal 6"),
        ("os.close(1); time.sleep(600)", "crashed", "closed its stdout"),
        ("while True: os.write(1, b'x' * 9999)", "bad_reply", "more than 65536 bytes"),
        ("while True: os.write(2, b'last words' * 9999)", "bad_reply", "more to stderr"),
        ("say('thinking...')", "bad_reply", "print logs to stderr"),
        ("say({'ready': {}})", "bad_reply", "a move was due"),
        ("say({'answer': {'turn': 99, 'move': '1B1'}})", "bad_reply", "answered turn 99"),
        ("say('9B1')", "illegal_move", "9B1"),
    ],
)
def test_a_misbehaving_process_forfeits_with_its_reason(play, script, code, reason, detail):
    outcome = play("random", script(turn=f"print('last words', file=sys.stderr)\n{code}"))
    [report] = outcome.forfeits
    assert (outcome.result.winners, outcome.result.forfeits) == ([0], {1: reason})
    assert detail in report.detail
    assert "last words" in report.stderr
    assert report.position == Record.parse(outcome.record).replay().position()


@pytest.mark.parametrize("code", ["time.sleep(600)", "while True: print(flush=True)"])
def test_a_process_is_stopped_at_its_deadline_without_returning(
    play, script, tmp_path, running, code
):
    bot = script(turn=code)
    assert play(bot, "random", seconds=0.2).result.forfeits == {0: "timeout"}
    assert not running(tmp_path)


def test_a_reserve_runs_out(play, script):
    outcome = play(script(turn="time.sleep(0.2)"), "random", clock=Clock(reserve_seconds=0.5))
    assert outcome.result.forfeits == {0: "timeout"}
    assert outcome.moves[0] <= 2


def test_a_bot_never_blocks_on_stderr_even_outside_its_turn(play, script):
    chatty = script(load="os.write(2, bytes(500_000))", turn="sys.stderr.write('x' * 300_000)")
    assert play(chatty, "random").result.forfeits == {}


def test_a_forfeit_costs_one_game_only(table, pairing, script, tmp_path):
    once = script(
        turn=f"if not os.path.exists(f := '{tmp_path.as_posix()}/x'): open(f, 'w'); sys.exit()"
    )
    outcomes = table.play([pairing(once, "random")] * 2)
    assert [outcome.result.forfeits for outcome in outcomes] == [{0: "crashed"}, {}]


def test_seats_that_fail_to_start_forfeit_together(play, script):
    outcome = play("cmd:./no-such-bot", script(load="sys.exit('no weights')"))
    assert outcome.result.forfeits == {0: "failed_to_start", 1: "failed_to_start"}
    assert outcome.result.winners == []
    assert "No such file" in outcome.forfeits[0].stderr
    assert "no weights" in outcome.forfeits[1].stderr


def test_starting_has_its_own_allowance(play, pairing, script):
    slow = script(load="time.sleep(0.5)", turn="sys.exit()")
    assert play(slow, "random", seconds=30).seconds[0] == 0
    with GameSupervisor(startup_seconds=0.1) as table:
        asleep = script(load="time.sleep(600)", name="asleep")
        [outcome] = table.play([pairing(asleep, asleep)])
    assert [report.detail for report in outcome.forfeits] == ["not ready within 0.1 s"] * 2


def test_the_others_play_on_at_a_larger_table(play, script):
    outcome = play("random", script(turn="if turn['number'] > 9: sys.exit()"), "random")
    assert (outcome.result.ending, outcome.result.ranks[1]) == ("row_completed", 3)


@pytest.mark.parametrize(("over", "processes"), [("pass", 1), ("sys.exit()", 3)])
def test_a_process_is_reused_unless_it_exits(table, pairing, script, tmp_path, over, processes):
    bot = script(start=f"open(f'{tmp_path.as_posix()}/{{os.getpid()}}.pid', 'w')", over=over)
    assert not any(outcome.forfeits for outcome in table.play([pairing(bot, "random")] * 3))
    assert len(list(tmp_path.glob("*.pid"))) == processes


def test_a_bot_can_face_itself(play, script):
    bot = script(start="seat = message['start']['seat']", turn="assert turn['seat'] == seat")
    assert play(bot, bot).forfeits == []


def test_a_slow_harness_costs_the_bot_nothing(pairing, script, tmp_path, eventually, monkeypatch):
    answered = tmp_path / "answered"
    game = pairing(
        script(turn=f"say('1B1'); open('{answered.as_posix()}', 'w'); continue"), "random"
    )
    match, seat = Match(game.settings), ProcessSeat(game.entrants[0])
    match.join("a"), match.join("b")
    seat.start(seating_at(match, 0), 60)
    receive = seat._receive

    def look_late(countdown):
        eventually(lambda: answered.exists() and countdown.is_up())
        return receive(countdown)

    monkeypatch.setattr(seat, "_receive", look_late)
    move, seconds = seat.choose(match.game, 0, 0.01)
    assert (str(move), seconds) == ("1B1", 0.01)

    # Nor is the time to write the message charged.
    monkeypatch.undo()
    write, written = process.turn_line, []

    def write_slowly(*turn):
        time.sleep(0.05)
        written.append(time.monotonic())
        return write(*turn)

    monkeypatch.setattr(process, "turn_line", write_slowly)
    assert seat.choose(match.game, 0, 60)[1] <= time.monotonic() - written[0]
    seat.close()


def hangs_with_a_daemon(script, marker):
    daemon = f"import os, time; os.fork() and os._exit(0); os.setsid(); open('{marker}', 'w')"
    daemon += "; time.sleep(600)"
    return script(turn=f"subprocess.run([sys.executable, '-Sc', \"{daemon}\"])\ntime.sleep(600)")


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_no_process_outlives_the_run(script, tmp_path, running, eventually, interruptible, name):
    bot = hangs_with_a_daemon(script, tmp_path / "up")
    command = [sys.executable, "-m", "azul", "match", bot, "random", "--seconds", "600"]
    with subprocess.Popen([*command, "--startup-seconds", "60"], start_new_session=True) as runner:
        try:
            eventually((tmp_path / "up").exists)
            assert len(running(tmp_path)) >= 4
        finally:
            os.killpg(runner.pid, getattr(signal, name))
    eventually(lambda: not running(tmp_path))


def test_another_thread_can_close_a_table(pairing, script, tmp_path, running, eventually):
    game = pairing(hangs_with_a_daemon(script, tmp_path / "up"), "random", seconds=600)
    table = GameSupervisor(60)
    closer = threading.Thread(target=lambda: eventually((tmp_path / "up").exists) and table.close())
    closer.start()
    with pytest.raises(SupervisorClosed):
        list(table.play([game]))
    closer.join()
    assert not running(tmp_path)


def test_the_last_game_s_result_reaches_the_bot(pairing, script, tmp_path):
    bot = script(over=f"open('{tmp_path.as_posix()}/over', 'w').write(line)")
    with GameSupervisor(60) as table:
        [outcome] = table.play([pairing(bot, "random")])
    assert (
        json.loads((tmp_path / "over").read_text())["over"]["result"]["scores"]
        == outcome.result.scores
    )


@posix
def test_forgetting_stderr_never_takes_what_is_written_afterwards():
    """The keeper is held up until the child has had time to answer, as on a busy machine."""
    child = system.start(
        Launch(["sh", "-c", "echo old >&2; echo $PPID; read x; echo new >&2; echo; read x"])
    )
    keeper = int(child.read(60))
    os.kill(keeper, signal.SIGSTOP)
    waking = threading.Timer(0.3, os.kill, (keeper, signal.SIGCONT))
    waking.start()
    child.take_stderr(forget=True)
    child.write(b"\n", Countdown())
    child.read(60)
    waking.join()
    assert child.stop().stderr == "new\n"
