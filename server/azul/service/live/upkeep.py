"""The work that no call asks for: resuming matches, unloading idle ones, expiring old ones."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

from azul.service.errors import as_api_error
from azul.service.live.draft import Draft
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import event_pb2, match_pb2

# After downtime, players get this long to come back before anything expires.
_AMNESTY_SECONDS = 3600


async def keep_up(lobby: Lobby) -> None:
    """Runs until it is cancelled."""
    config = lobby.config
    while lobby.to_resume:
        with _carrying_on():
            await lobby.find(lobby.to_resume.pop())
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
    for live in list(lobby.live.values()):
        if live.is_idle(lobby.config.idle_seconds) and not lobby.turns.will_act(live):
            lobby.unload(live)


async def _expire_abandoned(lobby: Lobby) -> None:
    cutoff = time.time() - lobby.config.expire_seconds
    for match_id in lobby.store.untouched(cutoff):
        with _carrying_on():
            await _expire_if_abandoned(lobby, await lobby.find(match_id), cutoff)
        await asyncio.sleep(0)


async def _expire_if_abandoned(lobby: Lobby, live: LiveMatch, cutoff: float) -> None:
    # A move does not update `touched`, which would double the pages that it writes.
    last = await _last_activity(live)
    if lobby.turns.will_act(live):
        last = time.time()
    if last >= cutoff:
        lobby.committer.write(lambda: lobby.store.touch(live.key, last))
        return
    length = live.last_event

    def expire(draft: Draft) -> None:
        if len(draft.match.log) == length and draft.match.result is None:
            seconds = lobby.config.expire_seconds
            draft.match.call_off("expired", f"nothing happened for {seconds:g} seconds")

    await lobby.change(live, expire)


async def _last_activity(live: LiveMatch) -> float:
    for data in await live.events(max(0, live.last_event - 1), 1):
        return event_pb2.Event.FromString(data).time.ToNanoseconds() / 1e9
    return match_pb2.Match.FromString(live.row.header).create_time.ToNanoseconds() / 1e9


@contextmanager
def _carrying_on() -> Iterator[None]:
    """One damaged match, or a full disk, must not stop the upkeep of the rest."""
    try:
        yield
    except Exception as error:
        as_api_error(error)  # logs it, unless it is a refusal
