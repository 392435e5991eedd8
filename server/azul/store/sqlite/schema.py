"""The tables of the matches in SQLite."""

from azul.store.database import Schema

APPLICATION_ID = 0x417A756C  # "Azul", so that another program's database is never taken for ours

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
    """
    -- How often the header or old events were replaced, as by an erasure.
    ALTER TABLE matches ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
    -- Its own expiry, which is infinite if it has none or is paused; NULL for the server's.
    ALTER TABLE matches ADD COLUMN expire_seconds REAL;
    -- From now on `summary` is kept for unfinished matches too, and the last event's `turn` has
    -- what a move changes of it. That is a packed OpenTurn.
    ALTER TABLE events ADD COLUMN turn BLOB;
    DROP INDEX unfinished;
    DROP INDEX listed;
    DROP INDEX listed_by_status;
    CREATE INDEX by_status ON matches (private, status, key);
    CREATE INDEX by_creator ON matches (creator, private, status, key);
    CREATE INDEX usual_expiry ON matches (touched) WHERE status < 3 AND expire_seconds IS NULL;
    CREATE INDEX own_expiry ON matches (touched + expire_seconds)
        WHERE status < 3 AND expire_seconds IS NOT NULL;
    CREATE TABLE tags (
        tag   BLOB NOT NULL,  -- see ../tags.py
        match INTEGER NOT NULL,
        PRIMARY KEY (tag, match)
    ) WITHOUT ROWID;
    CREATE INDEX tags_by_match ON tags (match);
    CREATE TABLE feed (
        position INTEGER PRIMARY KEY,
        spans    TEXT NOT NULL,  -- the events of one transaction, as a JSON list of Span
        deleted  TEXT            -- the id of the match that it deleted
    );
    INSERT INTO feed (spans)
        SELECT json_array(json_array(match, 0, max(number))) FROM events GROUP BY match;
    CREATE TABLE clock (
        identity TEXT NOT NULL,  -- a random name for this database
        play     REAL NOT NULL   -- play time, which stands still while no server runs
    );
    INSERT INTO clock VALUES (lower(hex(randomblob(4))), 0)
    """,
    """
    -- The kind of server that it belongs to: see ../kinds.py.
    ALTER TABLE clock ADD COLUMN kind TEXT;
    -- The play time at which the event was stored. From now on `matches.touched` is in play time
    -- too, so every unfinished match has its whole time before it.
    ALTER TABLE events ADD COLUMN stored REAL;
    UPDATE matches SET touched = (SELECT play FROM clock) WHERE status < 3;
    -- A random number, which tells this row from one that had its position before a restore.
    ALTER TABLE feed ADD COLUMN salt INTEGER;
    -- The matches of the first schema, until a replay has given them `summary` and `turn`.
    CREATE TABLE incomplete (match INTEGER PRIMARY KEY);
    INSERT INTO incomplete SELECT key FROM matches WHERE summary IS NULL
        OR EXISTS (SELECT 1 FROM events WHERE match = key AND number = 1 AND turn IS NULL);
    -- Where the feed ended at some play times, so that its old rows can be found.
    CREATE TABLE feed_marks (position INTEGER PRIMARY KEY, play REAL NOT NULL)
    """,
]

SCHEMA = Schema(
    "azul",
    MIGRATIONS,
    read_version="SELECT user_version FROM pragma_user_version, pragma_application_id"
    f" WHERE application_id = {APPLICATION_ID}",
    write_version=f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {{}}",
    patience=3.0,
)
