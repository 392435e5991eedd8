-- The tables that SQLite has too are explained in ../sqlite/schema.py.

CREATE TABLE schema_version (version integer NOT NULL);
INSERT INTO schema_version VALUES (0);

CREATE TABLE matches (
    key            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    last_event     integer NOT NULL,           -- an append must name this, and the revision
    revision       integer NOT NULL DEFAULT 0,
    driver         bigint NOT NULL DEFAULT 0,  -- the server that runs its deadline and bots, or 0
    id             text NOT NULL UNIQUE,
    header         bytea NOT NULL,
    position       text,
    secret         bytea NOT NULL,
    private        boolean NOT NULL,
    creator        bytea NOT NULL,
    invitations    bytea NOT NULL,
    request        bytea UNIQUE,
    fingerprint    bytea NOT NULL,
    opening        integer NOT NULL,
    status         integer NOT NULL,
    driven         boolean NOT NULL,
    expire_seconds double precision,
    summary        bytea,
    touched        double precision NOT NULL
) WITH (fillfactor = 70);  -- each move updates its row, which is cheap if it stays on its page
CREATE INDEX by_status ON matches (private, status, key);
CREATE INDEX by_creator ON matches (creator, private, status, key);
CREATE INDEX usual_expiry ON matches (touched) WHERE status < 3 AND expire_seconds IS NULL;
CREATE INDEX own_expiry ON matches ((touched + expire_seconds))
    WHERE status < 3 AND expire_seconds IS NOT NULL;
CREATE INDEX by_driver ON matches (driver) WHERE status = 2 AND driven;

CREATE TABLE events (
    match   bigint NOT NULL,
    number  integer NOT NULL,
    event   bytea NOT NULL,
    request bytea,
    token   bytea,
    turn    bytea,
    PRIMARY KEY (match, number)
);

CREATE TABLE tags (tag bytea NOT NULL, match bigint NOT NULL, PRIMARY KEY (tag, match));
CREATE INDEX tags_by_match ON tags (match);

CREATE TABLE feed (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    spans    text NOT NULL,
    deleted  text
);
CREATE INDEX deletions ON feed (deleted) WHERE deleted IS NOT NULL;

-- Play time is greatest(Unix time, held_until) - forgiven. So it stands still until held_until.
CREATE TABLE clock (
    identity   text NOT NULL,
    forgiven   double precision NOT NULL,
    held_until double precision NOT NULL,
    confirmed  double precision NOT NULL  -- every server was listening up to this play time
);
INSERT INTO clock VALUES (substr(md5(random()::text), 1, 8), 0, 0, 0);

CREATE TABLE servers (
    id           bigint PRIMARY KEY,
    backend      integer NOT NULL,           -- the process that serves its heartbeat's connection
    beat         double precision NOT NULL,  -- the Unix time of its last heartbeat
    play         double precision NOT NULL,  -- the play time then
    heard        double precision NOT NULL,  -- it had stored every move that came before this
    steady_since double precision NOT NULL,  -- the Unix time since which it has missed none
    gone         boolean NOT NULL,           -- it has stopped, or the others gave it up
    away_from    double precision,           -- the play time from which it last was silent, with
    away_until   double precision            -- its connections open; no end while that lasts
);

-- The server through which each player of a timed match was last heard.
CREATE TABLE seats (
    match     bigint NOT NULL,
    seated_at integer NOT NULL,  -- the number of the event that gave the player a seat
    server    bigint NOT NULL,
    PRIMARY KEY (match, seated_at)
);
CREATE INDEX seats_by_server ON seats (server);

