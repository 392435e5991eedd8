import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import grpc
import pytest

import azul
from azul.testing import ServerProcess
from azul_client import (
    AsyncClient,
    Client,
    DeniedError,
    IllegalMoveError,
    format_move,
)

API_KEY, ADMIN_KEY = "k" * 20, "a" * 20
DEAL = "BBYR KKWW RRRB YYWK BRKW"


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    keys = ["--api-key", API_KEY, "--admin-key", ADMIN_KEY]
    with ServerProcess(*keys, data=tmp_path_factory.mktemp("data")) as server:
        yield server


def test_each_managing_call_takes_effect_once_though_its_reply_is_lost(client):
    match = client.create_match(deals=[DEAL.split()], player_ids=["u1"], private=True)
    mine = match.id, match.creator_token

    def lossy(call, *args, **kwargs):
        client.fail_next_call(match.id)
        return call(*args, **kwargs)

    lossy(client.join(match.id, "Gone", invitation=match.invitations[0]).leave)
    ada = client.seat(match.id, lossy(client.reassign_seat, *mine, seat=0, name="Ada"))
    bo = client.join(match.id, "Bo", invitation=lossy(client.open_seat, *mine, seat=1))
    ada.submit("3R2", turn=0)
    bo.submit("2K2", turn=1)
    assert lossy(client.take_back, *mine).taken_back.turn == 3
    lossy(client.pause_match, *mine)
    lossy(client.resume_match, *mine)
    bo.resign()
    again = lossy(client.rematch, match.id, bo.token)
    assert (again.index, again.get_match().rematch_of) == (1, match.id)
    lossy(client.erase_player, *mine, player_id="u1")
    kinds = [frame.event.WhichOneof("kind") for frame in client.watch(match.id, token=bo.token)]
    assert " ".join(kinds) == (
        "joined left reassigned reassigned joined started dealt moved moved taken_back paused"
        " resumed forfeited ended rematched erased"
    )


def test_a_bot_plays_on_through_a_pause_and_a_take_back(client):
    match = client.create_match(bots=[None, "random"], rules="max_rounds=1")
    mine, asked = (match.id, match.creator_token), []

    def choose(turn):
        asked.append(turn.number)
        if asked == [0]:
            client.pause_match(*mine)
            client.resume_match(*mine)
        elif asked == [0, 2]:
            client.take_back(*mine, moves=2)
        return turn.legal_moves[0]

    assert client.join(match.id, "Ada").play(choose).ranks
    assert asked[:3] == [0, 2, 3]


def test_a_position_is_evaluated(client):
    match = client.create_match(bots=["random", None], first_player=1, deals=[DEAL])
    position = client.join(match.id, "Ada").get_match().state.position
    assert client.evaluate(position).legal_moves
    assert client.evaluate(position, "3R2").effect.taken == 3
    with pytest.raises(IllegalMoveError):
        client.evaluate(position, "1K1")


def test_a_seats_token_plays_a_whole_game_with_no_key(connect, keyed):
    backend, phone = connect(keyed.address, api_key=API_KEY), connect(keyed.address, api_key="")
    match = backend.create_match(bots=[None, "random"], rules="max_rounds=1")
    token = backend.join(match.id, "Ada").token
    assert phone.seat(match.id, token).play(lambda turn: turn.legal_moves[0]).ranks
    with pytest.raises(DeniedError, match="API_KEY_REQUIRED"):
        next(phone.watch(match.id))


def test_the_feed_resumes_through_a_restart_and_a_list_finds_whose_turn_it_is(connect, keyed):
    admin = connect(keyed.address, api_key=ADMIN_KEY)
    cursor = ""
    while entries := admin.poll_feed(after=cursor, wait_seconds=0):
        cursor = entries[-1].cursor
    feed, bo = admin.watch_feed(after=cursor), f"bo {cursor}"
    match = admin.create_match(deals=[DEAL], labels={"cup": bo}, player_ids=["ada"])
    ada = admin.join(match.id, "Ada", seat=0)
    admin.join(match.id, "Bo", player_id=bo)
    seen = list(islice(feed, 4))
    keyed.restart()
    ada.submit("3R2", turn=0)
    seen.append(next(feed))
    assert [entry.event.number for entry in seen] == [1, 2, 3, 4, 5]
    assert [entry.player_id for entry in seen] == ["", "", "", "ada", bo]
    page = admin.list_matches(labels={"cup": bo}, player_id=bo, to_move=True)
    assert [row.id for row in page.matches] == [match.id]


