"""Deals faults to servers under a crowd, then holds the stored logs to the crowd's notes.

The quick test kills one server on SQLite. The slow ones deal every kind of fault, to one such
server and to three on PostgreSQL. For a long run:
pytest -s tests/faults --kills 200 --faults 500 --fault-seed 2
The seed fixes the games and the order of faults, though not the instant at which each strikes.
"""

import asyncio
import copy
import random
from collections import defaultdict
from contextlib import AsyncExitStack
from typing import NamedTuple

import pytest

import azul
from azul_client import AsyncClient, AzulError
from tests.faults.crowd import Crowd
from tests.faults.deployments import OnPostgres, OnSqlite, deployed
from tests.postgres import require_postgres
from tests.servers.support import ADMIN_KEY
from tests.service.support import log_of

TABLES = 8
CLIENTS = 6
CLOCK_SECONDS = 3  # at every second table

pytestmark = pytest.mark.timeout(0)  # `run` has a limit that grows with the faults


class Aftermath(NamedTuple):
    crowd: Crowd
    logs: dict  # by id, as a fresh process reads them
    records: dict
    feed: list  # the entries that a reader got while the faults went on
    restored: list  # the whole feed once a backup from halfway was restored, and play had gone on
    accepted: list  # some cursors of `feed`, each with whether it still worked then


async def run(deploy, faults, seed):
    async with asyncio.timeout(300 + 30 * (faults or 10)), AsyncExitStack() as stack:
        deployment = await stack.enter_async_context(deploy)
        clients = [
            await stack.enter_async_context(
                AsyncClient(deployment.front.address, api_key=ADMIN_KEY, connect_seconds=60)
            )
            for _ in range(CLIENTS)
        ]
        crowd, feed = Crowd(clients, deployment.http_front.address), []
        async with asyncio.TaskGroup() as readers:
            reader = readers.create_task(follow_feed(clients[0], feed))
            await play_through_faults(crowd, deployment, faults or len(deployment.kinds), seed)
            while await clients[1].poll_feed(after=feed[-1].cursor, wait_seconds=0):
                await asyncio.sleep(0.05)
            reader.cancel()
        for server in deployment.servers:
            await asyncio.to_thread(server.restart)
            errors = [line for line in log_of(server) if line["level"] == "error"]
            assert [line for line in errors if line["event"] != "storage failed"] == []
        stored = await read_everything(clients[0])
        await deployment.restore()
        aftermath = Aftermath(crowd, *stored, feed, *await read_restored(clients[0], feed))
    played = f"{len(crowd.matches) + len(crowd.managed)} matches, {crowd.moves} moves"
    print(f"\n{dict(deployment.counts)}: {played}, {len(feed)} entries of the feed")
    return aftermath


async def play_through_faults(crowd, deployment, faults, seed):
    rng = random.Random(seed)
    async with asyncio.TaskGroup() as tables:
        tables.create_task(crowd.keep_managing(seed))
        for table in range(TABLES):
            clock = CLOCK_SECONDS if table % 2 else None
            tables.create_task(crowd.keep_table_busy(f"{seed} {table}", table < 2, clock))
        for number in range(faults):
            for _ in range(rng.randint(1, 3)):
                await crowd.wait_for_moves(rng.randint(1, 50))
                for front in (deployment.front, deployment.http_front):
                    deployment.counts["clients' connections cut"] += await front.cut(rng)
            if number == faults // 2:
                await asyncio.to_thread(deployment.back_up)
            await crowd.wait_for_moves(rng.randint(1, 50))
            await deployment.strike(rng)
        crowd.closing = True


async def follow_feed(client, entries):
    async for entry in client.watch_feed():
        entries.append(entry)


async def read_everything(client):
    pages = [await client.list_matches()]
    while pages[-1].next_page_token:
        pages.append(await client.list_matches(page_token=pages[-1].next_page_token))
    ids = [match.id for page in pages for match in page.matches]
    logs = {id: [frame.event async for frame in client.watch(id)] for id in ids}
    return logs, {id: await client.get_record(id) for id in ids}


