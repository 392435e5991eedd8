"""Copies a match from SQLite to PostgreSQL, with its tokens, its requests and its clock."""

from typing import TYPE_CHECKING, Literal

from azul.service.live.describing import listing_of, tags_of
from azul.service.upkeep.first_schema import with_turns
from azul.store import Append, Edit, EventRow, OpenTurn, StoredMatch, StoreError, stored_match

if TYPE_CHECKING:
    from azul.store.postgres.store import PostgresStore


async def move(
    stored: StoredMatch, play_time: float, target: "PostgresStore"
) -> Literal["moved", "there already"]:
    """Is one transaction, and can be repeated. `play_time` is that of the match's own database.

    Raises `StoreError` if the match is damaged, or has gone on differently in the two places.
    """
    match = stored_match(stored.row, stored.log)
    row, log = stored.row, with_turns(stored)
    now = await target.play_time()
    if match.started and match.result is None:
        log = _on_other_clock(log, now - play_time)
    listing, tags = listing_of(row, match), tags_of(row, match)
    key = await target.add(row, listing, tags, log, now)
    if key is None:
        copy = await target.load(row.id)
        shared = min(len(log), len(copy.log)) if copy else 0
        if copy is None or (shared and log[shared - 1].event != copy.log[shared - 1].event):
            raise StoreError("the database holds a different match for the same id or request")
        if shared == len(log):
            return "there already"
        # The folder was served again after an earlier run.
        key, old_tags = copy.key, tags_of(copy.row, stored_match(copy.row, copy.log))
        events = [event._replace(key=key) for event in log[shared:]]
        edit = Edit(
            row.header, row.invitations, [(each.number, each.event) for each in log[:shared]]
        )
        append = Append(key, shared, copy.revision, events, listing, tags, old_tags - tags, edit)
        if await target.append([append], now):
            raise StoreError("it is being played in the database too")
    return "moved"


def _on_other_clock(log: list[EventRow], shift: float) -> list[EventRow]:
    """Each database has its own play time, so the open turn's start has to be moved."""
    turn = OpenTurn.unpack(log[-1].turn)
    return [*log[:-1], log[-1]._replace(turn=turn._replace(began=turn.began + shift).pack())]
