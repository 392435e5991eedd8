"""Unloads idle matches, ends those that were abandoned, and frees the feed's old rows.

Ages are in play time, so neither an outage nor a step of the system's clock adds to them.
"""

from functools import partial

from azul.service.live.draft import Draft
from azul.service.live.header import expiry_of
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.service.upkeep.chores import Chores, carrying_on
from azul.store import MatchDamaged

FEED_SECONDS = 90 * 24 * 3600.0


def start_sweeping(lobby: Lobby, chores: Chores) -> None:
    config = lobby.config
    chores.repeat(partial(_unload_idle, lobby), min(30, config.idle_seconds / 2))
    chores.repeat(partial(_expire_abandoned, lobby), min(1, config.expire_seconds / 2))
    chores.repeat(partial(_trim_feed, lobby), 3600)


async def _unload_idle(lobby: Lobby) -> None:
    lobby.quotas.rate.forget_quiet_addresses()
    for live in list(lobby.matches.unfinished.values()):
        if live.is_idle(lobby.config.idle_seconds) and not lobby.turns.will_act(live):
            lobby.unload(live)


async def _expire_abandoned(lobby: Lobby) -> None:
    store, now = lobby.store, lobby.clock.now()
    spared, endings = [], []
    for match in await store.quiet(now, lobby.config.expire_seconds):
        await lobby.long_work.give_way()
        with carrying_on():
            try:
                live = await lobby.find(match.id)
            except MatchDamaged:
                spared.append(match.key)  # or it would be logged every second
                raise
            if _moves_on_by_itself(live):
                spared.append(match.key)
            else:
                limit = expiry_of(live.row, live.match, lobby.config.expire_seconds)
                endings.append(lobby.change(live, partial(_expire, match.last_event, limit)))
    for ending in endings:
        with carrying_on():
            await ending
    if spared:
        await store.touch(spared, now)


def _moves_on_by_itself(live: LiveMatch) -> bool:
    """A clock or a hosted bot will decide it, so a losing player gains nothing by waiting."""
    match = live.match
    return match.awaited is not None and (bool(live.bot_to_move) or match.allowance is not None)


def _expire(last_event: int, seconds: float, draft: Draft) -> None:
    match = draft.match
    if len(match.log) == last_event and match.result is None:
        match.call_off("expired", f"nothing happened for {seconds:g} seconds")


async def _trim_feed(lobby: Lobby) -> None:
    while await lobby.store.trim_feed(lobby.clock.now(), FEED_SECONDS):
        await lobby.long_work.give_way()
