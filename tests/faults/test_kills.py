"""Kills the server and cuts connections under a crowd, then holds the stored logs to its notes.

For a long run: pytest -s tests/faults --kills 200 --fault-seed 2
The seed fixes the games and the order of faults, though not the instant at which each strikes.
"""

import asyncio
import copy
import random
from contextlib import AsyncExitStack

import pytest

import azul
from azul.testing import ServerProcess
from azul_client import AsyncClient
from tests.faults.crowd import Crowd
from tests.faults.proxy import Proxy

TABLES = 8
CLIENTS = 6

pytestmark = pytest.mark.timeout(0)  # `run_crowd` has a limit that grows with the kills


async def run_crowd(server, kills, seed):
    rng, cuts = random.Random(seed), 0
    async with asyncio.timeout(300 + 30 * kills), AsyncExitStack() as stack:
        proxy = await stack.enter_async_context(Proxy(int(server.address.rpartition(":")[2])))
        clients = [AsyncClient(proxy.address, connect_seconds=60) for _ in range(CLIENTS)]
        crowd = Crowd([await stack.enter_async_context(client) for client in clients])
        tables = await stack.enter_async_context(asyncio.TaskGroup())
        for table in range(TABLES):
            tables.create_task(crowd.keep_table_busy(f"{seed} {table}", hosts_a_bot=table == 0))
        for _ in range(kills):
            for _ in range(rng.randint(1, 3)):
                await crowd.wait_for_moves(rng.randint(1, 50))
                cuts += await proxy.cut(rng)
            await crowd.wait_for_moves(rng.randint(1, 50))
            await asyncio.to_thread(server.restart)
        crowd.closing = True
    return crowd.matches, cuts


@pytest.fixture(scope="module")
def aftermath(tmp_path_factory, pytestconfig):
    """Each match's notes, and by id each log and record that a fresh process finds on disk."""
    kills, seed = pytestconfig.getoption("kills"), pytestconfig.getoption("fault_seed")
    with ServerProcess(data=tmp_path_factory.mktemp("data"), test_mode=False) as server:
        matches, cuts = asyncio.run(run_crowd(server, kills, seed))
        server.restart()
        with server.client() as client:
            pages = [client.list_matches()]
            while pages[-1].next_page_token:
                pages.append(client.list_matches(page_token=pages[-1].next_page_token))
            ids = [match.id for page in pages for match in page.matches]
            logs = {id: [frame.event for frame in client.watch(id)] for id in ids}
            stored = {id: (logs[id], client.get_record(id)) for id in ids}
        assert '"level": "error"' not in server.log
    moves = sum(len(notes.chosen) for notes in matches)
    print(f"\n{kills} kills, {cuts} cut connections, {len(matches)} matches, {moves} moves")
    return matches, stored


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


def test_every_acknowledged_move_is_in_its_log_once_and_every_watcher_saw_that_log(aftermath):
    matches, stored = aftermath
    assert any(notes.receipts for notes in matches)
    for notes in matches:
        check(notes, stored[notes.id][0])


def test_no_retry_made_a_second_match(aftermath):
    matches, stored = aftermath
    assert sorted(stored) == sorted(notes.id for notes in matches)


def test_every_game_replays_to_its_result_and_nobody_forfeited(aftermath):
    for log, record in aftermath[1].values():
        game, result = azul.Record.parse(record).replay(), log[-1].ended.result
        assert game.is_over and game.scores == list(result.scores) and not result.forfeits


def test_the_check_notices_a_move_that_is_lost_doubled_or_changed(aftermath):
    matches, stored = aftermath
    notes = next(notes for notes in matches if notes.receipts)
    log, at = stored[notes.id][0], notes.receipts[0].number - 1
    changed = copy.deepcopy(log[at])
    changed.moved.notation = "9WF"
    for middle in ([], [log[at], log[at]], [changed]):
        with pytest.raises(AssertionError):
            check(notes, log[:at] + middle + log[at + 1 :])
