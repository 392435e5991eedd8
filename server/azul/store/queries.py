"""What SQLite and PostgreSQL can do in the same words."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from azul.store import tags
from azul.store.database import Database, Statement
from azul.store.rows import FeedRow, Head, MatchRow, MatchSearch, Quiet, Span, StoredMatch

ROW_COLUMNS = ", ".join(MatchRow._fields)

_NEWEST = 2**63 - 1
# Looks at a tag's newest matches: how many it finds, and the key of the oldest of those.
_SAMPLE = """
    SELECT {index}, count(*), coalesce(min(match), 0) FROM (
        SELECT match FROM tags WHERE tag = {tag} AND match < $1 ORDER BY match DESC LIMIT 500
    ) AS newest
"""
_HEADS = """
    SELECT m.key, m.id, m.header, m.summary, e.number, e.turn
    FROM ({keys}) AS chosen
    CROSS JOIN matches m
    LEFT JOIN events e ON e.match = m.key
        AND e.number = (SELECT max(number) FROM events WHERE match = m.key)
    WHERE m.key = chosen.key
    ORDER BY m.key DESC
"""
# Noting each move in `touched` would double the pages that it writes, so `touched` lags behind.
_LONG_UNTOUCHED = """
    SELECT key, id, coalesce(e.number, 0), e.stored, seconds FROM (
        SELECT key, id, CAST($2 AS double precision) AS seconds FROM matches
        WHERE status < 3 AND expire_seconds IS NULL AND touched < $3
        UNION ALL
        SELECT key, id, expire_seconds FROM matches
        WHERE status < 3 AND expire_seconds IS NOT NULL AND touched + expire_seconds < $1
        LIMIT 1000
    ) AS due LEFT JOIN events e
        ON e.match = key AND e.number = (SELECT max(number) FROM events WHERE match = key)
"""
_ADD_TURN = "UPDATE events SET turn = $3 WHERE match = $1 AND number = $2 AND turn IS NULL"
_ADD_SUMMARY = """
    UPDATE matches SET summary = $3 WHERE key = $1 AND (summary IS NULL OR NOT EXISTS (
        SELECT 1 FROM events WHERE match = $1 AND number > $2
    ))
