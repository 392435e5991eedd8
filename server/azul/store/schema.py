"""The database's tables, as a list of migrations. Its version is how many it has had."""

import sqlite3

APPLICATION_ID = 0x417A756C  # "Azul", so that another program's database is never taken for ours

# Never edit a migration that was released: append one.
MIGRATIONS: list[str] = [
    """
    CREATE TABLE matches (
        key         INTEGER PRIMARY KEY AUTOINCREMENT,
        id          TEXT NOT NULL UNIQUE,
        header      BLOB NOT NULL,     -- an azul.v1.Match with the fields that never change
        position    TEXT,              -- where the game begins, if not with empty boards
        secret      BLOB NOT NULL,
        private     INTEGER NOT NULL,
        driven      INTEGER NOT NULL,  -- it has a clock or a hosted bot, so the server must act
        creator     BLOB NOT NULL,     -- the hash of the creator's token
        invitations BLOB NOT NULL,     -- the hash of each seat's invitation, end to end
        request     BLOB UNIQUE,       -- the hash of the creator's token and request id
        fingerprint BLOB NOT NULL,     -- the hash of the whole request
        opening     INTEGER NOT NULL,  -- how many events it was created with
        status      INTEGER NOT NULL,  -- an azul.v1.MatchStatus
        touched     REAL NOT NULL,     -- no later than its last event, in Unix time
        summary     BLOB               -- once it is over, the azul.v1.Match that a list shows
    );
    CREATE INDEX listed ON matches (key) WHERE NOT private;
    CREATE INDEX listed_by_status ON matches (status, key) WHERE NOT private;
    CREATE INDEX unfinished ON matches (touched) WHERE status < 3;
    CREATE TABLE events (
        match   INTEGER NOT NULL,
        number  INTEGER NOT NULL,
        event   BLOB NOT NULL,  -- an azul.v1.Event
        request BLOB,           -- the hash of the token and request id that caused it
        token   BLOB,           -- for a join, the hash of the seat's token
        PRIMARY KEY (match, number)
    ) WITHOUT ROWID;
    """,
]


def version_of(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    return version


def migrate(connection: sqlite3.Connection) -> None:
    """Brings the schema up to date, all the way or not at all."""
    due = MIGRATIONS[version_of(connection) :]
    if not due:
        return
    stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)}"
    try:
        connection.executescript(";\n".join(["BEGIN IMMEDIATE", *due, stamp, "COMMIT"]))
    except sqlite3.Error:
        connection.rollback()
        raise
