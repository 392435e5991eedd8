"""What both backends must do. The store reads no event, so these are made-up bytes."""

import asyncio
import functools
import inspect
import random

import pytest

from azul.store import Append, Edit, Listing, MatchRow, MatchSearch, tags
from azul.store.opening import open_postgres
from azul.store.sqlite.store import SqliteStore

WAITING, RUNNING, OVER = 1, 2, 3


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def open_store(request, tmp_path):
    async def open_sqlite():
        return SqliteStore.serve(tmp_path)

    if request.param == "sqlite":
        return open_sqlite
    return functools.partial(open_postgres, request.getfixturevalue("database_url"))


def with_store(test):
    """Runs a coroutine of a store as a test."""

    def run(open_store):
        async def opened():
            store = await open_store()
            try:
                await test(store)
            finally:
                await store.close()

        asyncio.run(opened())

    run.__name__, run.__signature__ = test.__name__, inspect.signature(run)
    return run


def row(name, private=False, request=None, creator=b"creator"):
    return MatchRow(name, b"header", None, b"secret", private, creator, b"", request, b"print", 0)


def listing(status=RUNNING, expire_seconds=None):
    return Listing(status, False, expire_seconds, b"summary %d" % status)


def events(key, after, count, text=b"event"):
    numbers = range(after + 1, after + count + 1)
    return [(key, n, b"%s %d" % (text, n), None, b"token", b"turn %d" % n) for n in numbers]


async def add(store, name, count=2, status=RUNNING, tagged=(), expire_seconds=None, **terms):
    plan = listing(status, expire_seconds)
    return await store.add(row(name, **terms), plan, tagged, events(0, 0, count), 0.0)


async def append(store, appends, now=0.0):
    return await store.append(appends, now)


async def ids(store, before=None, count=100, **search):
    return [head.id for head in await store.search(MatchSearch(**search), before, count)]


@with_store
async def test_a_match_comes_back_as_it_was_added(store):
    key = await add(store, "a", private=True, request=b"r")
    assert await store.load("a") == (key, 0, row("a", True, b"r"), events(key, 0, 2))
    assert (await store.load("b"), await store.load("a\0")) == (None, None)
    assert (await store.created_by(b"r"), await store.created_by(b"s")) == ("a", None)
    assert await store.heads([key, key + 1]) == [(key, "a", b"header", b"summary 2", 2, b"turn 2")]


@with_store
async def test_an_id_or_a_request_is_stored_once(store):
    key = await add(store, "a", request=b"r")
    assert (await add(store, "a"), await add(store, "b", request=b"r")) == (None, None)
    assert await store.ids(0, 10) == [(key, "a")]
    assert len(await store.feed(0, 10)) == 1


@with_store
async def test_an_append_that_is_behind_leaves_no_trace_and_spoils_no_other(store):
    stale, ahead, edited, fresh = [await add(store, name) for name in "abcd"]
    extras = (listing(OVER), [b"tag"], (), Edit(b"new", b"", [(1, b"rewritten")]))
    behind = await append(
        store,
        [
            Append(stale, 1, 0, events(stale, 1, 3, b"other"), *extras),  # only its first clashes
            Append(ahead, 3, 0, events(ahead, 3, 1), *extras),
            Append(edited, 2, 1, events(edited, 2, 1), *extras),
            Append(fresh, 2, 0, events(fresh, 2, 2)),
            Append(fresh + 1, 0, 0, events(fresh + 1, 0, 1)),
        ],
    )
    assert behind == {stale, ahead, edited, fresh + 1}
    for key, name in ((stale, "a"), (ahead, "b"), (edited, "c")):
        assert await store.load(name) == (key, 0, row(name), events(key, 0, 2))
    assert (await store.load("d")).log == events(fresh, 0, 4)
    assert await ids(store, status=OVER) == await ids(store, tags=[b"tag"], public_only=False) == []
    assert (await store.feed(0, 10))[-1].spans == [(fresh, 2, 4)]


@with_store
async def test_of_racing_appends_one_wins(store):
    keys = [await add(store, str(number)) for number in range(20)]

    async def race(seed):
        order = random.Random(seed).sample(keys, len(keys))
        appends = [Append(key, 2, 0, events(key, 2, 2, b"%d" % seed)) for key in order]
        return set(keys) - await append(store, appends)

    won = await asyncio.gather(*map(race, range(6)))
    assert sorted(key for keys_won in won for key in keys_won) == keys
    for seed, keys_won in enumerate(won):
        for key in keys_won:
            assert await store.events([(key, 2, 9)]) == events(key, 2, 2, b"%d" % seed)


@with_store
async def test_catching_up_gives_what_is_lacking_or_says_to_load_anew(store):
    same, grown, edited, deleted = [await add(store, name) for name in "abcd"]
    edit = Edit(b"new", b"invited", [(1, b"rewritten")])
    await append(
        store,
        [
            Append(grown, 2, 0, events(grown, 2, 2)),
            Append(edited, 2, 0, events(edited, 2, 1), edit=edit),
        ],
    )
    await store.delete(deleted)
    lacking = await store.catch_up([(key, 2, 0) for key in (same, grown, edited, deleted)])
    assert lacking == {grown: events(grown, 2, 2), edited: None, deleted: None}
    _, revision, terms, log = await store.load("c")
    assert (revision, terms.header, terms.invitations) == (1, b"new", b"invited")
    assert [event[2] for event in log] == [b"rewritten", b"event 2", b"event 3"]


@with_store
async def test_events_come_span_by_span(store):
    first, second = await add(store, "a", 5), await add(store, "b", 5)
    spans = [(second, 3, 4), (first, 0, 2), (second + 1, 0, 2), (second, 4, 5)]
    expected = events(second, 3, 1) + events(first, 0, 2) + events(second, 4, 1)
    assert await store.events(spans) == expected


