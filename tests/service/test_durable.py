import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from tests.service.support import (
    OVER,
    RUNNING,
    Wire,
    full_disk,
    linux_only,
    log_of,
    metrics,
    reason_of,
    refused,
    until,
)


def test_all_that_was_acknowledged_survives_kill_9(start_azul_server, tmp_path):
    server = start_azul_server(data=tmp_path, test_mode=False)
    wire = Wire(server)
    create = {"request_id": "c", "creator_token": "c" * 16, "private": True, "seed": 7}
    created = wire.CreateMatch(**create)
    join = {"match_id": created.match.id, "name": "Ada", "request_id": "j", "token": "t" * 16}
    joined = wire.JoinMatch(**join, invitation=created.invitations[1])
    table, twin, aborted, deleted = (wire.start(seed=7) for _ in range(4))
    wire.move(table, 5)
    submit = wire.next_move(table, request_id="m")
    moved = wire.SubmitMove(**submit)
    wire.AbortMatch(match_id=aborted.id, creator_token=aborted.creator)
    wire.DeleteMatch(match_id=deleted.id, creator_token=deleted.creator)
    before = (wire.get(table), wire.events(table), wire.get(aborted), wire.ListMatches())

    server.restart()
    wire = Wire(server)

    assert (wire.get(table), wire.events(table), wire.get(aborted), wire.ListMatches()) == before
    with refused("MATCH_NOT_FOUND"):
        wire.get(deleted)
    assert wire.CreateMatch(**create) == created
    assert wire.JoinMatch(**join, invitation=created.invitations[1]) == joined
    assert wire.SubmitMove(**submit) == moved
    wire.JoinMatch(match_id=created.match.id, name="Grace", invitation=created.invitations[0])
    # The deals still to come are those that the match would have had.
    wire.move(table, 20)
    wire.move(twin, 26)
    assert wire.get(table).state == wire.get(twin).state
    assert wire.get(table).state.round > 1


@pytest.mark.slow
def test_after_a_restart_bots_and_clocks_go_on_unasked_and_nobody_pays_for_the_downtime(
    start_azul_server, tmp_path, unruly_env
):
    gate = tmp_path / "gate"
    flags = ["--resume-seconds", 0, "--max-think-seconds", 60]
    server = start_azul_server(*flags, data=tmp_path / "data", env=unruly_env)
    wire = Wire(server)
    hosted = wire.start(seats=[{"bot": f"unruly:gate={gate}"}, {"bot": "random"}])
    patient = wire.start(clock={"reserve_seconds": 600})
    wire.AdvanceClock(match_id=patient.id, seconds=300)
    hurried = wire.start(clock={"move_seconds": 2})
    wire.StopClock(match_id=hurried.id)
    until(gate.with_suffix(".reached").exists)

    server.kill()
    gate.touch()
    server.start()

    def ended():
        return {line["match"] for line in log_of(server) if line["event"] == "match ended"}

    until(lambda: ended() == {hosted.id, hurried.id})
    wire = Wire(server)
    assert not wire.get(hosted).result.forfeits
    assert wire.get(hurried).result.winners == [1]
    assert wire.get(patient).seconds_left > 500


def test_after_a_restart_clocks_wait_for_players_to_come_back(start_azul_server, tmp_path):
    server = start_azul_server("--resume-seconds", 600, data=tmp_path)
    wire = Wire(server)
    match_id = wire.CreateMatch(clock={"move_seconds": 0.05}).match.id
    wire.StopClock(match_id=match_id)
    tokens = [wire.JoinMatch(match_id=match_id, name=name).token for name in "AB"]
    server.restart()
    wire = Wire(server)
    for turn, token in enumerate(tokens):
        assert not wire.PollEvents(match_id=match_id, after=4 + turn, wait_seconds=0.2).frames
        match = wire.GetMatch(match_id=match_id).match
        assert (match.status, match.seconds_left) == (RUNNING, 0.05)
        wire.SubmitMove(match_id=match_id, token=token, turn=turn, move=match.legal_moves[0])


