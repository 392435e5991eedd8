"""The work that no call asks for: resuming matches, unloading idle ones, expiring old ones."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

from azul.service.errors import as_api_error
from azul.service.live.live_match import Table
from azul.service.live.lobby import Lobby
from azul.v1 import event_pb2, match_pb2

# After downtime, players get this long to come back before anything expires.
_AMNESTY_SECONDS = 3600


async def keep_up(lobby: Lobby) -> None:
    """Runs until it is cancelled."""
    config = lobby.config
    while lobby.to_resume:
        with _carrying_on():
            lobby.table(lobby.to_resume.pop())
        await asyncio.sleep(0)
    amnesty_ends = time.monotonic() + min(_AMNESTY_SECONDS, config.expire_seconds)
    while True:
        await asyncio.sleep(min(30, config.idle_seconds / 2, config.expire_seconds / 2))
        lobby.quotas.rate.forget_quiet_addresses()
        if time.monotonic() > amnesty_ends:
            with _carrying_on():
                await _expire_abandoned(lobby)
        _unload_idle(lobby)


def _unload_idle(lobby: Lobby) -> None:
    lobby.committer.flush()
    cutoff = time.monotonic() - lobby.config.idle_seconds
    for table in [table for table in lobby.live.values() if table.used_at < cutoff]:
        in_use = table.listeners or table.alarm or table.thinking
        if not (in_use or table.match.script or table.stopwatch.stopped):
            lobby.unload(table)


async def _expire_abandoned(lobby: Lobby) -> None:
    cutoff = time.time() - lobby.config.expire_seconds
    for match_id in lobby.store.untouched(cutoff):
        with _carrying_on():
            await _expire_if_abandoned(lobby, lobby.table(match_id), cutoff)
        await asyncio.sleep(0)


async def _expire_if_abandoned(lobby: Lobby, table: Table, cutoff: float) -> None:
    # A move does not update `touched`, which would double the pages that it writes.
    last = _last_activity(lobby, table)
    if table.alarm or table.thinking:  # the server itself will move this one on
        last = time.time()
    if last >= cutoff:
        lobby.committer.write(lambda: lobby.store.touch(table.key, last))
        return
    length = table.stored

    def expire() -> None:
        if len(table.match.log) == length and table.match.result is None:
            seconds = lobby.config.expire_seconds
            table.match.call_off("expired", f"nothing happened for {seconds:g} seconds")

    await lobby.committer.change(table, expire)


def _last_activity(lobby: Lobby, table: Table) -> float:
    for data in lobby.store.events(table.key, table.stored - 1, 1):
        return event_pb2.Event.FromString(data).time.ToNanoseconds() / 1e9
    return match_pb2.Match.FromString(table.row.header).create_time.ToNanoseconds() / 1e9


@contextmanager
def _carrying_on() -> Iterator[None]:
    """One damaged match, or a full disk, must not stop the upkeep of the rest."""
    try:
        yield
    except Exception as error:
        as_api_error(error)  # logs it, unless it is a refusal
