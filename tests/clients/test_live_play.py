"""One call a move, the manners of a site, and the variants."""

import json

import pytest
from grpc import StatusCode

import azul
from azul.v1 import match_pb2 as pb
from tests.clients.scenes import ADMIN_KEY, answer_turns, fails, moves_of, play_first_move
from tests.service.support import until
from tests.service.test_http import ok

DEAL = "BBYR KKWW RRRB YYWK BRKW"


@pytest.fixture
def made(referee):
    return referee.create_match(
        names=["Ada", "Grace"], deals=[DEAL], clock=600, policy={"hints": True}
    )


def test_the_version_a_picture_and_an_events_text_are_the_servers(client, referee, made):
    position = made.match.state.position
    assert client.call("version") == [azul.__version__]
    assert "\n".join(client.call("render", position, "3R2")) == referee.render(position, move="3R2")
    assert "Ada" in client.call("first-text", made.id)[0]


def test_a_move_whose_reply_is_lost_is_played_once_and_waits_for_the_rival(client, referee, made):
    grace = referee.seat(made.id, made.tokens[1])
    assert client.call("hint", made.id, made.tokens[0])[0] in made.match.legal_notations
    referee.fail_next_call(made.id, method="SubmitMove")
    client.send("submit-and-wait", made.id, made.tokens[0], "3R2", 0)
    assert grace.get_match(wait_seconds=60).turn == 1
    play_first_move(grace)
    assert client.expect("ok") == ["2", "1"]
    client.send("await-turn", made.id, grace.token)
    play_first_move(referee.seat(made.id, made.tokens[0]))
    assert client.expect("ok") == ["3"]


def test_an_offer_is_declined_and_then_agreed_on(client, referee, made):
    def offer(seat, action):
        return client.call("offer", made.id, made.tokens[seat], pb.OFFER_KIND_DRAW, action)

    assert offer(0, pb.OFFER_ACTION_MAKE) == ["1"]
    assert offer(1, pb.OFFER_ACTION_DECLINE) == ["0"]
    assert offer(1, pb.OFFER_ACTION_MAKE) == ["1"]
    referee.fail_next_call(made.id, method="Offer")
    assert offer(0, pb.OFFER_ACTION_MAKE) == ["0"]
    assert referee.get_match(made.id).result.ending == pb.ENDING_DRAW


def test_a_creator_adds_time_once_lets_others_watch_late_and_decides(client, referee, made):
    play_first_move(referee.seat(made.id, made.tokens[0]))
    referee.fail_next_call(made.id, method="AddTime")
    client.call("add-time", made.id, made.creator_token, 1000)
    assert 1500 < referee.get_match(made.id).seconds_left <= 1600
    [late] = client.call("watch-token", made.id, made.creator_token, 1)
    assert client.call("get", made.id, late)[0] == "0"
    assert client.call("end", made.id, made.creator_token, "a ruling") == ["1"]
    assert referee.get_match(made.id).result.detail == "a ruling"


def test_the_admin_revokes_a_player_and_follows_one_clubs_endings(client, server, referee):
    club = f"endings of {client.name}"
    ours, theirs = (
        referee.create_match(names=["Ada", "Grace"], player_ids=[club], labels={"club": label})
        for label in (club, "another")
    )
    client.connect_to(server, key=ADMIN_KEY)
    assert client.call("revoke", club) == ["2"]
    with fails("WRONG_TOKEN", StatusCode.PERMISSION_DENIED):
        client.call("resign", ours.id, ours.tokens[0])
    until(lambda: not referee.drop_feed())  # the last client's stream may not have closed yet
    client.send("next-ending", club)
    until(lambda: referee.drop_feed(wait_for=1))
    for match in (theirs, ours):
        referee.abort_match(match.id, match.creator_token)
    assert client.expect("ok") == [ours.id]


def test_a_bot_plays_special_factories_on_a_mosaic(client, referee):
    made = referee.create_match(
        names=["Ada"],
        bots=[None, "random"],
        rules="factories=special wall=mosaic1",
        deals=["pull_Y:BYYW BYRW BRRR YRRW split:RKKW"],
    )
    client.call("submit", made.id, made.tokens[0], "5K2", 0)
    assert client.call("get", made.id, "") == ["1", "R>1", "R>4"]
    client.send("play", made.id, made.tokens[0], 0)
    asked, _ = answer_turns(client)
    assert asked == moves_of(referee, made.id, 0)[1:]


def test_typescript_writes_a_message_as_the_server_does(drivers, server, referee):
    match_id = referee.create_match(seed=7).id
    [text] = drivers("typescript").connect_to(server).call("json", match_id)
    [ours], theirs = json.loads(text)["found"], ok(server, "GetMatch", matchId=match_id)["match"]
    assert ours == theirs