@pytest.mark.slow
@linux_only
def test_on_a_full_disk_a_change_is_refused_and_leaves_no_trace(start_azul_server, tmp_path):
    server = start_azul_server(data=tmp_path)
    wire = Wire(server)
    table, timed = wire.start(), wire.start(clock={"move_seconds": 600})
    waiting = wire.CreateMatch().match.id
    join = {"match_id": waiting, "name": "Ada", "request_id": "j", "token": "t" * 16}
    submit = wire.next_move(table, request_id="m")

    def all_that_shows():
        listed = wire.ListMatches()
        for row in listed.matches:
            row.ClearField("deadline")  # it moves on, since no clock runs while the disk is full
        return wire.get(table), wire.events(table), listed

    before = all_that_shows()
    watch = wire.WatchMatch(match_id=table.id, after=before[0].last_event)
    stream = wire.attach(timed, 0)
    stream.hear("start")
    turn = stream.hear("turn")

    with full_disk(server):
        for call, fields in [
            (wire.SubmitMove, submit),
            (wire.JoinMatch, join),
            (wire.CreateMatch, {}),
            (wire.Resign, {"match_id": table.id, "token": table.tokens[1]}),
            (wire.AbortMatch, {"match_id": table.id, "creator_token": table.creator}),
            (wire.DeleteMatch, {"match_id": table.id, "creator_token": table.creator}),
            (wire.AdvanceClock, {"match_id": timed.id, "seconds": 600}),
        ]:
            with refused("STORAGE_FAILED"):
                call(**fields)
        assert all_that_shows() == before
        with refused("WRONG_TOKEN"):
            wire.Resign(match_id=waiting, token=join["token"])
        assert stream.hear("turn").number == 0
        answered = time.monotonic()
        stream.answer(turn)
        assert stream.hear("refused").reason == "STORAGE_FAILED"

    turn = stream.hear("turn")
    # Clients answer at once, so this pause keeps them from spinning. Load can only lengthen it.
    assert time.monotonic() - answered > 0.5
    stream.answer(turn)
    until(lambda: wire.get(timed).turn == 1)
    moved = wire.SubmitMove(**submit).event
    assert next(watch).event == moved
    assert wire.JoinMatch(**join).seat == 0
    server.restart()
    assert Wire(server).events(table) == [*before[1], moved]


@pytest.mark.slow
def test_another_programs_write_lock_delays_changes_and_no_read(start_azul_server, tmp_path):
    wire = Wire(start_azul_server(data=tmp_path))
    table = wire.start()
    submit = wire.next_move(table)
    with closing(sqlite3.connect(tmp_path / "azul.sqlite3", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        moving = wire.future("SubmitMove", **submit)
        for _ in range(10):
            assert (wire.get(table).turn, len(wire.ListMatches().matches)) == (0, 1)
        assert not moving.done()
        assert reason_of(moving.exception()) == "STORAGE_FAILED"
    assert wire.SubmitMove(**submit).event.moved.turn == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="it mounts a small disk")
def test_deleting_matches_makes_room_on_a_disk_that_is_really_full(start_azul_server, tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path], check=True)
    try:
        with start_azul_server(data=tmp_path / "data") as server:
            wire = Wire(server)
            tables = [wire.start() for _ in range(10)]
            with suppress(OSError):
                (tmp_path / "filler").write_bytes(bytes(8 << 20))
            with refused("STORAGE_FAILED"):
                wire.move(tables[0], 20)
            for table in tables[1:]:
                wire.DeleteMatch(match_id=table.id, creator_token=table.creator)
            wire.move(tables[0])
    finally:
        subprocess.run(["umount", tmp_path], check=True)


@pytest.mark.slow
@linux_only
def test_a_bots_move_that_could_not_be_stored_is_made_later(
    start_azul_server, tmp_path, unruly_env
):
    gate = tmp_path / "gate"
    flags = ["--metrics-port", 0, "--max-think-seconds", 60]
    server = start_azul_server(*flags, data=tmp_path / "data", env=unruly_env)
    wire = Wire(server)
    table = wire.start(seats=[{"bot": f"unruly:gate={gate}"}, {"bot": "random"}])
    until(gate.with_suffix(".reached").exists)
    with full_disk(server):
        gate.touch()
        until(lambda: metrics(server)["azul_storage_failures_total"])
        assert wire.get(table).turn == 0
    assert not wire.result(table).forfeits
    assert wire.get(table).status == OVER


@pytest.mark.slow
@pytest.mark.skipif(
    not shutil.which("strace") and not os.environ.get("CI"), reason="it needs strace"
)
@pytest.mark.parametrize("sync", ["full", "normal"])
def test_with_sync_full_each_move_is_flushed_to_the_disk(start_azul_server, tmp_path, sync):
    server = start_azul_server("--sync", sync, data=tmp_path / "data")
    wire, trace = Wire(server), tmp_path / "trace"
    table = wire.start()
    command = ["strace", "-f", "-e", "trace=fsync,fdatasync", "-o", trace, "-p", str(server.pid)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as tracer:
        if "attached" not in tracer.stderr.readline():
            assert not os.environ.get("CI"), "CI must be allowed to trace"
            pytest.skip("this system does not allow tracing")
        wire.move(table, 10)
        tracer.send_signal(signal.SIGINT)
    flushes = trace.read_text().count("sync(")
    assert flushes >= 10 if sync == "full" else flushes == 0
