"""The process in which a `GameSupervisor` plays: it referees, and runs trusted plugins itself.

It is sent a `Setup`, and then one `WorkOrder` after another. It sends back each `ForfeitReport` and
each `Outcome` as it arises.
"""

import gc
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from azul.games.journal import JOURNAL_BYTES, Journal
from azul.games.lineup import Lineup
from azul.games.outcome import Pairing
from azul.games.resume import Past, ResumedSeat
from azul.games.umpire import Umpire
from azul.players.plugins.bot import Bot
from azul.players.plugins.registry import load
from azul.players.plugins.spec import PluginSpec, SpecError
from azul.players.processes.system import open_memory
from azul.players.processes.worker import Channel
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core
from azul.players.seats.inline import InlineSeat
from azul.players.seats.seat import Seat


@dataclass(frozen=True)
class Setup:
    startup_seconds: float
    sandbox: Sandbox | None
    log_bytes: int
    tells_thoughts: bool  # sends each `Thought` as it arises, and ends each bot after its game


@dataclass(frozen=True)
class WorkOrder:
    pairings: Sequence[Pairing]
    with_secret: bool
    past: Past  # of the first game, if another worker began it
    last_try: bool  # the first game has failed before, and will not be tried again


@cache
def _maker(spec: PluginSpec) -> Callable[[], Bot]:
    try:
        return load(spec)
    except SpecError:
        return lambda: load(spec)()  # fails again in the seat, which reports it


def main() -> None:
    channel = Channel()
    messages = iter(channel)
    setup, journal_name = next(messages)
    journal = Journal(open_memory(JOURNAL_BYTES, journal_name))
    tell = channel.send if setup.tells_thoughts else None
    umpire = Umpire(
        setup.startup_seconds, setup.sandbox, journal, channel.send, setup.log_bytes, tell
    )
    lineup = Lineup(setup.sandbox, reuse=not setup.tells_thoughts)
    suspects = Lineup(setup.sandbox, reuse=False, suspected=True)
    # Only in a process of its own can all that a plugin prints be told from what others print.
    inline = setup.sandbox is None and not setup.log_bytes
    gc.freeze()  # the collector need not look through our own modules again and again
    for order in messages:
        # An idle worker holds no core, so that a league's checks find the one that is free.
        with lease_core(setup.sandbox is not None):
            past = order.past if order.past.moves or order.past.failures else None
            for number, pairing in enumerate(order.pairings):
                seats: list[Seat] = []
                processes = suspects if order.last_try and number == 0 else lineup
                for entrant in pairing.entrants:
                    if isinstance(entrant.spec, PluginSpec) and inline:
                        seats.append(InlineSeat(_maker(entrant.spec), journal.watch))
                    else:
                        seats.append(processes.seat(entrant, seats))
                if past:
                    seats, past = [ResumedSeat(seat, past) for seat in seats], None
                channel.send(umpire.play(pairing, seats, order.with_secret))
    lineup.close()
    os._exit(0)  # a thread of a plugin's would hold up a normal exit
