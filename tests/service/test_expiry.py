"""Only a match that was really abandoned is called off."""

import time

import pytest

from azul.v1 import match_pb2
from tests.service.support import RUNNING, Wire


@pytest.mark.slow
def test_a_match_does_not_expire_while_its_clock_runs(wire):
    table = wire.start(expire_seconds=1, clock={"move_seconds": 2.5})
    result = wire.result(table)
    assert (result.ending, result.winners) == (match_pb2.ENDING_FORFEIT, [1])


@pytest.mark.slow
def test_the_time_when_no_server_ran_does_not_count(start_azul_server, tmp_path):
    server = start_azul_server(data=tmp_path)
    table = Wire(server).start(expire_seconds=2)
    server.stop()
    time.sleep(2)  # this is the outage
    restarted = time.time()
    server.start()
    wire = Wire(server)
    assert wire.get(table).status == RUNNING
    assert wire.result(table).ending == match_pb2.ENDING_EXPIRED
    assert wire.events(table)[-1].time.ToMilliseconds() / 1000 > restarted + 1