@with_store
async def test_a_search_finds_what_a_plain_filter_finds(store):
    rng, matches = random.Random(1), []
    for number in range(60):
        status, private = rng.choice([WAITING, RUNNING, OVER]), rng.random() < 0.5
        creator, own = rng.choice([b"x", b"y"]), set(rng.sample([b"a", b"b", b"c"], 2))
        given = [*own, tags.status(status), tags.creator(creator), *[tags.PUBLIC] * (not private)]
        key = await add(store, str(number), 0, status, given, private=private, creator=creator)
        matches.insert(0, (key, str(number), status, private, creator, own))
    for _ in range(60):
        status, public_only = rng.randrange(4), rng.random() < 0.5
        creator, before = rng.choice([None, b"x"]), rng.choice([None, matches[20][0]])
        wanted = rng.sample([b"a", b"b", b"c"], rng.randrange(3))
        expected = [
            name
            for key, name, its_status, private, its_creator, own in matches
            if status in (0, its_status) and not (private and public_only)
            if creator in (None, its_creator) and own >= set(wanted) and key < (before or key + 1)
        ]
        search = {"status": status, "public_only": public_only, "creator": creator, "tags": wanted}
        assert await ids(store, before, 7, **search) == expected[:7]


@with_store
async def test_an_append_changes_tags_and_the_listing(store):
    key = await add(store, "a", tagged=[b"old", b"kept"])
    await append(store, [Append(key, 2, 0, events(key, 2, 1), listing(OVER), [b"new"], [b"old"])])
    for tag, found in ((b"old", []), (b"kept", ["a"]), (b"new", ["a"])):
        assert await ids(store, tags=[tag], public_only=False) == found
    assert (await ids(store, status=OVER), await store.count_unfinished()) == (["a"], 0)


@with_store
async def test_a_match_may_have_expired_by_its_own_time_or_else_the_usual_one(store):
    usual = await add(store, "usual")
    await add(store, "short", expire_seconds=10.0)
    await add(store, "never", expire_seconds=float("inf"))
    await add(store, "over", status=OVER)

    async def quiet(now):
        return sorted((match.id, match.last_event) for match in await store.quiet(now, 100))

    assert await quiet(5) == []
    assert await quiet(50) == [("short", 2)]
    await append(store, [Append(usual, 2, 0, events(usual, 2, 1))], now=60)
    for now in (101, 159):  # the move counts, also once it has been noticed
        assert await quiet(now) == [("short", 2)]
    assert await quiet(1e9) == [("short", 2), ("usual", 3)]
    await store.touch([usual], 1e9)
    assert await quiet(1e9) == [("short", 2)]


@with_store
async def test_the_feed_frees_rows_past_their_age_and_keeps_the_last_of_those(store):
    for name in "abc":
        await add(store, name)
    assert not await store.trim_feed(0, 100)
    await add(store, "d")
    rows = await store.feed(0, 10)
    assert not await store.trim_feed(99, 100)
    assert await store.feed(0, 10) == rows
    assert [await store.trim_feed(101, 100) for _ in range(2)] == [True, False]
    assert await store.feed(0, 10) == rows[2:]
    assert await store.trim_feed(1e9, 100)
    assert await store.feed(0, 10) == rows[3:]


@with_store
async def test_the_rows_of_deleted_matches_can_be_passed_over(store):
    keys = gone, also_gone, kept = [await add(store, name) for name in "abc"]
    await append(store, [Append(key, 2, 0, events(key, 2, 1)) for key in keys[:2]])
    await append(
        store, [Append(gone, 3, 0, events(gone, 3, 1)), Append(kept, 2, 0, events(kept, 2, 1))]
    )
    await store.delete(gone)
    await store.delete(also_gone)
    at = [row.position for row in await store.feed(0, 10)]
    found = [await store.next_in_feed(after, at[-1]) for after in (0, *at)]
    assert found == [at[2], at[2], at[2], at[4], at[4], at[5], at[6], None]
    assert await store.next_in_feed(0, at[1]) is None


@with_store
async def test_the_feed_has_a_row_for_each_write_and_tells_of_a_deletion_once(store):
    assert await store.feed_end() == 0
    first, second = await add(store, "a", tagged=[b"tag"]), await add(store, "b", 0)
    await append(
        store,
        [Append(first, 2, 0, events(first, 2, 1)), Append(second, 0, 0, events(second, 0, 2))],
    )
    for _ in range(2):
        await store.delete(first)
    rows = await store.feed(0, 10)
    assert [(sorted(spans), deleted) for _, spans, deleted, _ in rows] == [
        ([(first, 0, 2)], None),
        ([(first, 2, 3), (second, 0, 2)], None),
        ([(first, 0, 0)], "a"),
    ]
    assert await store.feed(rows[0].position, 1) == rows[1:2]
    assert await store.feed_end() == rows[-1].position
    assert await store.events([(first, 0, 9)]) == []
    assert await ids(store, tags=[b"tag"], public_only=False) == []


@with_store
async def test_a_reader_of_the_feed_misses_none_of_many_writers_rows(store):
    async def write(name):
        key = await add(store, name, 1)
        for number in range(1, 40):
            await append(store, [Append(key, number, 0, events(key, number, 1))])
            await asyncio.sleep(0)

    writers, seen = asyncio.gather(*map(write, "abcde")), []
    while len(seen) < 200 and not (writers.done() and await store.feed_end() == seen[-1].position):
        seen += await store.feed(seen[-1].position if seen else 0, 100)
        await asyncio.sleep(0)
    await writers
    assert len(seen) == 200 and seen == await store.feed(0, 1000)