-- A sequence hands out numbers before their commits, so a reader could pass over a number whose
-- commit is slow. This lock lasts until the commit, which puts the numbers in the order of commits.
-- It costs nothing more, since NOTIFY makes commits take turns anyway. Call it last.
CREATE FUNCTION add_to_feed(writer bigint, new_spans text, deleted_id text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(x'417A756C0002'::bigint);
    INSERT INTO feed (spans, deleted) VALUES (new_spans, deleted_id);
    -- The spans spare each listener a query. A notification must be shorter than 8,000 bytes.
    PERFORM pg_notify(
        'azul', writer || ' ' || CASE WHEN length(new_spans) < 7900 THEN new_spans ELSE '' END
    );
END $$;

CREATE TYPE event_row AS (
    match bigint, number integer, event bytea, request bytea, token bytea, turn bytea
);
CREATE TYPE append_row AS (key bigint, after integer, revision integer, last integer);
CREATE TYPE listing_row AS (
    key bigint, status integer, driven boolean, expire_seconds double precision, summary bytea
);
CREATE TYPE tag_row AS (key bigint, tag bytea, is_new boolean);
CREATE TYPE edit_row AS (key bigint, header bytea, invitations bytea);
CREATE TYPE match_row AS (
    id text, header bytea, position text, secret bytea, private boolean, creator bytea,
    invitations bytea, request bytea, fingerprint bytea, opening integer
);

-- Returns the key, or nothing if the id or the request is taken.
CREATE FUNCTION add_match(
    writer bigint, terms match_row, listing listing_row, new_tags bytea[], log event_row[]
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    new_key bigint;
BEGIN
    INSERT INTO matches (
        id, header, position, secret, private, creator, invitations, request, fingerprint, opening,
        status, driven, expire_seconds, summary, last_event, touched
    )
    SELECT terms.*, listing.status, listing.driven, listing.expire_seconds, listing.summary,
        cardinality(log), extract(epoch FROM now())
    ON CONFLICT DO NOTHING RETURNING key INTO new_key;
    IF FOUND THEN
        INSERT INTO tags SELECT unnest(new_tags), new_key;
        INSERT INTO events SELECT new_key, number, event, request, token, turn FROM unnest(log);
        IF FOUND THEN
            PERFORM add_to_feed(writer, format('[[%s,0,%s]]', new_key, cardinality(log)), NULL);
        END IF;
    END IF;
    RETURN new_key;
END $$;

-- Returns the keys of the appends that were made. The others were behind, and leave no trace.
CREATE FUNCTION append(
    writer bigint, appends append_row[], new_events event_row[], listings listing_row[],
    tag_changes tag_row[], edits edit_row[], edited_events event_row[]
) RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    made bigint[];
    spans text;
BEGIN
    -- Every server locks rows in the order of their keys, so no two can wait for each other.
    WITH current AS MATERIALIZED (
        SELECT a.* FROM unnest(appends) a JOIN matches m
            ON m.key = a.key AND m.last_event = a.after AND m.revision = a.revision
        ORDER BY a.key FOR NO KEY UPDATE OF m
    ), updated AS (
        UPDATE matches m SET last_event = c.last FROM current c WHERE m.key = c.key RETURNING c.*
    )
    SELECT array_agg(key), string_agg(format('[%s,%s,%s]', key, after, last), ',')
    INTO made, spans FROM updated;
    IF made IS NULL THEN
        RETURN '{}';
    END IF;

    INSERT INTO events SELECT * FROM unnest(new_events) e WHERE e.match = ANY (made);
    IF cardinality(listings) > 0 THEN
        UPDATE matches m
        SET (status, driven, expire_seconds, summary)
            = (l.status, l.driven, l.expire_seconds, l.summary),
            driver = CASE WHEN l.driven THEN m.driver ELSE 0 END  -- a later bot needs a new claim
        FROM unnest(listings) l WHERE m.key = l.key AND l.key = ANY (made);
        INSERT INTO seats SELECT e.match, e.number, writer FROM unnest(new_events) e
        WHERE e.token IS NOT NULL AND e.match = ANY (made)
            AND (SELECT driven FROM matches WHERE key = e.match);
    END IF;
    IF cardinality(tag_changes) > 0 THEN
        DELETE FROM tags t USING unnest(tag_changes) c
        WHERE t.tag = c.tag AND t.match = c.key AND NOT c.is_new AND c.key = ANY (made);
        INSERT INTO tags SELECT c.tag, c.key FROM unnest(tag_changes) c
        WHERE c.is_new AND c.key = ANY (made) ON CONFLICT DO NOTHING;
    END IF;
    IF cardinality(edits) > 0 THEN
        UPDATE matches m
        SET (header, invitations, revision) = (e.header, e.invitations, m.revision + 1)
        FROM unnest(edits) e WHERE m.key = e.key AND e.key = ANY (made);
        UPDATE events old SET event = e.event FROM unnest(edited_events) e
        WHERE old.match = e.match AND old.number = e.number AND e.match = ANY (made);
    END IF;
    PERFORM add_to_feed(writer, '[' || spans || ']', NULL);
    RETURN made;
END $$;

CREATE FUNCTION delete_match(writer bigint, old_key bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    old_id text;
BEGIN
    DELETE FROM matches WHERE key = old_key RETURNING id INTO old_id;
    IF FOUND THEN
        DELETE FROM events WHERE match = old_key;
        DELETE FROM tags WHERE match = old_key;
        PERFORM add_to_feed(writer, format('[[%s,0,0]]', old_key), old_id);
    END IF;
END $$;

-- A server's heartbeat. It sets play time back to where an outage began, and holds it for a while.
--   heard       the play time before which it has no move that waits to be stored
--   stalled     the seconds since its last heartbeat in which it could not hear moves
--   hold        how long it asks play time to stand still from now
--   long_hold   the hold after an outage of every server, or of the database
--   short_hold  the hold after an outage of some of the servers
CREATE FUNCTION beat(
    me bigint, heard double precision, stalled double precision, hold double precision,
    long_hold double precision, short_hold double precision, leaving boolean,
    OUT unix_time double precision, OUT forgiven double precision,
    OUT held_until double precision, OUT confirmed double precision,
    OUT was_gone boolean, OUT absences double precision[], OUT absent bigint[]
) LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    missed CONSTANT double precision := 1;    -- a longer gap between heartbeats is an outage
    given_up CONSTANT double precision := 2;  -- after this gap, the others take a server's matches
    ahead CONSTANT double precision := 1;     -- how far play time may run past `confirmed`
    longest_absence CONSTANT double precision := 30;
    mine servers;
    running double precision;  -- play time, if nothing is forgiven
    play double precision;
    is_alone boolean;
    lost double precision;
BEGIN
    SELECT c.forgiven, c.held_until, c.confirmed INTO forgiven, held_until, confirmed
    FROM clock c FOR UPDATE;
    unix_time := extract(epoch FROM clock_timestamp());
    running := greatest(unix_time, held_until) - forgiven;
    play := running;
    SELECT * INTO mine FROM servers s WHERE s.id = me;
    was_gone := coalesce(mine.gone, true);
    is_alone := NOT EXISTS (
        SELECT FROM servers s WHERE s.id <> me AND NOT s.gone AND s.beat > unix_time - missed
    );

    IF was_gone OR abs(unix_time - mine.beat) > missed THEN
        mine.steady_since := unix_time;
        IF is_alone THEN
            play := confirmed;
            hold := greatest(hold, long_hold);
        ELSIF NOT was_gone THEN
            play := least(play, mine.heard);
            hold := greatest(hold, short_hold);
        END IF;
    ELSIF stalled > 0 THEN
        play := least(play, mine.play + greatest(0, unix_time - mine.beat) - stalled);
    END IF;

    -- Only a server that has itself reached the database all along can tell that another has not.
    IF mine.steady_since < unix_time - given_up THEN
        WITH silent AS (
            UPDATE servers s SET gone = true, away_from = s.heard, away_until = NULL
            WHERE NOT s.gone AND s.id <> me AND s.beat < unix_time - given_up RETURNING s.heard
        )
        SELECT min(silent.heard) INTO lost FROM silent;
        IF lost IS NOT NULL THEN
            play := least(play, lost);
            hold := greatest(hold, short_hold);
        END IF;
    END IF;

    -- While a server's moves wait for a slow database, play time waits with them.
    play := greatest(least(play, confirmed + ahead), confirmed);
    IF play <> running OR (hold > 0 AND unix_time + hold > held_until) THEN
        held_until := greatest(held_until, unix_time + hold);
        forgiven := held_until - play;
        UPDATE servers s SET play = play, heard = least(s.heard, play)
        WHERE NOT s.gone AND s.play > play;
    END IF;

    -- The players of a server that died hear so at once. Those of one that is frozen or cut off do
    -- not, so its absence lasts until it is back or its connection ends.
    UPDATE servers s SET away_until = play + CASE WHEN s.id = me THEN short_hold ELSE 0 END
    WHERE s.away_from IS NOT NULL AND s.away_until IS NULL AND (
        s.id = me OR play > s.away_from + longest_absence
        OR NOT EXISTS (SELECT FROM pg_stat_get_activity(s.backend))
    );

    heard := greatest(confirmed, least(heard, play));
    INSERT INTO servers VALUES (me, 0, 0, 0, 0, 0, true) ON CONFLICT DO NOTHING;
    UPDATE servers s SET (backend, beat, play, heard, steady_since, gone)
        = (pg_backend_pid(), unix_time, play, heard, mine.steady_since, leaving)
    WHERE s.id = me;
    SELECT greatest(confirmed, coalesce(min(s.heard), heard)) INTO confirmed
    FROM servers s WHERE NOT s.gone;
    UPDATE clock SET (forgiven, held_until, confirmed) = (forgiven, held_until, confirmed);

    SELECT array_agg(s.id), array_agg(ARRAY[s.away_from, coalesce(s.away_until, 'Infinity')])
    INTO absent, absences FROM servers s WHERE coalesce(s.away_until, 'Infinity') > s.away_from;
END $$;
