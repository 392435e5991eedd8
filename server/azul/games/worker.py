"""The process in which a `GameSupervisor` plays: it referees, and runs trusted plugins itself.

It is sent a `Setup`, and then one `WorkOrder` after another. It sends back each piece of `News` as
it arises.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from azul.games.journal import JOURNAL_BYTES, Journal
from azul.games.lineup import Lineup, confinement, is_built_in
from azul.games.outcome import ForfeitReport, Outcome, Pairing
from azul.games.resume import Past, ResumedSeat
from azul.games.setup import Setup
from azul.games.thoughts import Thought
from azul.games.umpire import Umpire
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.bot import Bot, Unavailable
from azul.players.plugins.registry import describe, load
from azul.players.plugins.spec import PluginSpec, SpecError
from azul.players.processes.blame import MachineTrouble
from azul.players.processes.system import open_memory
from azul.players.processes.worker import Channel
from azul.players.sandbox.leases import lease_core
from azul.players.seats.inline import InlineSeat
from azul.players.seats.patience import Patience
from azul.players.seats.seat import Seat

# A text says that a game waits for a bot. After an error the worker ends.
News = Outcome | ForfeitReport | Thought | str | MachineTrouble | Unavailable


@dataclass(frozen=True)
class WorkOrder:
    pairings: Sequence[Pairing]
    with_secret: bool
    past: Past  # of the first game, if another worker began it
    retried: bool  # whether the first game has failed before


class _Table:
    """With `tells_thoughts`, it sends each thought at once, and ends each bot after its game."""

    def __init__(
        self, channel: Channel, setup: Setup, journal: Journal, tells_thoughts: bool
    ) -> None:
        self._channel, self._setup, self._journal = channel, setup, journal
        self._umpire = Umpire(
            setup, journal, channel.send, channel.send if tells_thoughts else None
        )
        self._patience = Patience(setup.patience_seconds, channel.send)
        self.lineup = Lineup(setup.sandbox, reuse=not tells_thoughts)

    def play(self, order: WorkOrder) -> None:
        past = order.past if order.past.moves or order.past.failures else None
        for number, pairing in enumerate(order.pairings):
            seats: list[Seat] = []
            for entrant in pairing.entrants:
                # A late plugin can be stopped only with this process, so the game could not go on.
                if not pairing.settings.warnings and (make := self._inline(entrant)):
                    seats.append(InlineSeat(make, self._journal.watch))
                else:
                    seats.append(self.lineup.seat(entrant, seats, number > 0 or not order.retried))
            if past:
                seats, past = [ResumedSeat(seat, past) for seat in seats], None
            match = pairing.new_match()
            outcome = self._umpire.play(pairing, match, seats, self._patience, order.with_secret)
            self._channel.send(outcome)

    def _inline(self, entrant: Entrant) -> Callable[[], Bot] | None:
        """What makes the bot, if it may run in this process."""
        spec, setup = entrant.spec, self._setup
        if not isinstance(spec, PluginSpec) or confinement(entrant, setup.sandbox):
            return None
        # Only in a process of its own can what a plugin prints be told from what others print.
        if setup.log_bytes and (not is_built_in(entrant) or describe(spec).waits):
            return None
        return _maker(spec)


@cache
def _maker(spec: PluginSpec) -> Callable[[], Bot]:
    try:
        return load(spec)
    except SpecError:
        return lambda: load(spec)()  # fails again in the seat, which reports it


def main() -> None:
    channel = Channel()
    messages = iter(channel)
    setup, journal_name, tells_thoughts = next(messages)
    journal = Journal(open_memory(JOURNAL_BYTES, journal_name))
    table = _Table(channel, setup, journal, tells_thoughts)
    try:
        for order in messages:
            # An idle worker holds no core, so that a league's checks find the one that is free.
            with lease_core(setup.sandbox is not None):
                table.play(order)
    except (MachineTrouble, Unavailable) as error:
        channel.send(error)
    table.lineup.close()
    os._exit(0)  # a thread of a plugin's would hold up a normal exit
