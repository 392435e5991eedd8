import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from azul.testing import ServerError
from azul_client import LimitError
from tests.service.support import until
from tests.service.test_http import request

DEAL = "BBBB YYYY RRRR KKKK WWWW"


def test_each_named_ending_comes_out_as_it_says(azul_client):
    endings = azul_client.named_endings()
    for ending in endings.values():
        match = azul_client.create_match(position=ending.position)
        seats = [azul_client.join(match.id, "Ada") for _ in match.match.seats]
        seats[ending.seat].submit(ending.notation, turn=0)
        assert seats[0].get_match().result == ending.result
    assert {name: ending.result.winners for name, ending in endings.items()} == {
        "loss": [1],
        "no_tiles": [3],
        "round_limit": [0],
        "tie": [0, 1],
        "tie_break": [0],
        "win": [0],
        "win_of_four": [0],
    }
    assert len(set(endings["tie_break"].result.scores)) == 1


def test_a_server_can_start_every_match_with_its_clock_stopped(start_azul_server):
    with pytest.raises(ServerError, match="add --test-mode"):
        start_azul_server("--stop-clocks", test_mode=False)
    with start_azul_server("--stop-clocks").client() as client:
        match = client.create_match(clock=0.01)
        for name in ("Ada", "Bo"):
            client.join(match.id, name)
        time.sleep(0.05)
        assert client.get_match(match.id).seconds_left == 0.01
        assert client.advance_clock(match.id, 0.01).result.winners == [1]


def test_a_script_waits_for_the_next_match_with_its_labels(azul_client):
    azul_client.script_next_match(DEAL, labels={"test": "script"})
    labels = [{}, {"test": "script", "more": "yes"}, {"test": "script"}]
    made = [azul_client.create_match(bots=["random"] * 2, labels=each).match for each in labels]
    assert [DEAL.replace(" ", "/") in match.state.position for match in made] == [
        False,
        True,
        False,
    ]


def test_time_that_is_advanced_shows_in_the_times_of_events(azul_client):
    match = azul_client.create_match(clock=3600, deals=[DEAL])
    azul_client.stop_clock(match.id)
    ada, _ = (azul_client.join(match.id, name) for name in ("Ada", "Bo"))
    deadline = ada.get_match().deadline.seconds
    assert abs(azul_client.advance_clock(match.id, 1000).deadline.seconds - deadline) < 60
    ada.submit("1B4", turn=0)
    azul_client.advance_clock(match.id, 100_000)
    dealt, moved, late, _ = (f.event.time.seconds for f in azul_client.watch(match.id, after=3))
    assert 1000 <= moved - dealt < 1060
    assert 3600 <= late - moved < 3660


def test_dropping_streams_can_wait_for_one_that_is_still_opening(azul_client, azul_server):
    match = azul_client.create_match()
    with azul_server.client(retry_seconds=0) as other:
        failures = []

        def watch():
            with pytest.raises(Exception, match="INJECTED_FAULT") as caught:
                next(other.watch(match.id))
            failures.append(caught.value)

        watcher = threading.Timer(0.1, watch)
        watcher.start()
        assert azul_client.drop_streams(match.id, wait_for=1) == 1
        watcher.join()
    assert failures


def test_a_rematch_gets_the_script_that_waits_for_its_labels(azul_client):
    labels = {"test": "rematch"}
    match = azul_client.create_match(names=["Ada"], bots=[None, "random"], labels=labels)
    azul_client.seat(match.id, match.tokens[0]).resign()
    azul_client.script_next_match(DEAL.lower().replace(" ", "/"), labels=labels)
    assert f"deal {DEAL}" in azul_client.get_record(
        azul_client.rematch(match.id, match.tokens[0]).match_id
    )


def test_in_json_a_deal_is_scripted_by_its_text(azul_server, azul_client):
    match = azul_client.create_match()
    body = json.dumps({"matchId": match.id, "deals": [DEAL]})
    assert request(azul_server, "POST", "/azul.v1.TestingService/ScriptDeals", body).status == 200
    for name in ("Ada", "Bo"):
        azul_client.join(match.id, name)
    assert f"deal {DEAL}" in azul_client.get_record(match.id)


@pytest.mark.slow
@pytest.mark.parametrize(("before", "turn_meanwhile"), [(True, 0), (False, 1)])
def test_a_slow_call_is_held_up_before_its_effect_or_after_it(azul_client, before, turn_meanwhile):
    match = azul_client.create_match(names=["Ada", "Bo"], deals=[DEAL])
    azul_client.fail_next_call(match.id, method="SubmitMove", before=before, delay_seconds=1)
    with ThreadPoolExecutor() as pool:
        moving = pool.submit(azul_client.seat(match.id, match.tokens[0]).submit, "1B4", turn=0)
        until(lambda: azul_client.list_calls(match.id, method="SubmitMove"))
        until(lambda: azul_client.get_match(match.id).turn == turn_meanwhile)
        assert not moving.done()
    assert moving.result().moved.notation == "1B4"
    assert [call.reason for call in azul_client.list_calls(match.id, method="SubmitMove")] == [""]


def test_a_call_that_names_no_match_can_fail_and_the_feed_can_drop(start_azul_server):
    with start_azul_server().client(retry_seconds=0) as client, ThreadPoolExecutor() as pool:
        client.fail_next_call(method="ListBots", reason="RATE_LIMITED")
        with pytest.raises(LimitError, match="RATE_LIMITED"):
            client.list_bots()
        assert client.list_bots()
        reading = pool.submit(next, client.watch_feed(from_now=True, kinds=["ended"]))
        assert client.drop_feed(wait_for=1) == 1
        assert reading.exception().reason == "INJECTED_FAULT"
