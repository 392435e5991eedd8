"""The league's tables: a stored format. To change it, add a migration and a stored sample."""

from azul.store.database import Schema

# Times are seconds since 1970. A status, kind or result is a number of its enum in league.proto.
_FORMAT_1 = """
CREATE TABLE league_facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE league_entrants (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    boss BOOLEAN NOT NULL,
    -- NULL unless the entrant is disqualified
    disqualified_for TEXT
);
CREATE TABLE league_members (
    id BIGINT PRIMARY KEY,
    entrant BIGINT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    student_id TEXT NOT NULL,
    -- The token is derived from this and the folder's secret. Empty if the member chose the token.
    salt TEXT NOT NULL,
    -- NULL once the token is revoked
    token_hash BYTEA UNIQUE
);
CREATE INDEX league_members_by_entrant ON league_members (entrant);
CREATE TABLE league_archives (hash TEXT PRIMARY KEY, data BYTEA NOT NULL);
CREATE TABLE league_versions (
    -- From 0 with no gaps, since it is also the player's number in the ratings
    id INTEGER PRIMARY KEY,
    entrant BIGINT NOT NULL,
    number INTEGER NOT NULL,
    -- Empty for a boss
    hash TEXT NOT NULL,
    submitted DOUBLE PRECISION NOT NULL,
    request_id TEXT NOT NULL,
    status INTEGER NOT NULL,
    active BOOLEAN NOT NULL,
    -- A bit for each of its latest rated games, the last one lowest, set if it forfeited
    recent_forfeits INTEGER NOT NULL,
    -- A GetVersionResponse that holds only its failures
    failures BYTEA NOT NULL,
    -- The file in which it holds the built-in bots' weights, or empty
    weights_file TEXT NOT NULL,
    -- A byte for the move that it picked in each sample position, or NULL before it was asked
    picks BYTEA,
    UNIQUE (entrant, number)
);
CREATE TABLE league_orders (
    -- A set of games that somebody asked for
    id BIGINT PRIMARY KEY,
    kind INTEGER NOT NULL,
    version INTEGER NOT NULL,
    rival INTEGER NOT NULL,
    secret BYTEA NOT NULL,
    -- The entrant's request id, or the number of the grading
    request TEXT NOT NULL,
    entrant BIGINT NOT NULL,
    made DOUBLE PRECISION NOT NULL,
    -- NULL until it is played. Then a JSON list, with a result for each game of the version.
    results TEXT
);
CREATE INDEX league_orders_by_entrant ON league_orders (entrant, made);
CREATE INDEX league_orders_by_request ON league_orders (kind, request);
CREATE TABLE league_games (
    id BIGINT PRIMARY KEY,
    match_id TEXT NOT NULL UNIQUE,
    kind INTEGER NOT NULL,
    played DOUBLE PRECISION NOT NULL,
    -- Its text, compressed by zlib
    record BYTEA NOT NULL
);
CREATE TABLE league_seats (
    game BIGINT NOT NULL,
    seat INTEGER NOT NULL,
    entrant BIGINT NOT NULL,
    version INTEGER NOT NULL,
    score INTEGER NOT NULL,
    place INTEGER NOT NULL,
    result INTEGER NOT NULL,
    PRIMARY KEY (game, seat)
);
CREATE INDEX league_seats_by_entrant ON league_seats (entrant, game, version, result);
CREATE TABLE league_logs (
    game BIGINT NOT NULL,
    seat INTEGER NOT NULL,
    -- A SeatLog, compressed by zlib
    log BYTEA NOT NULL,
    PRIMARY KEY (game, seat)
);
CREATE TABLE league_sets (
    -- A rated set, named by its first game
    id BIGINT PRIMARY KEY,
    -- A JSON list of its versions, and one of the points that each took from the others
    versions TEXT NOT NULL,
    points TEXT NOT NULL
);
CREATE TABLE league_rivalries (
    entrant BIGINT NOT NULL,
    rival BIGINT NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (entrant, rival)
);
CREATE TABLE league_history (
    entrant BIGINT NOT NULL,
    version INTEGER NOT NULL,
    games INTEGER NOT NULL,
    fitted DOUBLE PRECISION NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    margin DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (entrant, version, games)
)
"""

