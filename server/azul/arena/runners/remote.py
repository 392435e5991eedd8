"""Runs a tournament that has remote entrants: their tokens, their server, and their games."""

import asyncio
import secrets
import threading
import time
from collections.abc import Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import grpc

from azul.arena.runners.admission import Notify
from azul.arena.runners.remote_seat import RemoteEntrant, RemoteSeat
from azul.arena.runners.remote_service import RemoteEntrantService, token_hash
from azul.arena.runners.tournament import Tournament
from azul.arena.setup.plan import TournamentError
from azul.games.local import LocalRunner
from azul.games.outcome import Outcome, Pairing
from azul.games.supervised import GameSupervisor, SupervisorClosed
from azul.players.processes.blame import Tries

_T = TypeVar("_T")
_FAREWELL_SECONDS = 5
_OPTIONS = (
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", 16 << 10),
    ("grpc.max_concurrent_streams", 64),
    # Finds the streams of a connection that died in silence, and lets clients do the same.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
)


@dataclass(frozen=True)
class Venue:
    """Where the server listens, and how long it waits for the entrants before the first game."""

    address: str
    tls: tuple[Path, Path] | None
    wait_seconds: float


@contextmanager
def remote_runner(
    tournament: Tournament, workers: int, venue: Venue, notify: Notify
) -> Iterator[LocalRunner]:
    folder = tournament.folder
    tokens = folder.kept("tokens", {}) or {e.name: secrets.token_hex(16) for e in tournament.remote}
    folder.keep("tokens", tokens)
    with _background_loop() as loop:
        entrants = {name: RemoteEntrant(name, loop) for name in tokens}
        by_token = {token_hash(token): entrants[name] for name, token in tokens.items()}
        service = RemoteEntrantService(by_token, tournament.manifest.secret_hash)
        server, address = _on(loop, _serve(service, venue))
        try:
            notify(f"listening on {address}; the tokens are in {folder.private / 'tokens.json'}")
            _await_entrants(list(entrants.values()), venue.wait_seconds, notify)
            games = _RemoteGames(entrants)
            with tournament.local_runner(workers, play=games.play) as runner:
                try:
                    yield runner
                finally:
                    games.stop()
            service.over = True
            _see_off(list(entrants.values()))
        finally:
            _on(loop, server.stop(1 if service.over else None))


class _RemoteGames:
    """Plays games, and gives each remote entrant in them a seat that its streams can reach."""

    def __init__(self, entrants: dict[str, RemoteEntrant]) -> None:
        self._entrants = entrants
        self._seats: set[RemoteSeat] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def play(self, supervisor: GameSupervisor, pairings: list[Pairing]) -> list[Outcome]:
        """The pairings are of one set, so they have the same entrants."""
        names = sorted(e.name for e in pairings[0].entrants if e.name in self._entrants)
        if not names:
            return list(supervisor.play(pairings))
        with ExitStack() as stack:
            for name in names:  # in one order for all threads, so that none can deadlock
                stack.enter_context(self._entrants[name].playing)
            games = [partial(self._play_one, supervisor, pairing) for pairing in pairings]
            return list(map(supervisor.retrying, games))

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for seat in self._seats:
                seat.abandon()

    def _play_one(self, supervisor: GameSupervisor, pairing: Pairing, tries: Tries) -> Outcome:
        match = pairing.new_match()
        seats = {
            seat: RemoteSeat(self._entrants[entrant.name], match)
            for seat, entrant in enumerate(pairing.entrants)
            if entrant.name in self._entrants
        }
        with self._lock:
            if self._stopped:
                raise SupervisorClosed
            self._seats.update(seats.values())
        try:
            return supervisor.play_with(pairing, dict(seats), match, tries.retried)
        finally:
            with self._lock:
                self._seats.difference_update(seats.values())
            for seat in seats.values():
                seat.close()


async def _serve(service: RemoteEntrantService, venue: Venue) -> tuple[grpc.aio.Server, str]:
    server = grpc.aio.server(handlers=service.handlers(), options=_OPTIONS)
    try:
        if venue.tls is None:
            port = server.add_insecure_port(venue.address)
        else:
            certificate, key = (path.read_bytes() for path in venue.tls)
            credentials = grpc.ssl_server_credentials([(key, certificate)])
            port = server.add_secure_port(venue.address, credentials)
    except RuntimeError:
        causes = "the port may be taken" + (", or the key may not fit" if venue.tls else "")
        raise TournamentError(f"cannot listen on {venue.address}: {causes}") from None
    await server.start()
    return server, f"{venue.address.rpartition(':')[0]}:{port}"


def _await_entrants(entrants: list[RemoteEntrant], seconds: float, notify: Notify) -> None:
    deadline = time.monotonic() + seconds
    notify(f"waiting up to {seconds:g} s for {', '.join(entrant.name for entrant in entrants)}")
    for entrant in entrants:
        if not entrant.arrived.wait(deadline - time.monotonic()):
            notify(f"{entrant.name} has not come, and forfeits each game until it does")


def _see_off(entrants: list[RemoteEntrant]) -> None:
    deadline = time.monotonic() + _FAREWELL_SECONDS
    for entrant in entrants:
        entrant.announce()
    for entrant in entrants:
        if entrant.arrived.is_set():
            entrant.left.wait(deadline - time.monotonic())


@contextmanager
def _background_loop() -> Iterator[asyncio.AbstractEventLoop]:
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="entrants", daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


def _on(loop: asyncio.AbstractEventLoop, call: Coroutine[Any, Any, _T]) -> _T:
    return asyncio.run_coroutine_threadsafe(call, loop).result()
