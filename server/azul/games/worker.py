"""The process in which a `Table` plays: it referees, and runs the trusted plugins itself.

It reads pickled `Setup`, then `Batch` after `Batch`, and writes each `ForfeitReport` and `Outcome`
as it arises, behind its length.
"""

import faulthandler
import os
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from azul.games.journal import Journal
from azul.games.lineup import Lineup
from azul.games.outcome import Pairing
from azul.games.resume import Past, ResumedSeat
from azul.games.umpire import Umpire
from azul.players.plugins.bot import Bot
from azul.players.plugins.registry import load
from azul.players.plugins.spec import PluginSpec, SpecError
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core
from azul.players.seats.inline import InlineSeat
from azul.players.seats.seat import Seat
from azul.players.seats.stdio import claim_stdio

LENGTH_BYTES = 4


@dataclass(frozen=True)
class Setup:
    startup_seconds: float
    sandbox: Sandbox | None
    echo: bool
    journal_fd: int


@dataclass(frozen=True)
class Batch:
    pairings: Sequence[Pairing]
    with_secret: bool
    past: Past | None  # of the first game, if another worker began it


@cache
def _maker(spec: PluginSpec) -> Callable[[], Bot]:
    try:
        return load(spec)
    except SpecError:
        return lambda: load(spec)()  # fails again in the seat, which reports it


def main() -> None:
    faulthandler.enable()
    reading, writing = claim_stdio()
    with os.fdopen(reading, "rb") as orders, os.fdopen(writing, "wb") as news:

        def tell(message: object) -> None:
            data = pickle.dumps(message)
            news.write(len(data).to_bytes(LENGTH_BYTES, "big") + data)
            news.flush()

        setup: Setup = pickle.load(orders)
        journal = Journal(setup.journal_fd)
        umpire = Umpire(setup.startup_seconds, setup.sandbox, journal, tell)
        lineup = Lineup(setup.sandbox, setup.echo)
        with lease_core(setup.sandbox is not None):
            while orders.peek(1):
                batch: Batch = pickle.load(orders)
                past = batch.past
                for pairing in batch.pairings:
                    seats: list[Seat] = []
                    for entrant in pairing.entrants:
                        if isinstance(entrant.spec, PluginSpec) and setup.sandbox is None:
                            seats.append(InlineSeat(_maker(entrant.spec), journal.deadlines))
                        else:
                            seats.append(lineup.seat(entrant, seats))
                    if past:
                        seats, past = [ResumedSeat(seat, past) for seat in seats], None
                    tell(umpire.play(pairing, seats, batch.with_secret))
        lineup.close()
    os._exit(0)  # a thread of a plugin's would hold up a normal exit