async def read_restored(client, feed):
    async def is_accepted(cursor):
        try:
            await client.poll_feed(after=cursor, wait_seconds=0)
        except AzulError as error:
            assert error.reason == "INVALID_CURSOR"
            return False
        return True

    match = await client.create_match(bots=["random", "random"], rules="max_rounds=2")
    assert [frame async for frame in client.watch(match.id)]  # the lost positions are used again
    restored = []
    while more := await client.poll_feed(
        after=restored[-1].cursor if restored else "", wait_seconds=0
    ):
        restored += more
    tried = feed[:: len(feed) // 20]
    return restored, [(entry.cursor, await is_accepted(entry.cursor)) for entry in tried]


SLOW = [pytest.param(name, marks=pytest.mark.slow) for name in ("one server", "three servers")]


@pytest.fixture(scope="module", params=["kills", *SLOW])
def aftermath(request, tmp_path_factory, pytestconfig):
    option = pytestconfig.getoption
    if request.param == "three servers":
        require_postgres()
        deploy = deployed(OnPostgres)
    else:
        deploy = deployed(OnSqlite, tmp_path_factory.mktemp("data"), request.param != "kills")
    faults = option("kills" if request.param == "kills" else "faults")
    return asyncio.run(run(deploy, faults, option("fault_seed")))


def check(notes, log):
    assert [event.number for event in log] == list(range(1, len(log) + 1))
    joins = [event.joined for event in log if event.HasField("joined") and not event.joined.bot]
    assert sorted((j.seat, j.name) for j in joins) == sorted(notes.names.items())
    moves = [event.moved for event in log if event.HasField("moved")]
    remote = [(m.turn, m.seat, m.notation) for m in moves if m.seat not in notes.hosted]
    assert remote == sorted(notes.chosen)
    assert all(log.count(receipt) == 1 for receipt in notes.receipts)
    assert notes.watched == [log, log]
    assert notes.results == [log[-1].ended.result] * len(notes.names)


def check_moves_and_watchers(aftermath):
    assert any(notes.receipts for notes in aftermath.crowd.matches)
    assert aftermath.crowd.results_by_websocket
    for notes in aftermath.crowd.matches:
        log = aftermath.logs[notes.id]
        result = log[-1].ended.result
        assert not result.forfeits, log
        check(notes, log)
        game = azul.Record.parse(aftermath.records[notes.id]).replay()
        assert game.is_over and game.scores == list(result.scores)


def check_managing_calls(aftermath):
    crowd = aftermath.crowd
    kept = [notes for notes in crowd.managed if not notes.deleted]
    assert kept and sorted(aftermath.logs) == sorted(n.id for n in [*crowd.matches, *kept])
    for notes in kept:
        kinds = [event.WhichOneof("kind") for event in aftermath.logs[notes.id]]
        assert [kind for kind in kinds if kind not in ("started", "dealt")] == notes.kinds


def check_feed(aftermath):
    told = defaultdict(list)
    for entry in aftermath.feed:
        told[entry.match_id].append("deleted" if entry.deleted else entry.event)
    for notes in aftermath.crowd.matches:
        assert told.pop(notes.id) == aftermath.logs[notes.id]
    for notes in aftermath.crowd.managed:  # an erasure changes names after they were told
        events = told.pop(notes.id)
        if notes.deleted:
            assert events.pop() == "deleted"
        length = len(events if notes.deleted else aftermath.logs[notes.id])
        assert [event.number for event in events] == list(range(1, length + 1))
    assert not told


def check_restore(aftermath):
    """A cursor works if, and only if, the restored feed has its entry as it was first told."""
    told = {entry.cursor: entry for entry in aftermath.feed}
    kept = {entry.cursor: entry for entry in aftermath.restored if entry.cursor in told}
    for cursor, entry in kept.items():  # an erasure may have changed a name since
        assert (entry.match_id, entry.event.time) == (
            told[cursor].match_id,
            told[cursor].event.time,
        )
    last_kept = max(place for place, cursor in enumerate(told) if cursor in kept)
    places = {cursor: place for place, cursor in enumerate(told)}
    for cursor, is_accepted in aftermath.accepted:
        assert is_accepted == (places[cursor] <= last_kept)
    assert {is_accepted for _, is_accepted in aftermath.accepted} == {True, False}


def check_the_check(aftermath):
    """It must notice a move that is lost, doubled or changed."""
    notes = next(notes for notes in aftermath.crowd.matches if notes.receipts)
    log, at = aftermath.logs[notes.id], notes.receipts[0].number - 1
    changed = copy.deepcopy(log[at])
    changed.moved.notation = "9WF"
    for middle in ([], [log[at], log[at]], [changed]):
        with pytest.raises(AssertionError):
            check(notes, log[:at] + middle + log[at + 1 :])


# One test, since each worker of a parallel run would deal the faults anew for its share of several.
@pytest.mark.slow
def test_nothing_acknowledged_is_lost_or_doubled_all_see_the_log_and_nobody_forfeits(aftermath):
    check_moves_and_watchers(aftermath)
    check_managing_calls(aftermath)
    check_feed(aftermath)
    check_restore(aftermath)
    check_the_check(aftermath)
