"""A server or the database goes away, and no player pays for it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.postgres import Postgres, require_postgres, run_script, sql
from tests.servers.support import ended_on, frozen
from tests.service.support import RUNNING, Wire, log_of, refused, until

pytestmark = pytest.mark.slow


def drivers(url):
    return {row[0] for row in sql(url, "SELECT driver FROM azul.matches WHERE status = 2")}


def works(call):
    try:
        return call()
    except Exception:
        return None


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_the_others_go_on_with_a_lost_servers_deadlines_and_bots_unasked(
    start_servers, database_url, unruly_env, tmp_path, end
):
    gate, flags = tmp_path / "gate", ["--max-think-seconds", 600]
    (first,) = start_servers(1, *flags, env=unruly_env)
    wire = Wire(first)
    hosted = wire.start(seats=[{"bot": f"unruly:gate={gate}"}, {"bot": "random"}])
    timed = wire.start(clock={"move_seconds": 2})
    own = {"match_id": timed.id, "creator_token": timed.creator}
    wire.PauseMatch(**own)
    until(lambda: gate.with_suffix(".reached").exists() and 0 not in drivers(database_url))
    (second,) = start_servers(1, *flags, env=unruly_env)
    wire.ResumeMatch(**own)
    getattr(first, end)()
    gate.touch()

    until(lambda: ended_on(second) == {hosted.id, timed.id})
    assert not Wire(second).get(hosted).result.forfeits
    assert Wire(second).get(timed).result.winners == [1]


def test_reading_a_match_on_another_server_does_not_take_it_over(start_servers, database_url):
    (first,) = start_servers(1)
    table = Wire(first).start(clock={"move_seconds": 600})
    driving = until(lambda: drivers(database_url) - {0})
    (second,) = start_servers(1)
    Wire(second).move(table, 3)
    assert drivers(database_url) == driving
    here, there = (Wire(server).get(table).deadline.ToMilliseconds() for server in (first, second))
    assert abs(here - there) < 1000  # a stall of either between the two reads would move it


def test_a_match_that_lost_its_bot_gets_a_new_driver_with_its_next(start_servers, database_url):
    (first,) = start_servers(1)
    wire = Wire(first)
    table = wire.start(seats=[{}, {"bot": "random"}])
    seat = {"match_id": table.id, "creator_token": table.creator, "seat": 1}
    until(lambda: 0 not in drivers(database_url))
    wire.ReassignSeat(**seat, token="t" * 16)
    first.stop()
    sql(database_url, "DELETE FROM azul.servers")  # as happens a day after a server has gone
    wire = Wire(*start_servers(1))
    wire.ReassignSeat(**seat, bot="random")
    wire.move(table, 1)
    until(lambda: wire.get(table).moves >= 2)


def test_a_match_that_cannot_be_read_holds_up_no_other(start_servers, database_url):
    wire = Wire(*start_servers(1))
    damaged, sound = wire.start(), wire.start()
    submit = wire.next_move(damaged)
    add_nonsense = """
        WITH m AS (UPDATE azul.matches SET last_event = last_event + 1 WHERE id = $1 RETURNING *)
        INSERT INTO azul.events (match, number, event) SELECT key, last_event, 'ff' FROM m
    """
    sql(database_url, add_nonsense, damaged.id)
    for call in (lambda: wire.get(damaged), lambda: wire.SubmitMove(**submit)):
        with refused("INTERNAL_ERROR"):
            call()
        wire.move(sound, 1)
    assert wire.get(sound).moves == 2


def test_neither_player_pays_for_a_slow_database(start_servers, database_url):
    wire = Wire(*start_servers(1, "--resume-seconds", 0))
    began = time.monotonic()
    table = wire.start(clock={"move_seconds": 600})
    submit = wire.next_move(table)
    hold_up = "BEGIN; LOCK azul.events; SELECT pg_sleep(3); COMMIT;"
    is_locked = """
        SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()
    """
    with ThreadPoolExecutor() as threads:
        held_up = threads.submit(run_script, database_url, hold_up)
        until(lambda: sql(database_url, is_locked))
        thought = time.monotonic() - began
        moved = wire.SubmitMove(**submit).event.moved
        answered = time.monotonic()
        held_up.result()
    assert moved.seconds < thought + 0.8
    time.sleep(0.6)  # a few heartbeats, which would bring the wait into play time
    assert 600 - wire.get(table).seconds_left < time.monotonic() - answered + 1.2


def test_a_player_whose_server_is_frozen_past_the_deadline_does_not_forfeit(start_servers):
    own, other = start_servers(2)
    wire = Wire(own)
    table = wire.start(clock={"move_seconds": 3})
    submit = wire.next_move(table)
    with frozen(own.pid):
        moved = wire.future("SubmitMove", **submit)
        time.sleep(8)  # past the server's heartbeat, the hold after it, and the deadline
        assert Wire(other).get(table).status == RUNNING
    assert moved.result().event.moved.seconds < 3
    assert Wire(other).get(table).turn == 1


def test_no_match_expires_because_the_database_was_away(start_servers):
    require_postgres()
    with Postgres() as postgres:
        (server,) = start_servers(1, database=postgres.url())
        wire = Wire(server)
        table = wire.start(expire_seconds=6)
        postgres.crash()
        time.sleep(6)
        back = time.time()
        postgres.start()
        until(lambda: table.id in ended_on(server))
        assert wire.events(table)[-1].time.ToMilliseconds() / 1000 > back + 4
        server.kill()


def test_the_scenario_for_a_lost_database_passes(start_servers, run_azul):
    require_postgres()
    with Postgres() as postgres:
        (server,) = start_servers(1, database=postgres.url(), test_mode=True)
        postgres.crash()
        run = run_azul("conformance", "--server", server, "--only=faults:", "--with=no-database")
        assert run.stderr.startswith("1 passed, 0 failed"), run.stdout + run.stderr
        server.kill()


def test_while_the_database_is_away_calls_can_be_retried_and_no_clock_runs(start_servers):
    require_postgres()
    with Postgres() as postgres:
        servers = start_servers(2, "--resume-seconds", 1, database=postgres.url())
        here, there = (Wire(server) for server in servers)
        table = here.start(clock={"move_seconds": 600})
        late = here.start(clock={"move_seconds": 3})
        watch = there.WatchMatch(match_id=table.id, after=4)
        submit = here.next_move(table, request_id="move")
        until(lambda: there.get(table).seconds_left < 598.5)

        postgres.crash()
        for call in (
            lambda: here.SubmitMove(**submit),
            lambda: there.get(table),
            there.CreateMatch,
        ):
            with refused("DATABASE_UNAVAILABLE"):
                call()
        time.sleep(5)  # this is the outage
        postgres.start()

        moved = until(lambda: works(lambda: here.SubmitMove(**submit))).event
        assert 0.5 < moved.moved.seconds < 5  # the time before it stays used
        assert next(watch).event == moved
        until(lambda: late.id in ended_on(servers[0]) | ended_on(servers[1]))
        started, _, forfeited, _ = (event.time.seconds for event in there.events(late)[2:])
        assert forfeited - started >= 3 + 5
        for server in servers:
            server.stop()
            assert {line["event"] for line in log_of(server) if line["level"] == "error"} == {
                "storage failed"
            }
