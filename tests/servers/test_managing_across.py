"""Managing one match through two servers."""

import time

import pytest

from azul.v1 import match_pb2
from tests.servers.support import ADMIN_KEY
from tests.service.support import Wire, refused, until

pytestmark = pytest.mark.slow


@pytest.fixture
def wires(start_servers):
    return [Wire(server, ADMIN_KEY) for server in start_servers(2, "--workers", 1)]


def race(wires, method, **fields):
    """Sends one request twice to each server, all at once, and returns the one answer."""
    calls = [wire.future(method, **fields) for wire in wires * 2]
    first, *others = (call.result() for call in calls)
    assert others == [first] * 3
    return first


def test_repeats_that_race_on_two_servers_take_effect_once(wires):
    here, there = wires
    for _ in range(5):
        table = here.start(private=True)
        here.move(table, 3)
        before = len(there.events(table))

        race(wires, "TakeBack", match_id=table.id, moves=1, request_id="1")
        race(wires, "PauseMatch", match_id=table.id, request_id="2")
        race(wires, "ResumeMatch", match_id=table.id, request_id="3")
        opened = race(wires, "ReassignSeat", match_id=table.id, seat=1, open=True, request_id="4")
        there.JoinMatch(match_id=table.id, name="Bo", invitation=opened.invitation)
        race(wires, "AbortMatch", match_id=table.id)
        asking = [w.future("Rematch", match_id=table.id, token=table.tokens[0]) for w in wires * 2]

        (again,) = {call.result().match.id for call in asking}
        kinds = [event.WhichOneof("kind") for event in here.events(table)[before:]]
        assert kinds == "taken_back paused resumed reassigned joined ended rematched".split()  # noqa: SIM905
        assert there.GetMatch(match_id=again).match.last_event == 1
    assert len(here.ListMatches(include_private=True).matches) == 10


def test_the_server_that_drives_a_match_follows_what_another_is_asked(wires):
    here, there = wires
    table = here.start(seed=7, clock={"move_seconds": 3})
    there.PauseMatch(match_id=table.id)
    time.sleep(3.5)
    with refused("MATCH_PAUSED"):
        here.SubmitMove(match_id=table.id, token=table.tokens[0], notation="1B2")

    there.ReassignSeat(match_id=table.id, seat=0, bot="random")
    there.ResumeMatch(match_id=table.id)

    result = until(lambda: there.get(table).result.forfeits)
    assert [(f.seat, f.reason) for f in result] == [(1, match_pb2.FORFEIT_REASON_TIMEOUT)]
    assert here.get(table).moves == 1
