"""The statements that change matches in SQLite. Each function runs inside a transaction."""

from collections.abc import Collection, Iterable, Sequence
from sqlite3 import Connection

from azul.store.queries import ROW_COLUMNS
from azul.store.rows import Append, Edit, EventRow, Listing, MatchRow

# The last event and the revision at which this writer left some matches, by key. No other program
# writes, so an append that builds on that needs no query.
Versions = dict[int, tuple[int, int]]

_MOST_VERSIONS = 20_000
VERSION = """
    SELECT coalesce((SELECT max(number) FROM events WHERE match = key), 0), revision
    FROM matches WHERE key = ?
"""
_ADD = f"""
    INSERT INTO matches ({ROW_COLUMNS}, {", ".join(Listing._fields)}, touched)
    VALUES ({", ".join("?" * (len(MatchRow._fields) + len(Listing._fields) + 1))})
    ON CONFLICT DO NOTHING
"""
_LIST = f"UPDATE matches SET ({', '.join(Listing._fields)}) = (?, ?, ?, ?) WHERE key = ?"


def add(
    row: MatchRow,
    listing: Listing,
    tags: Collection[bytes],
    log: Sequence[EventRow],
    now: float,
    db: Connection,
) -> int | None:
    inserted = db.execute(_ADD, (*row, *listing, now))
    key = inserted.lastrowid
    if not inserted.rowcount or key is None:
        return None
    _add_tags(db, key, tags)
    if log:
        _add_events(db, [EventRow(key, *event[1:]) for event in log], now)
        _add_to_feed(db, f"[{key},0,{len(log)}]")
    return key


def append(appends: Sequence[Append], now: float, left: Versions, db: Connection) -> set[int]:
    if len(left) > _MOST_VERSIONS:
        left.clear()
    behind, spans = set(), []
    events: list[EventRow] = []
    for key, after, revision, new, listing, new_tags, old_tags, edit in appends:
        builds_on = after, revision
        if left.get(key) != builds_on and db.execute(VERSION, [key]).fetchone() != builds_on:
            behind.add(key)
            continue
        last = after + len(new)
        left[key] = last, revision if edit is None else revision + 1
        events += new
        spans.append(f"[{key},{after},{last}]")
        if listing is not None:
            db.execute(_LIST, (*listing, key))
        for tag in old_tags:
            db.execute("DELETE FROM tags WHERE tag = ? AND match = ?", (tag, key))
        if new_tags:
            _add_tags(db, key, new_tags)
        if edit is not None:
            _edit(db, key, edit)
    if spans:
        _add_events(db, events, now)
        _add_to_feed(db, ",".join(spans))
    return behind


def delete(key: int, left: Versions, db: Connection) -> None:
    left.pop(key, None)
    for (match_id,) in db.execute("SELECT id FROM matches WHERE key = ?", [key]).fetchall():
        db.execute("DELETE FROM events WHERE match = ?", [key])
        db.execute("DELETE FROM tags WHERE match = ?", [key])
        db.execute("DELETE FROM matches WHERE key = ?", [key])
        sql = "INSERT INTO feed (spans, deleted, salt) VALUES (?, ?, random() >> 32)"
        db.execute(sql, (f"[[{key},0,0]]", match_id))


def _edit(db: Connection, key: int, edit: Edit) -> None:
    sql = "UPDATE matches SET header = ?, invitations = ?, revision = revision + 1 WHERE key = ?"
    db.execute(sql, (edit.header, edit.invitations, key))
    sql = "UPDATE events SET event = ? WHERE match = ? AND number = ?"
    db.executemany(sql, [(event, key, number) for number, event in edit.events])


def _add_events(db: Connection, events: Iterable[EventRow], now: float) -> None:
    """`sqlite3` looks for an adapter for each `bytes` and None, which takes longer than the
    insertion itself. It binds a `bytearray` and a number at once, so 0 stands for None."""
    sql = "INSERT INTO events VALUES (?, ?, ?, nullif(?, 0), nullif(?, 0), ?, ?)"
    rows = [
        (key, number, bytearray(event), request or 0, token or 0, bytearray(turn), now)
        for key, number, event, request, token, turn in events
    ]
    db.executemany(sql, rows)


def _add_tags(db: Connection, key: int, tags: Iterable[bytes]) -> None:
    db.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?)", [(tag, key) for tag in tags])


def _add_to_feed(db: Connection, spans: str) -> None:
    db.execute("INSERT INTO feed (spans, salt) VALUES (?, random() >> 32)", (f"[{spans}]",))