def test_interceptors_see_each_attempt_of_a_call_and_each_stream(azul_server):
    seen = []

    class Noting(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
        def intercept_unary_unary(self, proceed, details, request):
            seen.append(details.method.rpartition("/")[2])
            return proceed(details, request)

        def intercept_unary_stream(self, proceed, details, request):
            yield from self.intercept_unary_unary(proceed, details, request)

    with Client(azul_server.address, interceptors=[Noting()]) as client:
        match = client.create_match()
        client.fail_next_call(match.id)
        client.abort_match(match.id, match.creator_token)
        assert len(list(client.watch(match.id))) == 1
    assert seen == ["CreateMatch", "FailNextCall", "AbortMatch", "AbortMatch", "WatchMatch"]


def test_an_asyncio_interceptor_can_add_a_header(keyed):
    async def with_key(proceed, details, request):
        metadata = grpc.aio.Metadata(("authorization", f"Bearer {API_KEY}"))
        return await proceed(details._replace(metadata=metadata), request)

    class Calls(grpc.aio.UnaryUnaryClientInterceptor):
        intercept_unary_unary = staticmethod(with_key)

    class Conversations(grpc.aio.StreamStreamClientInterceptor):
        intercept_stream_stream = staticmethod(with_key)

    async def play():
        interceptors = [Calls(), Conversations()]
        async with AsyncClient(keyed.address, api_key="", interceptors=interceptors) as client:
            match = await client.create_match(bots=[None, "random"], rules="max_rounds=1")
            seat = await client.join(match.id, "Ada")
            return await seat.play(lambda turn: turn.legal_moves[0])

    assert asyncio.run(play()).ranks


def test_the_calls_of_a_live_site(connect, keyed):
    admin = connect(keyed.address, api_key=ADMIN_KEY)
    made = admin.create_match(
        names=["Ada", "Bo"], player_ids=["site ada"], deals=[DEAL], clock=60, policy={"hints": True}
    )
    ada, bo = (admin.seat(made.id, token) for token in made.tokens)
    assert admin.get_info().version == azul.__version__
    assert ada.hint()[0].move in made.match.legal_moves
    assert admin.render(made.match.state.position, "svg", move="3R2").startswith("<svg")
    moved = ada.submit_and_wait("3R2", turn=0, wait_seconds=0, with_text=True)
    assert "Ada" in moved.event.text and moved.match.turn == 1
    assert bo.get_match(wait_seconds=60).turn == 1
    late = admin.create_watch_token(made.id, lag_moves=1)
    assert connect(keyed.address).get_match(made.id, token=late).turn == 0
    assert admin.add_time(made.id, seat=1, seconds=5).time_added.seconds == 5
    assert ada.offer("take_back").offers[0].seats == [0]
    assert not bo.offer("take_back", "decline").offers
    assert admin.end_match(made.id, winners=[1], reason="a ruling").detail == "a ruling"
    assert admin.revoke_player("site ada") == 1
    with pytest.raises(DeniedError):
        ada.offer("rematch")


def test_special_factories_are_played_in_notation(connect, keyed):
    admin = connect(keyed.address, api_key=ADMIN_KEY)
    deal = "pull_Y:BYYW BYRW BRRR YRRW split:RKKW"
    made = admin.create_match(names=["Ada", "Bo"], rules="factories=special", deals=[deal])
    ada = admin.seat(made.id, made.tokens[0])
    split = ada.submit_and_wait("5K2", turn=0).match
    assert [format_move(move) for move in split.legal_moves] == split.legal_notations
    with pytest.raises(IllegalMoveError):
        ada.submit("R>2", turn=1)
    assert ada.submit("r > 1", turn=1).moved.notation == "R>1"


def test_a_filtered_feed_from_now_loses_nothing_when_it_breaks_before_its_first_entry(keyed):
    with keyed.client(api_key=ADMIN_KEY) as admin, ThreadPoolExecutor() as pool:
        admin.create_match(bots=["random", None], labels={"cup": "now"})
        feed = admin.watch_feed(from_now=True, labels={"cup": "now"}, kinds=["joined"])
        first = pool.submit(next, feed)
        assert admin.drop_feed(wait_for=1) == 1
        admin.create_match(bots=["random", None])
        made = admin.create_match(bots=["random", None], labels={"cup": "now"})
        assert first.result().match_id == made.id
