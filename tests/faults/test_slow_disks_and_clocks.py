"""A flush that takes long, and a step of the time of day, cost no player anything."""

import time
from contextlib import ExitStack

import pytest

from tests.faults.sabotage import sabotaging
from tests.postgres import Postgres, require_postgres
from tests.service.support import RUNNING, Wire, until

pytestmark = pytest.mark.slow


@pytest.fixture(params=["sqlite", "postgres"])
def sabotaged(request, start_azul_server, tmp_path):
    with ExitStack() as stack:
        sabotage = stack.enter_context(sabotaging())
        storage = {"data": tmp_path}
        if request.param == "postgres":
            require_postgres()
            storage = {"database": stack.enter_context(Postgres(env=sabotage.env)).url()}
        server = start_azul_server("--resume-seconds", 0, env=sabotage.env, **storage)
        stack.callback(server.kill)
        yield sabotage, Wire(server)


def test_nobody_hears_of_a_move_before_its_flush_and_reads_go_on_meanwhile(sabotaged):
    sabotage, wire = sabotaged
    table = wire.start()
    submit, before = wire.next_move(table), wire.events(table)
    with sabotage.flushes("hang"):
        moved = wire.future("SubmitMove", **submit)
        for _ in range(10):
            time.sleep(0.03)
            assert wire.events(table) == before
            assert [row.turn for row in wire.ListMatches().matches] == [0]
            assert len(wire.PollFeed(wait_seconds=0).entries) == len(before)
        assert not moved.done()
    assert [*before, moved.result().event] == wire.events(table)


@pytest.mark.parametrize("step", [86400, -86400])
def test_a_step_of_the_time_of_day_moves_deadlines_and_no_clock(sabotaged, step):
    sabotage, wire = sabotaged
    timed, untimed = wire.start(clock={"move_seconds": 600}), wire.start(expire_seconds=3600)

    def gap():
        match = wire.get(timed)
        return match.deadline.seconds - match.create_time.seconds

    sabotage.set_clock(step)
    until(lambda: abs(gap() - 600 - step) < 60)
    hurried = wire.start(clock={"move_seconds": 1})
    assert wire.result(hurried).winners == [1]
    assert 540 < wire.get(timed).seconds_left < 599.1
    assert wire.get(untimed).status == RUNNING
