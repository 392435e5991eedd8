"""The league's tables: a stored format. To change it, add a migration and a stored sample."""

from azul.league.errors import LeagueError

FACTS = "CREATE TABLE IF NOT EXISTS league_facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)"
READ_FORMAT = "SELECT value FROM league_facts WHERE name = 'format'"

# Times are seconds since 1970. A status, kind or result is a number of its enum in league.proto.
_FORMAT_1 = """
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
_MIGRATIONS = (_FORMAT_1,)
FORMAT = len(_MIGRATIONS)


def migrations_after(found: int) -> list[str]:
    """The statements that bring tables of this format up to date. Format 0 has no tables."""
    if found > FORMAT:
        raise LeagueError(
            f"the league's data has format {found}, and this release reads up to {FORMAT}:"
            " upgrade azul-arena"
        )
    statements = [statement for script in _MIGRATIONS[found:] for statement in script.split(";")]
    if statements:
        statements.append("DELETE FROM league_facts WHERE name = 'format'")
        statements.append(f"INSERT INTO league_facts VALUES ('format', '{FORMAT}')")
    return statements
