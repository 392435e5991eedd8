"""Unloads idle matches, and ends those that were abandoned."""

import time

from azul.service.live.draft import Draft
from azul.service.live.header import header_of
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.service.upkeep.chores import Chores, carrying_on
from azul.store import MatchDamaged, StoreUnavailable
from azul.v1 import event_pb2

# After downtime, players get this long to come back before anything expires.
_AMNESTY_SECONDS = 3600


def start_sweeping(lobby: Lobby, chores: Chores) -> None:
    config, up_since = lobby.config, time.monotonic()
    damaged: set[str] = set()  # so that each is logged once

    async def unload_idle() -> None:
        lobby.quotas.rate.forget_quiet_addresses()
        for live in list(lobby.live.values()):
            if live.is_idle(config.idle_seconds) and not lobby.turns.will_act(live):
                lobby.unload(live)

    async def expire_abandoned() -> None:
        nonlocal up_since
        uptime = time.monotonic() - up_since
        longest = uptime if uptime < _AMNESTY_SECONDS else float("inf")
        try:
            untouched = await lobby.store.untouched(time.time(), config.expire_seconds, longest)
        except StoreUnavailable:
            up_since = time.monotonic()
            raise
        for match_id in set(untouched) - damaged:
            await lobby.long_work.give_way()
            with carrying_on():
                await _expire_if_abandoned(lobby, await find(match_id))

    async def find(match_id: str) -> LiveMatch:
        try:
            return await lobby.find(match_id)
        except MatchDamaged:
            damaged.add(match_id)
            raise

    chores.repeat(unload_idle, min(30, config.idle_seconds / 2))
    chores.repeat(expire_abandoned, min(1, config.expire_seconds / 2))


async def _expire_if_abandoned(lobby: Lobby, live: LiveMatch) -> None:
    header, match = header_of(live.row), live.match
    seconds = header.expire_seconds or lobby.config.expire_seconds
    # A move does not update `touched`, which would double the pages that it writes.
    last = await _last_activity(live)
    moves_on_by_itself = match.awaited is not None and (live.bot_to_move or match.allowance)
    if moves_on_by_itself and not header.expire_seconds:
        last = time.time()
    if last + seconds >= time.time():
        await lobby.committer.write(lobby.store.touch(live.key, last))
        return

    def expire(draft: Draft) -> None:
        if len(draft.match.log) == len(match.log) and match.result is None and not match.paused:
            draft.match.call_off("expired", f"nothing happened for {seconds:g} seconds")

    await lobby.change(live, expire)


async def _last_activity(live: LiveMatch) -> float:
    for data in await live.events(max(0, live.last_event - 1), 1):
        return event_pb2.Event.FromString(data).time.ToNanoseconds() / 1e9
    return live.create_time
