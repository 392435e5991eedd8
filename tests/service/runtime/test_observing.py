"""What a load balancer, a tracer and Prometheus see of a server."""

import os
import signal

import pytest

from azul.testing import ServerProcess
from tests.postgres import Postgres, require_postgres
from tests.service.support import Wire, is_alive, linux_only, log_of, metrics, until
from tests.service.test_http import call, request

TRACEPARENT = f"00-{'a' * 32}-{'b' * 16}-01"


@pytest.fixture(scope="module")
def server():
    with ServerProcess("--metrics-port", 0, http=True) as process:
        yield process


def check(server, path, **headers):
    response = request(server, "GET", path, **headers)
    return response.status, response.read().decode().strip()


def ids_logged(server, event, match_id):
    def found():
        return [x for x in log_of(server) if (x["event"], x.get("match")) == (event, match_id)]

    (line,) = until(found)
    return line.get("traceparent"), line.get("x_request_id")


@linux_only
def test_a_draining_server_is_alive_and_serves_but_is_not_ready(start_azul_server):
    server = start_azul_server("--drain-seconds", 600, "--api-key", "key", http=True)
    assert check(server, "/readyz", host="balancer.internal") == (200, "ok")
    os.kill(server.pid, signal.SIGTERM)
    until(lambda: check(server, "/readyz") == (503, "the server is stopping"))
    assert check(server, "/healthz") == (200, "ok")
    os.kill(server.pid, signal.SIGTERM)
    wire = Wire(server, "key")
    assert wire.move(wire.start(), 5)
    os.kill(server.pid, signal.SIGINT)
    until(lambda: not is_alive(server.pid))
    assert server.stop() == 0


@pytest.mark.slow
def test_a_server_is_alive_but_not_ready_while_its_database_is_down(start_azul_server):
    require_postgres()
    with Postgres() as postgres:
        server = start_azul_server(database=postgres.url(), test_mode=False, http=True)
        assert check(server, "/readyz") == (200, "ok")
        postgres.crash()
        until(lambda: check(server, "/readyz") == (503, "the database is out of reach"))
        assert check(server, "/healthz") == (200, "ok")
        postgres.start()
        until(lambda: check(server, "/readyz") == (200, "ok"))
        server.stop()


def test_a_log_line_has_the_ids_of_the_call_that_caused_it(server):
    created = call(server, "CreateMatch", traceparent=TRACEPARENT, x_request_id='a "b"')[1]
    match_id, wire = created["match"]["id"], Wire(server)
    assert ids_logged(server, "match created", match_id) == (TRACEPARENT, 'a "b"')

    wire.metadata = [("x-request-id", "second"), ("traceparent", "malformed")]
    wire.AbortMatch(match_id=match_id, creator_token=created["creatorToken"])
    assert ids_logged(server, "match ended", match_id) == (None, "second")

    wire.metadata = []
    wire.DeleteMatch(match_id=match_id, creator_token=created["creatorToken"])
    assert ids_logged(server, "match deleted", match_id) == (None, None)


def test_a_timeout_is_not_logged_under_the_call_that_came_before_it(server):
    wire = Wire(server)
    wire.metadata = [("x-request-id", "join")]
    table = wire.start(clock={"move_seconds": 0.05})
    assert ids_logged(server, "match ended", table.id) == (None, None)


def test_a_counter_is_there_before_its_first_event(server):
    samples = metrics(server)
    assert samples['azul_refusals_total{method="SubmitMove",reason="INTERNAL_ERROR"}'] == 0
    assert samples['azul_calls_total{method="Play"}'] == 0
    assert samples['azul_matches_ended_total{ending="expired"}'] == 0


def test_a_call_is_counted_in_the_bucket_of_its_latency(server):
    wire = Wire(server)
    wire.PollEvents(match_id=wire.CreateMatch().match.id, wait_seconds=0.07)
    assert call(server, "PollEvents", {"matchId": "none"})[0] == 404
    samples = metrics(server)
    assert samples['azul_call_seconds_bucket{le="0.05",method="PollEvents"}'] <= 1
    assert samples['azul_call_seconds_bucket{le="+Inf",method="PollEvents"}'] == 2
    assert samples['azul_call_seconds_count{method="PollEvents"}'] == 2
    assert samples['azul_call_seconds_sum{method="PollEvents"}'] > 0.05
