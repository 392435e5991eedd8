"""Lists and the feed, against a plain model, on both databases."""

import random

import pytest

from tests.servers.support import ADMIN_KEY
from tests.service.support import OVER, RUNNING, Wire, refused

PLAYERS = ["ada", "bob", "עדי", "a\u00a0b"]
LABELS = [{}, {"cup": "spring"}, {"cup": "autumn"}, {"cup": "spring", "round": "1"}]


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def server(request, start_azul_server, tmp_path):
    if request.param == "sqlite":
        return start_azul_server("--admin-key", ADMIN_KEY, data=tmp_path)
    database = request.getfixturevalue("database_url")
    return start_azul_server("--admin-key", ADMIN_KEY, database=database)


def varied_matches(wire, rng, count):
    tables = []
    for _ in range(count):
        table = wire.start(
            seats=[{"player_id": player} for player in rng.sample(PLAYERS, 2)],
            labels=rng.choice(LABELS),
            private=rng.random() < 0.3,
            clock=rng.choice([{}, {"move_seconds": 600}, {"reserve_seconds": 600}]),
        )
        wire.move(table, rng.randint(1, 3))
        own = {"match_id": table.id, "creator_token": table.creator}
        rng.choice(
            [
                lambda: None,
                lambda own=own: wire.TakeBack(**own, moves=1),
                lambda own=own: wire.PauseMatch(**own),
                lambda own=own: wire.AbortMatch(**own),
                lambda own=own: wire.ReassignSeat(**own, seat=0, token="t" * 16, player_id="bob"),
            ]
        )()
        tables.append(table)
    return tables


def whole_list(wire, **search):
    rows, token = [], ""
    while True:
        page = wire.ListMatches(**search, page_size=3, page_token=token)
        rows += page.matches
        if not (token := page.next_page_token):
            return rows


def is_wanted(match, labels, player_id, to_move, status, include_private):
    ids = [seat.player_id for seat in match.seats]
    if to_move:
        ids = [ids[match.to_move]] if match.HasField("to_move") else []
    return (
        labels.items() <= dict(match.labels).items()
        and (not player_id or player_id in ids)
        and status in (0, match.status)
        and (include_private or not match.private)
    )


@pytest.mark.slow
def test_a_search_finds_what_reading_every_match_would(server):
    wire, rng = Wire(server, ADMIN_KEY), random.Random(1)
    matches = [wire.get(table) for table in varied_matches(wire, rng, 24)][::-1]
    server.restart()
    wire, found = Wire(server, ADMIN_KEY), 0
    for _ in range(60):
        player_id = rng.choice(["", *PLAYERS])
        search = {
            "labels": rng.choice(LABELS),
            "player_id": player_id,
            "to_move": bool(player_id) and rng.random() < 0.5,
            "status": rng.choice([0, RUNNING, OVER]),
            "include_private": rng.random() < 0.5,
        }
        wanted = [match for match in matches if is_wanted(match, **search)]
        assert list(map(row_facts, whole_list(wire, **search))) == list(map(row_facts, wanted))
        found += len(wanted)
    assert found > 100


def row_facts(match):
    to_move = match.to_move if match.HasField("to_move") else None
    timed = match.HasField("deadline")
    return match.id, match.status, match.turn, to_move, timed, match.result, dict(match.labels)


def test_the_feed_goes_on_from_any_cursor_through_a_restart(server):
    wire, rng = Wire(server, ADMIN_KEY), random.Random(2)
    tables = varied_matches(wire, rng, 8)
    logs = {table.id: wire.events(table) for table in tables}
    entries = list(wire.PollFeed(wait_seconds=0).entries)
    assert {id: [e.event for e in entries if e.match_id == id] for id in logs} == logs
    server.restart()
    wire = Wire(server, ADMIN_KEY)
    for place in rng.sample(range(len(entries)), 20):
        later = wire.PollFeed(after=entries[place].cursor, wait_seconds=0).entries
        assert list(later) == entries[place + 1 :]

    watch = wire.WatchFeed(after=entries[-1].cursor)
    wire.DeleteMatch(match_id=tables[0].id)
    deletion = next(watch).entry
    assert (deletion.match_id, deletion.deleted) == (tables[0].id, True)
    kept = [entry for entry in entries if entry.match_id != tables[0].id]
    assert list(wire.PollFeed(wait_seconds=0).entries) == [*kept, deletion]
    with refused("INVALID_CURSOR", "another database"):
        wire.PollFeed(after="0" + deletion.cursor)
