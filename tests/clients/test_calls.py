"""Single calls, their errors and their retries."""

import uuid

import pytest
from grpc import StatusCode

from azul.rules import Game, Record, Rules, secret_from_seed, secret_hash
from tests.clients.scenes import fails, start_match


def test_notation_survives_parsing_and_writing(client):
    for move in ("1B1", "9W5", "3R2", "CKF", "CY4", "5YF", "1@5", "5@1"):
        assert client.call("notation", move) == [move]
    for typed in ("3r2", " 3 R 2 ", "3R2\u00a0"):
        assert client.call("notation", typed) == ["3R2"]


def test_what_is_no_move_is_malformed(client):
    for text in ("", "3R", "0R2", "3R6", "3R0", "3?2", "3X2", "10R2", "3R22", "6@1", "C@1", "אב"):
        with fails("MALFORMED_MOVE", StatusCode.INVALID_ARGUMENT, "is not a move"):
            client.call("notation", text)


def test_a_match_is_created_joined_and_played(client, referee):
    match, _ = client.call("create", 7, "")
    assert referee.get_match(match).secret_hash == secret_hash(secret_from_seed(7)).hex()
    second, grace = client.call("join", match, "גרייס 🙂", 1, "")
    first, ada = client.call("join", match, "Ada", "", "")
    assert (first, second) == ("0", "1")

    game = Game(2, seed=7)
    for turn, token in enumerate((ada, grace)):
        moves = [str(move) for move in game.legal_moves()]
        assert client.call("get", match, "") == [str(turn), *moves]
        [event] = client.call("submit", match, token, moves[-1], turn)
        assert int(event) == referee.get_match(match).last_event
        game.play(moves[-1])

    client.call("resign", match, ada)
    assert referee.get_match(match).result.winners == [1]
    record = client.call("record", match, "")
    assert "player: גרייס 🙂" in record
    assert "\n".join(record) == referee.get_record(match)


def test_a_refusal_carries_its_reason_and_code(client, referee):
    match, ada, grace = start_match(referee)
    with fails("COLOR_NOT_IN_SOURCE", StatusCode.FAILED_PRECONDITION, "red"):
        client.call("submit", match, ada.token, "1R1", 0)
    with fails("NOT_YOUR_TURN", StatusCode.FAILED_PRECONDITION):
        client.call("submit", match, grace.token, "1B1", 0)
    with fails("WRONG_TURN", StatusCode.ABORTED):
        client.call("submit", match, ada.token, "1B1", 5)
    with fails("WRONG_TOKEN", StatusCode.PERMISSION_DENIED):
        client.call("submit", match, "x" * 32, "1B1", 0)
    with fails("MATCH_FULL", StatusCode.FAILED_PRECONDITION):
        client.call("join", match, "Alan", "", "")
    with fails("MATCH_NOT_FOUND", StatusCode.NOT_FOUND):
        client.call("get", "nowhere", "")


def test_a_private_match_takes_an_invitation_and_a_token(client, referee):
    match = referee.create_match(2, private=True)
    with fails("INVITATION_REQUIRED", StatusCode.PERMISSION_DENIED):
        client.call("join", match.id, "Ada", "", "")
    seat, token = client.call("join", match.id, "Ada", "", match.invitations[1])
    assert seat == "1"
    with fails("WRONG_TOKEN", StatusCode.PERMISSION_DENIED):
        client.call("get", match.id, "")

    assert client.call("get", match.id, token) == ["0"]
    assert "player: Ada" in client.call("record", match.id, match.creator_token)
    client.send("watch", match.id, token, 0, 1)
    assert client.expect("event")[0] == "1"
    client.expect("ok")


def test_the_generated_stubs_are_at_hand_with_the_same_errors(client, referee):
    assert client.call("stub", referee.create_match().id) == ["0"]
    with fails("MATCH_NOT_FOUND", StatusCode.NOT_FOUND):
        client.call("stub", "nowhere")


def test_a_call_that_fails_after_taking_effect_is_not_made_twice(client, referee):
    before, token = newest_matches(referee), uuid.uuid4().hex
    referee.fail_next_call(creator_token=token)
    match, creator_token = client.call("create", 7, token)
    assert creator_token == token
    assert newest_matches(referee)[:2] == [match, *before[:1]]

    referee.fail_next_call(match, method="JoinMatch")
    seat, ada = client.call("join", match, "Ada", "", "")
    assert (seat, referee.join(match, "Grace").index) == ("0", 1)

    referee.fail_next_call(match, method="SubmitMove")
    [event] = client.call("submit", match, ada, "1B1", 0)
    state = referee.get_match(match)
    assert (state.turn, state.last_event) == (1, int(event))


def test_a_reply_that_the_network_loses_is_fetched_again(client, referee, proxy):
    before = newest_matches(referee)
    proxy.lose_reply(lambda: newest_matches(referee) != before)
    match, _ = client.call("create", 7, "")
    assert newest_matches(referee)[:2] == [match, *before[:1]]

    proxy.lose_reply(lambda: referee.get_match(match).last_event > 0)
    seat, ada = client.call("join", match, "Ada", "", "")
    assert (seat, referee.join(match, "Grace").index) == ("0", 1)

    proxy.lose_reply(lambda: referee.get_match(match).turn > 0)
    client.call("submit", match, ada, "1B1", 0)
    assert (referee.get_match(match).turn, proxy.cuts) == (1, 3)


def test_with_no_time_for_retries_the_failure_is_reported(client, referee, server):
    match, ada, _ = start_match(referee)
    referee.fail_next_call(match, method="SubmitMove")
    with fails("INJECTED_FAULT", StatusCode.UNAVAILABLE):
        client.connect_to(server, retry_seconds=0).call("submit", match, ada.token, "1B1", 0)


def test_an_interceptor_sees_every_attempt_and_every_stream(client, referee):
    match, _, _ = start_match(referee)
    referee.fail_next_call(match)
    client.call("get", match, "")
    client.send("watch", match, "", 0, 1)
    client.expect("event")
    client.expect("ok")
    assert client.call("intercepted") == ["GetMatch", "GetMatch", "WatchMatch"]


@pytest.fixture(scope="module")
def longest_match(server):
    """Four seats play all the rounds that a server allows, and never fill a line."""
    game = Game(4, rules=Rules(max_rounds=200), manual_deals=True)
    record = Record(list("ABCD"), game.rules)
    for seed in range(199):
        record.entries.append(tuple(game.sample_deal(seed)))
        game.deal(record.entries[-1])
        while game.phase.name == "DRAFT":
            effects = map(game.preview, reversed(game.legal_moves()))
            harmless = (effect for effect in effects if not effect.fills_line)
            # Moves that add nothing to the center come first, which makes a round long.
            chosen = max(harmless, key=lambda effect: (not effect.to_center, effect.to_line))
            record.entries.append(chosen.move)
            game.play(record.entries[-1])
    with server.client() as referee:
        match = referee.create_match(record=str(record)).id
        replay = referee.replay(match)
    assert replay.ByteSize() > 4 << 20
    return match, len(replay.frames)


def test_a_replay_past_grpcs_usual_limit_is_accepted(client, longest_match):
    match, frames = longest_match
    assert client.call("replay", match) == [str(frames)]


def newest_matches(referee):
    return [match.id for match in referee.list_matches(page_size=2).matches]
