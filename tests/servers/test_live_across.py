"""Waits, offers, revocations and presence, with the players on different servers."""

import pytest

from tests.servers.test_managing_across import wires  # noqa: F401 (a fixture)
from tests.service.support import RUNNING, Seated, refused, until
from tests.service.test_manners import as_seat, own

pytestmark = pytest.mark.slow


def test_the_manners_of_a_site_hold_across_servers(wires):  # noqa: F811
    here, there = wires
    tokens = ["a" * 16, "b" * 16]
    seats = [{"name": name, "token": name * 16, "player_id": name} for name in "ab"]
    created = here.CreateMatch(private=True, seats=seats, clock={"reserve_seconds": 600})
    table = Seated(created.match.id, created.creator_token, tokens)

    waiting = here.future("SubmitMove", **here.next_move(table, wait_seconds=50))
    assert there.GetMatch(**as_seat(table, 1, wait_seconds=50)).match.turn == 1
    until(lambda: all(seat.connected for seat in there.get(table).seats))
    (reply,) = there.move(table)
    assert list(waiting.result().events) == [reply]

    def on_both(method, **fields):
        return [call.result() for call in [w.future(method, **fields) for w in wires * 2]]

    on_both("AddTime", **own(table, seat=1, seconds=1000, request_id="more"))
    for seat in 1, 0:
        on_both("Offer", **as_seat(table, seat, kind="OFFER_KIND_TAKE_BACK", request_id="undo"))
    match = there.get(table)
    assert (match.moves, list(match.offers), match.seats[1].reserve_seconds) == (1, [], 1600)

    watch_token = here.CreateWatchToken(**own(table, lag_moves=1)).token
    assert there.GetMatch(match_id=table.id, token=watch_token).match.moves_taken_back == 0
    on_both("EndMatch", **own(table, winners=[0], reason="adjourned"))
    assert there.ListMatches(player_id="a", include_private=True).matches[0].end_time.seconds

    here.Rematch(**as_seat(table, 0))
    there.Offer(**as_seat(table, 1, kind="OFFER_KIND_REMATCH", action="OFFER_ACTION_DECLINE"))
    assert here.get(table).rematch_declined
    asked = [w.future("Rematch", **as_seat(table, seat)) for w in wires for seat in (0, 1)]
    (again,) = {call.result().match.id for call in asked}
    rematch = table._replace(id=again)
    assert here.get(rematch).status == RUNNING

    stream = there.attach(rematch, 0)
    stream.hear("start")
    until(lambda: here.get(rematch).seats[0].connected)
    assert here.RevokePlayer(player_id="a").matches == 3
    with refused("WRONG_TOKEN"):
        list(stream.call)
    with refused("WRONG_TOKEN"):
        there.Rematch(**as_seat(table, 0))
    assert not here.get(rematch).seats[0].connected