"""
_OLD_FEED = "SELECT (SELECT min(position) FROM feed), max(position) FROM feed_marks WHERE play < $1"
_TRIMMED_AT_ONCE = 2000


class Queries(ABC):
    database: Database

    @abstractmethod
    async def _rows(self, sql: str, *values: object) -> list[Any]:
        """Runs a query whose parameters are written $1, $2 and so on."""

    @abstractmethod
    async def _heads_of(self, query: str, keys: Collection[int]) -> list[Any]:
        """Runs a query in which `{keys}` stands for a table of these keys."""

    @abstractmethod
    async def _change(self, sql: str, *values: object) -> None:
        """Runs a statement that does no harm if it is repeated."""

    @abstractmethod
    async def _touch(self, times: Mapping[int, float]) -> None:
        """Sets `touched`, by key."""

    async def created_by(self, request: bytes) -> str | None:
        rows = await self._rows("SELECT id FROM matches WHERE request = $1", request)
        return rows[0][0] if rows else None

    async def search(self, search: MatchSearch, before: int | None, count: int) -> list[Head]:
        before = before or _NEWEST
        if search.tags:
            values = await self._rarest_first(_all_tags(search), before)
            keys = _keys_by_tags(len(values))
        else:
            values = [] if search.creator is None else [search.creator]
            keys = _keys_by_columns(search)
        sql = _HEADS.format(keys=f"{keys} ORDER BY 1 DESC LIMIT $2")
        return [Head(*row) for row in await self._rows(sql, before, count, *values)]

    async def heads(self, keys: Collection[int]) -> list[Head]:
        return [Head(*row) for row in await self._heads_of(_HEADS, keys)]

    async def ids(self, after: int, count: int) -> list[tuple[int, str]]:
        sql = "SELECT key, id FROM matches WHERE key > $1 ORDER BY key LIMIT $2"
        return [(key, match_id) for key, match_id in await self._rows(sql, after, count)]

    async def count_unfinished(self) -> int:
        sql = "SELECT count(*) FROM matches WHERE private IN (false, true) AND status IN (1, 2)"
        return int((await self._rows(sql))[0][0])

    async def touch(self, keys: Collection[int], when: float) -> None:
        await self._touch(dict.fromkeys(keys, when))

    async def quiet(self, now: float, usual: float) -> list[Quiet]:
        quiet, active = [], {}
        untouched = await self._rows(_LONG_UNTOUCHED, now, usual, now - usual)
        for key, match_id, last_event, stored, seconds in untouched:
            if stored is None or stored + seconds < now:
                quiet.append(Quiet(key, match_id, last_event))
            else:
                active[key] = stored
        if active:
            await self._touch(active)
        return quiet

    async def feed(self, after: int, count: int) -> list[FeedRow]:
        sql = "SELECT position, spans, deleted, salt FROM feed WHERE position > $1"
        rows = await self._rows(f"{sql} ORDER BY 1 LIMIT $2", after, count)
        return [
            FeedRow(position, [Span(*span) for span in json.loads(spans)], deleted, salt)
            for position, spans, deleted, salt in rows
        ]

    async def trim_feed(self, now: float, seconds: float) -> bool:
        mark = "INSERT INTO feed_marks VALUES ($1, $2) ON CONFLICT DO NOTHING"
        await self._change(mark, await self.feed_end(), now)
        [(first, marked)] = await self._rows(_OLD_FEED, now - seconds)
        if first is None or marked is None or first >= marked:
            return False
        # The marked row stays, so a reader who was at the end keeps a cursor that works.
        kept = min(marked, first + _TRIMMED_AT_ONCE)
        await self._change("DELETE FROM feed WHERE position < $1", kept)
        await self._change("DELETE FROM feed_marks WHERE position < $1", kept)
        return True

    async def incomplete(self, count: int) -> list[str]:
        """The ids of some matches of the first schema that have yet to be completed."""
        sql = "SELECT id FROM incomplete JOIN matches ON key = match LIMIT $1"
        return [match_id for (match_id,) in await self._rows(sql, count)]

    async def complete(self, matches: Sequence[tuple[StoredMatch, bytes]]) -> None:
        """Stores each one's turns and its summary."""
        statements: list[Statement] = []
        for (key, _, _, log), summary in matches:
            statements += [(_ADD_TURN, key, event.number, event.turn) for event in log]
            statements.append((_ADD_SUMMARY, key, len(log), summary))
            statements.append(("DELETE FROM incomplete WHERE match = $1", key))
        await self.database.write(*statements)

    async def deleted_ids(self) -> set[str]:
        rows = await self._rows("SELECT deleted FROM feed WHERE deleted IS NOT NULL")
        return {match_id for (match_id,) in rows}

    async def feed_end(self) -> int:
        return int((await self._rows("SELECT max(position) FROM feed"))[0][0] or 0)

    async def _rarest_first(self, wanted: list[bytes], before: int) -> list[bytes]:
        """If two tags both fill their samples, the rarer one's sample reaches further back."""
        if len(wanted) < 2:
            return wanted
        samples = [_SAMPLE.format(index=n, tag=f"${n + 2}") for n in range(len(wanted))]
        rows = await self._rows(" UNION ALL ".join(samples), before, *wanted)
        frequency = {wanted[index]: (found, oldest) for index, found, oldest in rows}
        return sorted(wanted, key=lambda tag: frequency[tag])


def _all_tags(search: MatchSearch) -> list[bytes]:
    wanted = list(search.tags)
    if search.creator is not None:
        wanted.append(tags.creator(search.creator))
    if search.status:
        wanted.append(tags.status(search.status))
    if search.public_only:
        wanted.append(tags.PUBLIC)
    return wanted


def _keys_by_tags(count: int) -> str:
    """Walks through the matches of the first tag, and looks each of the other tags up."""
    sql = "SELECT t.match AS key FROM tags t WHERE t.tag = $3 AND t.match < $1"
    for number in range(4, 3 + count):
        sql += f" AND (SELECT 1 FROM tags WHERE tag = ${number} AND match = t.match) = 1"
    return sql


def _keys_by_columns(search: MatchSearch) -> str:
    """Takes a page from the index for each status, public and private, and joins those."""
    creator = "" if search.creator is None else "creator = $3 AND"
    return " UNION ALL ".join(
        f"""SELECT key FROM (
            SELECT key FROM matches
            WHERE {creator} private = {private} AND status = {status:d} AND key < $1
            ORDER BY private DESC, status DESC, key DESC LIMIT $2
        ) AS page"""
        for private in (["false"] if search.public_only else ["false", "true"])
        for status in ([search.status] if search.status else [1, 2, 3])
    )
