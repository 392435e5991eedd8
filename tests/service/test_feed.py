"""Where the feed starts, what it leaves out, and which cursors it refuses."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.postgres import sql
from tests.service.support import Wire, refused

KEY = "the-admin-key-of-the-feed"


@pytest.fixture(params=["data", pytest.param("database", marks=pytest.mark.slow)])
def server(request, start_azul_server, tmp_path):
    place = (
        tmp_path / "data" if request.param == "data" else request.getfixturevalue("database_url")
    )
    server = start_azul_server("--admin-key", KEY, **{request.param: place})
    server.place = place
    return server


def run_sql(server, statement):
    if isinstance(server.place, str):
        return sql(server.place, statement.replace(" feed", " azul.feed"))
    with closing(sqlite3.connect(server.place / "azul.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def play(wire, **settings):
    table = wire.start(**settings)
    wire.Resign(match_id=table.id, token=table.tokens[0])
    return table


def poll(wire, **fields):
    return wire.PollFeed(wait_seconds=0, **fields)


def told(entries):
    return [(entry.match_id, entry.event.WhichOneof("kind") or "deleted") for entry in entries]


def test_a_reader_can_start_from_now_and_choose_labels_and_kinds(server):
    wire = Wire(server, KEY)
    at_the_start = poll(wire, from_now=True).cursor
    earlier = play(wire, labels={"cup": "spring"})
    now = poll(wire, from_now=True)
    wanted = {"labels": {"cup": "spring"}, "kinds": ["ended", "deleted"]}
    stream = wire.WatchFeed(from_now=True, **wanted)
    assert (next(stream).cursor, list(now.entries)) == (now.cursor, [])

    ours, others = play(wire, labels={"cup": "spring", "x": "y"}), play(wire, labels={"cup": "a"})
    wire.DeleteMatch(match_id=others.id)
    play(wire)
    expected = [(ours.id, "ended"), (others.id, "deleted")]
    assert told(next(stream).entry for _ in expected) == expected
    stream.cancel()
    page = poll(wire, after=now.cursor, from_now=True, **wanted)
    assert told(page.entries) == expected
    assert not poll(wire, after=page.cursor).entries  # it lies past what was left out
    whole = poll(wire, after=at_the_start, **wanted)
    assert told(whole.entries) == [(earlier.id, "ended"), *expected]
    with refused("INVALID_FIELD", "taken_back"):
        poll(wire, kinds=["finished"])

    entries = list(poll(wire).entries)
    for read, entry in enumerate(entries, 1):
        assert list(poll(wire, after=entry.cursor).entries) == entries[read:]


def test_deleted_matches_are_passed_over_and_their_deletions_come_together(server):
    wire = Wire(server, KEY)
    kept = wire.start()
    gone = [wire.CreateMatch().match.id for _ in range(20)]
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)"
    run_sql(
        server,
        f"{numbers} INSERT INTO feed (spans) SELECT '[[99,' || i || ',' || (i + 1) || ']]' FROM n",
    )
    wire.move(kept)
    for match_id in gone:
        wire.DeleteMatch(match_id=match_id)
    first = poll(wire)
    assert {entry.match_id for entry in first.entries} == {kept.id}
    rest = poll(wire, after=first.entries[-1].cursor).entries
    assert told(rest) == [(kept.id, "moved"), *((match_id, "deleted") for match_id in gone)]


def test_a_cursor_whose_row_was_freed_is_refused(server):
    wire = Wire(server, KEY)
    play(wire)
    old, *_, last = poll(wire).entries
    run_sql(server, "DELETE FROM feed WHERE position = 1")
    with refused("INVALID_CURSOR", "older"):
        poll(wire, after=old.cursor)
    assert poll(wire).entries[-1] == last


@pytest.mark.slow
def test_a_cursor_that_a_restored_backup_lacks_stays_refused(start_azul_server, tmp_path):
    server = start_azul_server(data=tmp_path / "data")  # a test server's feed needs no key
    play(Wire(server))
    kept = poll(Wire(server)).cursor
    server.stop()
    shutil.copytree(tmp_path / "data", tmp_path / "backup")
    server.start()
    play(Wire(server))
    lost = poll(Wire(server), after=kept).cursor

    wire = Wire(start_azul_server(data=tmp_path / "backup"))
    later = []
    for _ in range(3):  # the same rows are written again, at the same positions
        with refused("INVALID_CURSOR", "restored"):
            poll(wire, after=lost)
        later.append((play(wire).id, "ended"))
    assert told(poll(wire, after=kept, kinds=["ended"]).entries) == later
