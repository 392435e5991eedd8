-- The columns and tables that SQLite has too are explained in ../sqlite/schema.py.

ALTER TABLE clock ADD COLUMN kind text;
ALTER TABLE events ADD COLUMN stored double precision;
UPDATE matches SET touched = (SELECT confirmed FROM clock) WHERE status < 3;
ALTER TABLE feed ADD COLUMN salt integer;
ALTER TABLE feed ALTER COLUMN salt SET DEFAULT floor(random() * 2 ^ 31);
CREATE TABLE incomplete (match bigint PRIMARY KEY);
INSERT INTO incomplete SELECT key FROM matches WHERE summary IS NULL
    OR EXISTS (SELECT 1 FROM events WHERE match = key AND number = 1 AND turn IS NULL);
CREATE TABLE feed_marks (position bigint PRIMARY KEY, play double precision NOT NULL);

-- The seats that have a stream open, and the server that it goes to.
CREATE TABLE presence (
    match     bigint NOT NULL,
    seated_at integer NOT NULL,
    server    bigint NOT NULL,
    PRIMARY KEY (match, seated_at, server)
);
CREATE INDEX presence_by_server ON presence (server);

-- service/upkeep/agreement.py says how the servers use these to keep one play time.
ALTER TABLE clock DROP COLUMN forgiven, DROP COLUMN held_until;
ALTER TABLE clock RENAME COLUMN confirmed TO play;
DELETE FROM seats;
UPDATE matches SET driver = 0 WHERE status = 2 AND driven;
DROP TABLE servers;
CREATE TABLE servers (
    id         bigint PRIMARY KEY,
    backend    integer NOT NULL,           -- the process that serves its heartbeat's connection
    beat       double precision NOT NULL,  -- the Unix time of its last heartbeat
    play       double precision NOT NULL,  -- what its clock showed then
    hold       double precision NOT NULL,  -- the seconds for which that clock would still stand
    heard      double precision NOT NULL,  -- it had stored every move that came before this
    gone       boolean NOT NULL,           -- it has stopped, or the others gave it up
    away_from  double precision NOT NULL DEFAULT 0,  -- the play time that its seats are excused
    away_until double precision NOT NULL DEFAULT 0
) WITH (fillfactor = 10);

DROP FUNCTION add_match, append, beat;

-- Stores a heartbeat, gives up the `silent` servers, and returns a row for every server.
CREATE FUNCTION beat(
    me bigint, my_play double precision, my_hold double precision, my_heard double precision,
    leaving boolean, silent bigint[], longest_absence double precision, ahead double precision
) RETURNS TABLE (confirmed double precision, was_gone boolean, server servers, connected boolean)
LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL synchronous_commit = off;  -- a heartbeat that a crash loses is a little more outage
    PERFORM FROM clock FOR UPDATE;
    was_gone := NOT EXISTS (SELECT FROM servers WHERE id = me AND NOT gone);
    INSERT INTO servers VALUES (me, 0, 0, 0, 0, 0, true) ON CONFLICT DO NOTHING;
    UPDATE servers SET (backend, beat, play, hold, heard, gone)
        = (pg_backend_pid(), extract(epoch FROM now()), my_play, my_hold, my_heard, leaving)
    WHERE id = me;
    UPDATE servers SET (gone, away_from, away_until) = (true, heard, heard + longest_absence)
    WHERE id = ANY (silent) AND NOT gone;
    UPDATE clock
    SET play = greatest(play, (SELECT min(heard) FROM servers WHERE id = me OR NOT gone))
    RETURNING play INTO confirmed;
    UPDATE servers SET away_until = confirmed + ahead WHERE away_until > confirmed + ahead
        AND (id = me OR NOT EXISTS (SELECT FROM pg_stat_get_activity(backend)));
    RETURN QUERY
    SELECT confirmed, was_gone, s, EXISTS (SELECT FROM pg_stat_get_activity(s.backend))
    FROM servers s;
END $$;

-- Returns the key, or nothing if the id or the request is taken.
CREATE FUNCTION add_match(
    writer bigint, terms match_row, listing listing_row, new_tags bytea[], log event_row[],
    play double precision
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    new_key bigint;
BEGIN
    INSERT INTO matches (
        id, header, position, secret, private, creator, invitations, request, fingerprint, opening,
        status, driven, expire_seconds, summary, last_event, touched
    )
    SELECT terms.*, listing.status, listing.driven, listing.expire_seconds, listing.summary,
        cardinality(log), play
    ON CONFLICT DO NOTHING RETURNING key INTO new_key;
    IF FOUND THEN
        INSERT INTO tags SELECT unnest(new_tags), new_key;
        INSERT INTO events
        SELECT new_key, number, event, request, token, turn, play FROM unnest(log);
        IF FOUND THEN
            PERFORM add_to_feed(writer, format('[[%s,0,%s]]', new_key, cardinality(log)), NULL);
        END IF;
    END IF;
    RETURN new_key;
END $$;

-- Returns the keys of the appends that were made. The others were behind, and leave no trace.
CREATE FUNCTION append(
    writer bigint, appends append_row[], new_events event_row[], listings listing_row[],
    tag_changes tag_row[], edits edit_row[], edited_events event_row[], play double precision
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

    INSERT INTO events SELECT *, play FROM unnest(new_events) e WHERE e.match = ANY (made);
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
