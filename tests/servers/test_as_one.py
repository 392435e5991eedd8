"""Several servers on one PostgreSQL answer as one would."""

import asyncio
import itertools
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest

from azul.testing._runner import write_unless_ended
from azul.testing._scenarios import load_scenarios
from tests.servers.support import ADMIN_KEY
from tests.service.support import OVER, Wire, reason_of, refused, until

pytestmark = pytest.mark.slow


def test_seats_and_watchers_of_one_match_can_be_on_different_servers(start_servers):
    first, second, third = (Wire(server) for server in start_servers(3))
    table = first.start(rules={"max_rounds": 1}, clock={"move_seconds": 600})
    watch = third.WatchMatch(match_id=table.id)
    streams = [first.attach(table, 0), second.attach(table, 1)]

    def play(stream):
        for message in stream.call:
            if message.HasField("turn"):
                stream.answer(message.turn)
        return message.over.result

    with ThreadPoolExecutor(2) as threads:
        results = list(threads.map(play, streams))
    log = [frame.event for frame in watch]
    assert log == first.events(table) == second.events(table)
    assert results == [log[-1].ended.result] * 2 and not results[0].forfeits


def test_a_move_made_on_one_server_is_at_once_seen_and_answered_on_another(start_servers):
    wires = [Wire(server) for server in start_servers(2)]
    table, rng = wires[0].start(seed=1), random.Random(1)
    while rng.choice(wires).get(table).status != OVER:
        submit = rng.choice(wires).next_move(table)
        moved = rng.choice(wires).SubmitMove(**submit).event
        assert rng.choice(wires).get(table).last_event >= moved.number


def test_of_two_answers_to_a_turn_on_two_servers_one_is_played(start_servers):
    wires = [Wire(server) for server in start_servers(2)]
    table = wires[0].start(seed=1)
    for turn in range(12):
        submit, moves = wires[0].next_move(table), wires[1].get(table).legal_moves
        racing = [
            wire.future("SubmitMove", **submit | {"move": move})
            for wire, move in zip(wires, moves, strict=False)
        ]
        errors = [call.exception() for call in racing]
        assert [reason_of(error) for error in errors if error] == ["WRONG_TURN"]
        assert wires[0].get(table).turn == turn + 1


def test_a_retry_on_another_server_takes_effect_once(start_servers):
    wires = [Wire(server) for server in start_servers(2)]
    create = {"creator_token": "c" * 16, "request_id": "create"}
    creating = [wire.future("CreateMatch", **create) for wire in wires]
    assert len({call.result().match.id for call in creating}) == 1
    table = wires[0].start()
    submit = wires[0].next_move(table, request_id="move")
    first, second = (call.result() for call in [w.future("SubmitMove", **submit) for w in wires])
    assert first == second
    assert (wires[1].get(table).turn, len(wires[1].ListMatches().matches)) == (1, 2)


def test_a_new_token_an_erasure_and_a_deletion_reach_every_server(start_servers):
    here, there = (Wire(server, ADMIN_KEY) for server in start_servers(2))
    table = here.start(seats=[{"player_id": "ada"}])
    stream, watch = there.attach(table, 1), there.WatchMatch(match_id=table.id, after=4)
    stream.hear("start")
    here.ReassignSeat(match_id=table.id, seat=1, token="n" * 16)
    with refused("WRONG_TOKEN"):
        next(stream.call)
    here.ErasePlayer(player_id="ada")
    assert there.get(table).seats[0].name == there.events(table)[0].joined.name == "Anonymous"
    here.DeleteMatch(match_id=table.id)
    with refused("MATCH_NOT_FOUND"):
        list(watch)
    with refused("MATCH_NOT_FOUND"):
        there.get(table)


def test_the_limit_of_matches_counts_for_all_servers(start_servers):
    here, there = (Wire(server) for server in start_servers(2, "--max-matches", 3))
    tables = [here.start() for _ in range(3)]

    def is_refused():
        try:
            created = there.CreateMatch()
        except grpc.RpcError as error:
            return reason_of(error) == "TOO_MANY_MATCHES"
        there.DeleteMatch(match_id=created.match.id, creator_token=created.creator_token)

    until(is_refused)
    there.AbortMatch(match_id=tables[0].id, creator_token=tables[0].creator)
    until(lambda: not is_refused())


@contextmanager
def alternating(servers):
    """The address of a proxy that gives each call to the next server, and each one's count.

    What test mode keeps in a server's memory is told to all of them.
    """
    counts, turns = [0] * len(servers), itertools.cycle(range(len(servers)))

    async def pass_on(first, requests, call):
        await write_unless_ended(call, first)
        async for request in requests:
            await write_unless_ended(call, request)

    async def forward(path, channels, requests, context):
        name, metadata = path.rpartition("/")[2], context.invocation_metadata()
        counts[chosen := next(turns)] += 1
        to_all = name in ("StopClock", "ScriptDeals")
        first = await anext(requests)
        try:
            for channel in channels if to_all else ():
                if channel is not channels[chosen]:
                    await channel.unary_unary(path)(first, metadata=metadata)
            if name in ("Play", "PlayMany"):
                call = channels[chosen].stream_stream(path)(metadata=metadata)
                passing = asyncio.create_task(pass_on(first, requests, call))
                context.add_done_callback(lambda _: passing.cancel())
            else:
                call = channels[chosen].unary_stream(path)(first, metadata=metadata)
            context.add_done_callback(lambda _: call.cancel())
            async for reply in call:
                yield reply
        except grpc.aio.AioRpcError as error:
            await context.abort(error.code(), error.details(), tuple(error.trailing_metadata()))

    class Forwarder(grpc.GenericRpcHandler):
        def __init__(self):
            self.channels = [grpc.aio.insecure_channel(server.address) for server in servers]

        def service(self, details):
            async def handle(requests, context):
                async for reply in forward(details.method, self.channels, requests, context):
                    yield reply

            return grpc.stream_stream_rpc_method_handler(handle)

    async def start():
        proxy = grpc.aio.server(handlers=[Forwarder()])
        port = proxy.add_insecure_port("127.0.0.1:0")
        await proxy.start()
        return proxy, port

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    proxy, port = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield f"127.0.0.1:{port}", counts
    finally:
        asyncio.run_coroutine_threadsafe(proxy.stop(0), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


def test_two_servers_conform_with_calls_alternating_between_them(start_servers, run_azul, tmp_path):
    servers = start_servers(2, test_mode=True)
    # These act on one server's memory, so a scenario that uses them needs a single server.
    local = {"AdvanceClock", "DropStreams", "FailNextCall"}
    local.add("match.seats.0.connected")  # the other server learns that at the next heartbeat
    shared, single = [], []
    for scenario in load_scenarios():
        is_local = any(f'"{name}"' in json.dumps(scenario.steps) for name in local)
        written = {"name": scenario.name, "requires": scenario.requires, "steps": scenario.steps}
        (single if is_local else shared).append(written)

    def passed(scenarios, address):
        (file := tmp_path / "some.json").write_text(
            json.dumps({"version": 1, "scenarios": scenarios})
        )
        run = run_azul("conformance", file, "--server", address, "--admin-key", ADMIN_KEY, "--json")
        verdicts = [json.loads(line) for line in run.stdout.splitlines()]
        assert [verdict for verdict in verdicts if verdict["status"] == "failed"] == []
        assert run.returncode == 0, run.stderr
        return sum(verdict["status"] == "passed" for verdict in verdicts)

    with alternating(servers) as (address, counts):
        assert passed(shared, address) > 80
    assert min(counts) > 400
    assert passed(single, servers[0]) > 10
