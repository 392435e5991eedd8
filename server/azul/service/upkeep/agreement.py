"""How servers that share a database keep one play time.

Each runs its own `FairClock`. Five times a second it writes a heartbeat, which says what its clock
shows and up to which play time it has stored every move that came. It reads the others' heartbeats
in the same trip, and applies four rules:

1. The earliest of those play times is *confirmed*. A turn is late only by confirmed time, and no
   clock runs more than a second past it. So a server that is slow or silent stops every clock.
2. A clock that is ahead of another falls back to it. So one server's stall or hold is everyone's.
3. After an outage, a clock goes back to the confirmed time and is held. That is when this server's
   own heartbeats had a gap, and when it gives up a server that has been silent for two seconds.
4. The seats of a server that was given up are excused for as long as its connection lasts, up to
   30 seconds. The players of a dead server hear of it at once. Those of a frozen one do not.

No rule measures a wait by the time of day, so a step of any system's clock costs nobody any time.
"""

import math
from time import monotonic

from azul.service.live.timekeeping import AHEAD, FairClock, SeatKey
from azul.store.postgres.membership import ClusterMembership, Heartbeat, Peer

BEAT_SECONDS = 0.2
_MISSED = 1.0  # a longer gap between heartbeats is an outage
_GIVEN_UP = 2.0
_LONGEST_ABSENCE = 30.0
_TOLERANCE = 0.025  # heartbeats take time to arrive, which must not slow the clocks down


class Agreement:
    def __init__(self, clock: FairClock, membership: ClusterMembership) -> None:
        self._clock, self._membership = clock, membership
        self._answered = -math.inf  # the monotonic time at which the last heartbeat was
        self._last_beats: dict[int, tuple[float, float]] = {}  # by server, and when it was seen
        self._absent_seats: dict[tuple[int, float], list[SeatKey]] = {}  # by server and start
        self._absences: list[tuple[float, float, int]] = []

    async def beat(self, heard: float, *, leaving: bool = False) -> bool:
        """Every move that came before the play time `heard` is answered. Returns whether there was
        an outage, in which others may have taken this server's matches."""
        clock, sent = self._clock, monotonic()
        silent = self._silent_servers()
        if silent:
            clock.set(clock.confirmed, clock.short_hold)
        if sent - self._answered > _MISSED:  # meanwhile an older backup may have been restored
            heard = 0.0
        mine = Heartbeat(clock.now(), clock.held_for(), min(heard, clock.now()), leaving)
        pulse = await self._membership.beat(mine, silent, _LONGEST_ABSENCE, AHEAD)
        clock.take_time_of_day(pulse.unix_time, sent)
        await self._excuse(pulse.peers)  # before any deadline is judged by the new time

        is_first, had_gap = self._answered == -math.inf, monotonic() - self._answered > _MISSED
        self._answered = monotonic()
        others = [peer for peer in pulse.peers if peer.id != self._membership.server_id]
        fresh = [peer for peer in others if -_MISSED < pulse.unix_time - peer.beat < _MISSED]
        clock.confirm(pulse.confirmed)
        if had_gap:
            self._last_beats.clear()  # it can't tell who was silent while it was not listening
            others_went_on = any(peer.is_connected and not peer.gone for peer in fresh)
            short_hold = 0.0 if is_first else clock.short_hold
            clock.set(pulse.confirmed, short_hold if others_went_on else clock.long_hold)
        for peer in fresh:
            self._fall_back_to(peer, age=max(0.0, pulse.unix_time - peer.beat + monotonic() - sent))
        self._note_beats(others)
        return had_gap or pulse.was_gone

    def _fall_back_to(self, peer: Peer, age: float) -> None:
        clock = self._clock
        play, hold = peer.play + max(0.0, age - peer.hold), max(0.0, peer.hold - age)
        if play - hold < clock.now() - clock.held_for() - _TOLERANCE:
            clock.set(max(clock.confirmed, min(play, clock.now())), hold)

    def _note_beats(self, peers: list[Peer]) -> None:
        known, self._last_beats = self._last_beats, {}
        for peer in peers:
            if not peer.gone:
                beat, seen = known.get(peer.id, (math.nan, 0.0))
                self._last_beats[peer.id] = peer.beat, seen if beat == peer.beat else self._answered

    def _silent_servers(self) -> list[int]:
        before = self._answered - _GIVEN_UP + BEAT_SECONDS
        return [server for server, (_, seen) in self._last_beats.items() if seen < before]

    async def _excuse(self, peers: list[Peer]) -> None:
        absences = sorted(
            (peer.away_from, peer.away_until, peer.id) for peer in peers if peer.away_until
        )
        if absences == self._absences:
            return
        seats_by_absence = {}
        excused: dict[SeatKey, tuple[float, float]] = {}
        for start, end, server in absences:
            seats = self._absent_seats.get((server, start))
            seats = await self._membership.seats_of(server) if seats is None else seats
            seats_by_absence[server, start] = seats
            excused |= dict.fromkeys(seats, (start, end))
        self._clock.excuse(excused)
        self._absences, self._absent_seats = absences, seats_by_absence
