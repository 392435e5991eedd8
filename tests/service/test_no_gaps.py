import pytest

from azul.rules import Game, Record, Rules
from tests.service.support import Wire, linux_only, metrics, refused, until

# The kernel's socket buffers hide a slow reader unless HTTP/2's own window is small.
NARROW = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]


def long_record(rounds):
    """Every tile goes to the floor, so the game goes on and on."""
    game = Game(4, rules=Rules(max_rounds=200), manual_deals=True)
    record = Record(list("ABCD"), game.rules, entries=[])
    for seed in range(rounds):
        record.entries.append(tuple(game.sample_deal(seed)))
        game.deal(record.entries[-1])
        while game.phase.name == "DRAFT":
            record.entries.append(game.legal_moves()[-1])
            game.play(record.entries[-1])
    return str(record)


def test_a_watch_resumes_from_any_event_with_the_same_states(wire):
    table = wire.start(seed=3, rules={"max_rounds": 2})
    live = wire.WatchMatch(match_id=table.id, with_state=True)
    while wire.get(table).legal_moves:
        wire.move(table)
    whole = list(live)
    assert [frame.event.number for frame in whole] == list(range(1, len(whole) + 1))
    assert whole[-1].state == wire.get(table).state
    for after in range(len(whole) + 1):
        assert (
            list(wire.WatchMatch(match_id=table.id, after=after, with_state=True)) == whole[after:]
        )
    frames = wire.Replay(match_id=table.id).frames
    assert [(f.event, f.state) for f in frames] == [(f.event, f.state) for f in whole]
    with refused("EVENT_OUT_OF_RANGE"):
        next(wire.WatchMatch(match_id=table.id, after=len(whole) + 1))


def test_a_watcher_that_does_not_read_delays_nobody_and_misses_nothing(azul_server, wire):
    table = wire.start(record=long_record(40))
    slow = Wire(azul_server, options=NARROW).WatchMatch(match_id=table.id, with_state=True)
    numbers = [next(slow).event.number]
    wire.move(table, 20)
    wire.AbortMatch(match_id=table.id, creator_token=table.creator)
    numbers += [frame.event.number for frame in slow]
    assert numbers == list(range(1, wire.get(table).last_event + 1))


@pytest.mark.slow
@linux_only
def test_watchers_that_do_not_read_hold_no_backlog_in_the_server(start_azul_server):
    server = start_azul_server("--metrics-port", 0)
    wire, narrow = Wire(server), Wire(server, options=NARROW)
    table = wire.start(record=long_record(190))
    reader = wire.WatchMatch(match_id=table.id, with_state=True)
    log_bytes = sum(next(reader).ByteSize() for _ in range(wire.get(table).last_event))
    reader.cancel()
    until(lambda: metrics(server)["azul_streams_open"] == 0)
    before = metrics(server)["process_resident_memory_bytes"]
    watches = [narrow.WatchMatch(match_id=table.id, with_state=True) for _ in range(100)]
    for watch in watches:
        next(watch)
    wire.move(table, 50)
    after = metrics(server)
    assert after["azul_streams_open"] == 100
    assert after["process_resident_memory_bytes"] - before < 100 * log_bytes / 10
    for watch in watches:
        watch.cancel()
    until(lambda: metrics(server)["azul_streams_open"] == 0)
    assert '"level": "error"' not in server.log


def test_a_poll_waits_for_the_next_event_and_pages_a_long_log(wire):
    table = wire.start(record=long_record(30))
    last = wire.get(table).last_event
    first_page = wire.PollEvents(match_id=table.id)
    assert (len(first_page.frames), first_page.over) == (500, False)
    assert not wire.PollEvents(match_id=table.id, after=last, wait_seconds=0.01).frames
    poll = wire.future("PollEvents", match_id=table.id, after=last)
    wire.AbortMatch(match_id=table.id, creator_token=table.creator)
    assert [frame.event.number for frame in poll.result().frames] == [last + 1]
    assert poll.result().over


def test_deleting_a_match_ends_its_streams_with_an_error(wire):
    table = wire.start()
    watch, stream = wire.WatchMatch(match_id=table.id, after=3), wire.attach(table, 1)
    next(watch)
    stream.hear("start")
    wire.DeleteMatch(match_id=table.id, creator_token=table.creator)
    for call in (watch, stream.call):
        with refused("MATCH_NOT_FOUND"):
            next(call)
