"""A tournament's server keeps the same `Play` conversation as `azul serve`."""

import asyncio
import threading
from contextlib import asynccontextmanager, suppress

import grpc
import pytest

from azul.arena.runners.remote import Venue, _Host, _serve
from azul.arena.runners.remote_seat import Guest
from azul.arena.runners.remote_service import Service, token_hash
from azul.games.outcome import Pairing
from azul.games.supervised import GameSupervisor, SupervisorClosed
from azul.match import Settings
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import parse_spec
from azul.rules import secret_from_seed
from azul.testing._runner import Run
from azul.testing._scenarios import BUILT_IN, load_scenarios
from azul.v1 import play_pb2
from azul_client._errors import from_rpc

NAMES = ["Player 1", "Player 2"]  # each is its own token


class TournamentRun(Run):
    """A tournament has no `CreateMatch`, so here the step `start` has its referee begin a game."""

    def __init__(self, channel, guests):
        super().__init__(channel, "", "", 30)
        self.guests, self.host, self.table = guests, _Host(guests), GameSupervisor(30, None)

    async def _do_start(self, step):
        start = step["start"]
        secret = secret_from_seed(int(start.get("seed", 0)))
        settings = Settings(2, secret, position=start.get("position"))
        entrants = tuple(Entrant(name, parse_spec("random")) for name in NAMES)
        threading.Thread(target=self.referee, args=[Pairing(entrants, settings)]).start()
        for seat, (name, guest) in enumerate(self.guests.items()):
            await guest.until(lambda guest=guest: guest.current)
            guest.current.attached.set()  # so that a scenario's seats may attach in any order
            guest.seats["game"] = guest.current
            guest.current.opening.start.match_id = "game"
            self._variables[f"token{seat}"] = name
        self._variables["match"] = "game"

    def referee(self, pairing):
        with suppress(SupervisorClosed):
            self.host.play(self.table, [pairing])


@asynccontextmanager
async def tournament():
    guests = {name: Guest(name, asyncio.get_running_loop()) for name in NAMES}
    service = Service({token_hash(name): guest for name, guest in guests.items()}, "")
    server, address = await _serve(service, Venue("127.0.0.1:0", None, 0))
    async with grpc.aio.insecure_channel(address) as channel:
        run = TournamentRun(channel, guests)
        try:
            yield run, channel
        finally:
            run.host.stop()
            for guest in guests.values():
                await guest.until(lambda guest=guest: not guest.current)
            run.table.close()
            await server.stop(None)


@pytest.mark.parametrize(
    "scenario", load_scenarios([BUILT_IN / "play.json"]), ids=lambda scenario: scenario.name
)
def test_each_scenario_for_play_passes(scenario):
    async def check():
        async with tournament() as (run, _):
            await run.steps(scenario.steps)

    asyncio.run(check())


def test_bytes_that_are_no_message_end_the_stream_with_a_reason():
    async def check():
        async with tournament() as (run, channel):
            await run.steps([{"start": {}}])
            attach = play_pb2.PlayRequest(attach={"match_id": "game", "token": NAMES[1]})
            stream = channel.stream_stream("/azul.v1.MatchService/Play")()
            await stream.write(attach.SerializeToString())
            await stream.read()
            await stream.write(b"\xff\xff\xff")
            with pytest.raises(grpc.RpcError) as failure:
                await stream.read()
            assert from_rpc(failure.value).reason == "INVALID_FIELD"

    asyncio.run(check())
