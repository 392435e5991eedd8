"""The calls of an app's backend: finding, following and managing matches."""

import time
import uuid

import pytest
from grpc import StatusCode

from azul.rules import Game
from tests.clients.scenes import ADMIN_KEY, fails, moves_of, play_first_move, start_match
from tests.service.support import until


@pytest.fixture
def admin(server):
    with server.client(api_key=ADMIN_KEY) as client:
        yield client


def feed_after(admin, cursor=""):
    """The cursors of all entries that follow one."""
    cursors = [cursor]
    while entries := admin.poll_feed(after=cursors[-1], wait_seconds=0):
        cursors += [entry.cursor for entry in entries]
    return cursors[1:]


def end_of_feed(admin):
    admin.join(admin.create_match().id, "Ada")
    return feed_after(admin)[-1]


def kinds_of_events(referee, match_id, token=""):
    frames = referee.replay(match_id, token=token).frames
    return [frame.event.WhichOneof("kind") for frame in frames]


def test_matches_are_found_by_label_and_by_who_is_to_move(client, referee, server):
    club, token = uuid.uuid4().hex, uuid.uuid4().hex
    settings = {"labels": {"club": club}, "player_ids": ["ada", "grace"]}
    mine, ada, _ = start_match(referee, creator_token=token, **settings)
    others, _, _ = start_match(referee, **settings)

    assert client.call("list", token, club, "ada") == [mine]
    with fails("ADMIN_KEY_REQUIRED", StatusCode.PERMISSION_DENIED):
        client.call("list", "", club, "ada")
    client.connect_to(server, key=ADMIN_KEY)
    assert client.call("list", "", club, "ada") == [others, mine]
    play_first_move(ada)
    assert client.call("list", "", club, "grace") == [mine]


def test_each_act_of_managing_is_made_once_though_its_reply_is_lost(client, referee):
    creator = uuid.uuid4().hex
    match, ada, grace = start_match(referee, creator_token=creator, player_ids=["ada", "grace"])
    play_first_move(ada)
    play_first_move(grace)
    before = len(kinds_of_events(referee, match))

    def with_lost_reply(command, *arguments):
        referee.fail_next_call(match)
        return client.call(command, match, creator, *arguments)

    with fails("WRONG_TOKEN", StatusCode.PERMISSION_DENIED):
        client.call("take-back", match, ada.token, 1)
    assert with_lost_reply("take-back", 1) == [str(before + 1)]
    with_lost_reply("pause")
    with_lost_reply("resume")
    number, token, invitation = with_lost_reply("reassign", 1, "")
    assert (int(number), invitation) == (before + 4, "")
    play_first_move(referee.seat(match, token))
    assert client.call("erase", match, creator, "ada") == ["1"]
    with_lost_reply("abort")

    later = ["taken_back", "paused", "resumed", "reassigned", "moved", "erased", "ended"]
    assert kinds_of_events(referee, match)[before:] == later
    with_lost_reply("delete")
    with fails("MATCH_NOT_FOUND", StatusCode.NOT_FOUND):
        client.call("delete", match, creator)


def test_a_seat_is_left_opened_or_handed_to_a_bot(client, referee):
    match = referee.create_match(3, private=True)
    mine = match.id, match.creator_token
    ada = referee.join(match.id, "Ada", invitation=match.invitations[0])

    referee.fail_next_call(match.id, method="LeaveMatch")
    client.call("leave", match.id, ada.token)
    assert client.call("reassign", *mine, 1, "greedy") == ["3", "", ""]
    _, token, invitation = client.call("reassign", *mine, 1, "open")

    assert token == ""
    assert referee.join(match.id, "Grace", invitation=invitation).index == 1
    kinds = kinds_of_events(referee, *mine)
    assert kinds == ["joined", "left", "reassigned", "reassigned", "joined"]


def test_a_rematch_is_asked_for_and_an_opponents_wish_is_heard(client, referee):
    match, ada, grace = start_match(referee)
    grace.resign()
    ended = referee.get_match(match).last_event
    client.send("await-rematch", match, ended - 1)
    assert client.expect("event") == [str(ended)]

    again = referee.rematch(match, ada.token)
    assert client.expect("event") == [str(ended + 1)]
    client.expect("ok")

    referee.fail_next_call(match, method="Rematch")
    assert client.call("rematch", match, grace.token) == [again.match_id, "1"]
    assert again.get_match().to_move == 1


def test_a_bot_plays_on_through_a_pause_and_a_take_back(client, referee):
    creator = uuid.uuid4().hex
    match, ada, grace = start_match(referee, creator_token=creator)
    client.send("play", match, ada.token, 0)
    first, second = client.expect("turn")[2:4]

    referee.pause_match(match, creator)
    client.send(first)
    time.sleep(0.2)  # so that the answer usually arrives during the pause
    referee.resume_match(match, creator)
    until(lambda: referee.get_match(match).turn == 1)
    referee.take_back(match, creator)

    assert client.expect("turn")[0] == "2"
    client.send(second)
    until(lambda: referee.get_match(match).turn == 3)
    grace.resign()
    client.expect("ok")
    assert moves_of(referee, match, 0) == [(0, first), (2, second)]


def test_a_position_is_evaluated_with_no_match(client):
    game = Game(2, seed=7)
    position, moves = game.position(), [str(move) for move in game.legal_moves()]
    game.play(moves[0])

    assert client.call("evaluate", position, "") == ["", *moves]
    assert client.call("evaluate", position, moves[0]) == [game.position(), *moves]
    with fails("COLOR_NOT_IN_SOURCE", StatusCode.FAILED_PRECONDITION):
        client.call("evaluate", position, "1R1")


def test_the_feed_is_polled_by_the_admin(client, admin, server):
    start = end_of_feed(admin)
    with fails("ADMIN_KEY_REQUIRED", StatusCode.PERMISSION_DENIED):
        client.call("poll", start, 0)
    client.connect_to(server, key=ADMIN_KEY)
    assert client.call("poll", start, 0) == []

    client.send("poll", start, 60)
    admin.join(admin.create_match().id, "Ada")
    assert client.expect("ok") == feed_after(admin, start)
    with fails("INVALID_CURSOR", StatusCode.INVALID_ARGUMENT):
        client.call("feed", "nonsense", 1)


def test_every_feed_resumes_with_no_gap_and_no_repeat(everyone, drivers, admin, server):
    readers, start = [*everyone, drivers("browser")], end_of_feed(admin)
    for reader in readers:
        reader.connect_to(server, key=ADMIN_KEY).send("feed", start, 3)
    heard = []
    for interrupt in (None, server.kill, server.stop):
        if interrupt:
            interrupt()
            server.start()
        admin.join(admin.create_match().id, "Ada")
        heard.append([reader.expect("entry")[0] for reader in readers])

    assert heard == [[cursor] * len(readers) for cursor in feed_after(admin, start)]
    for reader in readers:
        reader.expect("ok")