_FORMAT_2 = """
-- What other entrants know it as. Empty for a boss.
ALTER TABLE league_entrants ADD COLUMN alias TEXT NOT NULL DEFAULT '';
ALTER TABLE league_entrants ADD COLUMN extended_until DOUBLE PRECISION;
ALTER TABLE league_entrants ADD COLUMN forgotten BOOLEAN NOT NULL DEFAULT FALSE;
-- Each entry that a person has ever been in
CREATE TABLE league_memberships (
    member BIGINT NOT NULL,
    entrant BIGINT NOT NULL,
    PRIMARY KEY (member, entrant)
);
INSERT INTO league_memberships SELECT id, entrant FROM league_members;
-- An assistant's token is derived from the salt and the folder's secret.
CREATE TABLE league_assistants (name TEXT PRIMARY KEY, salt TEXT NOT NULL);
CREATE TABLE league_actions (
    -- Its time, in nanoseconds
    id BIGINT PRIMARY KEY,
    -- Empty for the organizer
    assistant TEXT NOT NULL,
    action TEXT NOT NULL,
    entrant BIGINT,
    member BIGINT,
    detail TEXT NOT NULL
);
CREATE TABLE league_announcements (
    id INTEGER PRIMARY KEY,
    made DOUBLE PRECISION NOT NULL,
    -- Empty once it is taken down
    text TEXT NOT NULL
);

-- Rises whenever an entry hands a version in or picks one, so the highest is its latest wish
ALTER TABLE league_versions ADD COLUMN chosen INTEGER NOT NULL DEFAULT 0;
-- The version whose place it took when it passed its check
ALTER TABLE league_versions ADD COLUMN predecessor INTEGER;
ALTER TABLE league_versions ADD COLUMN by_organizer BOOLEAN NOT NULL DEFAULT FALSE;
-- For a boss that is an installed bot, the hash of its code and weights
ALTER TABLE league_versions ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
UPDATE league_versions SET chosen = number, predecessor = (
    SELECT max(earlier.id) FROM league_versions earlier
    WHERE earlier.entrant = league_versions.entrant AND earlier.number < league_versions.number
        AND earlier.status IN (4, 6)
);
-- The hash of each file in each archive
CREATE TABLE league_files (hash TEXT, path TEXT, digest TEXT, PRIMARY KEY (hash, path));
CREATE TABLE league_likenesses (
    version INTEGER,
    -- Another version, or -1 for the champion
    other INTEGER,
    agreement DOUBLE PRECISION,
    usual DOUBLE PRECISION,
    PRIMARY KEY (version, other)
);

-- Each clock and set of limits that the league has had, as JSON. Ratings are apart for each.
CREATE TABLE league_terms (id INTEGER PRIMARY KEY, terms TEXT NOT NULL);
ALTER TABLE league_sets ADD COLUMN terms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE league_rivalries RENAME TO league_old_rivalries;
CREATE TABLE league_rivalries (
    entrant BIGINT NOT NULL,
    rival BIGINT NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    terms INTEGER NOT NULL,
    PRIMARY KEY (terms, entrant, rival)
);
INSERT INTO league_rivalries SELECT *, 0 FROM league_old_rivalries;
DROP TABLE league_old_rivalries;
ALTER TABLE league_history RENAME TO league_old_history;
CREATE TABLE league_history (
    entrant BIGINT NOT NULL,
    version INTEGER NOT NULL,
    games INTEGER NOT NULL,
    fitted DOUBLE PRECISION NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    margin DOUBLE PRECISION NOT NULL,
    terms INTEGER NOT NULL,
    PRIMARY KEY (terms, entrant, version, games)
);
INSERT INTO league_history SELECT *, 0 FROM league_old_history;
DROP TABLE league_old_history;

-- upgrade.py turns the records of this table into matches, and empties it.
ALTER TABLE league_games RENAME TO league_old_games;
CREATE TABLE league_games (
    id BIGINT PRIMARY KEY,
    -- The match holds its moves, their times, its clock and its secret.
    match_id TEXT NOT NULL UNIQUE,
    kind INTEGER NOT NULL,
    played DOUBLE PRECISION NOT NULL,
    -- The first game of its set
    first_game BIGINT NOT NULL,
    -- NULL for a game of format 1
    terms INTEGER,
    -- NULL unless it is void
    void_time DOUBLE PRECISION,
    voided_for TEXT NOT NULL
);
INSERT INTO league_games SELECT id, match_id, kind, played, coalesce(
    (SELECT max(s.id) FROM league_sets s WHERE s.id <= g.id AND g.kind = 1), id
), NULL, NULL, '' FROM league_old_games g;

ALTER TABLE league_orders RENAME TO league_old_orders;
CREATE TABLE league_orders (
    id BIGINT PRIMARY KEY,
    kind INTEGER NOT NULL,
    -- A JSON list, in the seat order of its first game. The last takes any seats that are left.
    versions TEXT NOT NULL,
    secret BYTEA NOT NULL,
    terms INTEGER NOT NULL,
    -- The entrant of the first version
    entrant BIGINT NOT NULL,
    -- The number of its grading or final, or the match that it plays again
    about TEXT NOT NULL,
    request_id TEXT NOT NULL,
    made DOUBLE PRECISION NOT NULL,
    -- Its place among the orders that were made together
    place INTEGER NOT NULL,
    -- NULL until it is played. Then a JSON list, with a result for each game of the first version.
    results TEXT,
    first_game BIGINT
);
INSERT INTO league_orders SELECT id, kind, '[' || version || ', ' || rival || ']', secret, 0,
    entrant, CASE kind WHEN 3 THEN request ELSE '' END, CASE kind WHEN 3 THEN '' ELSE request END,
    made, 0, results, NULL FROM league_old_orders;

CREATE TABLE league_gradings (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    started DOUBLE PRECISION NOT NULL,
    request_id TEXT NOT NULL,
    -- NULL for a grading of format 1
    terms INTEGER,
    corrects INTEGER,
    sets INTEGER NOT NULL
);
INSERT INTO league_gradings SELECT CAST(request AS INTEGER), 'grading-' || request, min(made), '',
    NULL, NULL, count(*) FROM league_old_orders WHERE kind = 3 GROUP BY request;
-- Each person of a grading, as they were when it started
CREATE TABLE league_graded (
    grading INTEGER NOT NULL,
    member BIGINT NOT NULL,
    name TEXT NOT NULL,
    student_id TEXT NOT NULL,
    email TEXT NOT NULL,
    entrant BIGINT NOT NULL,
    entrant_name TEXT NOT NULL,
    -- NULL if none played
    version INTEGER,
    disqualified BOOLEAN NOT NULL,
    PRIMARY KEY (grading, member)
);
INSERT INTO league_graded SELECT g.number, m.id, m.name, m.student_id, m.email, e.id, e.name, (
    SELECT max(o.version) FROM league_old_orders o
    WHERE o.entrant = e.id AND o.kind = 3 AND o.request = CAST(g.number AS TEXT)
), e.disqualified_for IS NOT NULL
FROM league_gradings g CROSS JOIN league_members m JOIN league_entrants e ON e.id = m.entrant;
DROP TABLE league_old_orders;
CREATE INDEX league_orders_by_entrant ON league_orders (entrant, made);
CREATE INDEX league_orders_by_subject ON league_orders (kind, about);

CREATE TABLE league_finals (
    number INTEGER PRIMARY KEY,
    -- A JSON list
    versions TEXT NOT NULL,
    games INTEGER NOT NULL,
    secret BYTEA NOT NULL,
    terms INTEGER NOT NULL,
    request_id TEXT NOT NULL,
    started DOUBLE PRECISION,
    -- These two are NULL until it is over. The standings are a JSON list of objects, best first.
    ended DOUBLE PRECISION,
    standings TEXT
)
"""

SCHEMA = Schema(
    name="azul_league",
    migrations=[_FORMAT_1, _FORMAT_2],
    read_version="SELECT value FROM league_facts WHERE name = 'format'",
    write_version="INSERT INTO league_facts VALUES ('format', '{}')"
    " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
)
