"""Runs a tournament that has remote entrants: their tokens, their server, and their games."""

import asyncio
import secrets
import threading
import time
from collections.abc import Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from azul.arena.results.ahead import GamesAhead
from azul.arena.results.folder import TournamentFolder
from azul.arena.results.logs import GameLogs
from azul.arena.results.stored_game import StoredGame
from azul.arena.runners.admission import Notify
from azul.arena.runners.remote_seat import RemoteEntrant, RemoteSeat
from azul.arena.runners.remote_service import RemoteEntrantService, token_hash
from azul.arena.runners.tournament import Tournament
from azul.arena.setup.plan import Fixture, TournamentError, game_secret
from azul.games.local import LocalRunner
from azul.games.outcome import Outcome, Pairing
from azul.games.supervised import GameSupervisor, SupervisorClosed
from azul.players.processes.blame import Tries
from azul.service.config import Listening, ServingError
from azul.service.transport.grpc_listener import GrpcListener

_T = TypeVar("_T")
_FAREWELL_SECONDS = 5
_MAX_MESSAGE_BYTES = 16 << 10


@dataclass(frozen=True)
class Venue:
    """Where the server listens, and how long it waits for the entrants before the first game."""

    where: Listening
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
        service = RemoteEntrantService(by_token, tournament.manifest.secret_hashes[-1])
        server, address = _on(loop, _serve(service, venue.where))
        try:
            notify(f"listening on {address}; the tokens are in {folder.private / 'tokens.json'}")
            _await_entrants(list(entrants.values()), venue.wait_seconds, notify)
            games = _RemoteGames(entrants, _RemoteResults(tournament.folder))
            with tournament.local_runner(workers, play=games.play) as runner:
                try:
                    yield runner
                finally:
                    games.stop()
            service.over = True
            _see_off(list(entrants.values()))
        finally:
            _on(loop, server.stop(1 if service.over else 0))


class _RemoteResults:
    """Keeps a game with a remote entrant as soon as it is over, since the entrant will be told."""

    def __init__(self, folder: TournamentFolder) -> None:
        self._manifest, self._secrets = folder.manifest(), folder.secrets()
        self._ahead, self._logs = GamesAhead(folder), GameLogs(folder)

    def has(self, pairing: Pairing) -> bool:
        return self._ahead.has_finished(pairing.number)

    def keep(self, pairing: Pairing, outcome: Outcome) -> None:
        table = tuple(self._manifest.names.index(entrant.name) for entrant in pairing.entrants)
        played = StoredGame.of(Fixture(pairing.number, table), pairing.deal, outcome)
        self._logs.store(pairing, outcome)
        self._ahead.keep(played, outcome.record)

    def with_new_deals(self, pairing: Pairing, attempt: int) -> Pairing:
        label = f"{pairing.deal}/try/{attempt}"
        secret = game_secret(self._secrets[self._manifest.part_of(pairing.number)], label)
        return replace(pairing, settings=self._manifest.plan.settings(secret), deal=label)


class _RemoteGames:
    """Plays games, and gives each remote entrant in them a seat that its streams can reach."""

    def __init__(self, entrants: dict[str, RemoteEntrant], results: _RemoteResults) -> None:
        self._entrants, self._results = entrants, results
        self._seats: set[RemoteSeat] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def play(self, supervisor: GameSupervisor, pairings: list[Pairing]) -> list[Outcome]:
        """The pairings are of one set. A remote entrant's games go to the `results` instead."""
        names = sorted(e.name for e in pairings[0].entrants if e.name in self._entrants)
        if not names:
            return list(supervisor.play(pairings))
        with ExitStack() as stack:
            for name in names:  # in one order for all threads, so that none can deadlock
                stack.enter_context(self._entrants[name].playing)
            for pairing in pairings:
                if not self._results.has(pairing):
                    supervisor.retrying(partial(self._play_one, supervisor, pairing))
        return []

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for seat in self._seats:
                seat.abandon()

    def _play_one(self, supervisor: GameSupervisor, pairing: Pairing, tries: Tries) -> Outcome:
        if tries.retried:  # the entrant has seen some of the deals
            pairing = self._results.with_new_deals(pairing, tries.failures + 1)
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
            outcome = supervisor.play_with(pairing, dict(seats), match, retried=tries.retried)
            self._results.keep(pairing, outcome)  # before any entrant hears how it ended
            return outcome
        except BaseException:
            if match.result:  # it is not stored, so nobody may hear of it
                for seat in seats.values():
                    seat.abandon()
            raise
        finally:
            with self._lock:
                self._seats.difference_update(seats.values())
            for seat in seats.values():
                seat.close()


async def _serve(service: RemoteEntrantService, where: Listening) -> tuple[GrpcListener, str]:
    listener = GrpcListener(where, service.handlers(), max_message_bytes=_MAX_MESSAGE_BYTES)
    try:
        return listener, await listener.start()
    except ServingError as error:
        raise TournamentError(str(error)) from None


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
