"""A tournament's server keeps the same `Play` conversation as `azul serve`."""

import asyncio
import threading
from contextlib import asynccontextmanager, suppress

import grpc
import pytest

from azul.arena.runners.remote import _RemoteGames, _serve
from azul.arena.runners.remote_seat import RemoteEntrant
from azul.arena.runners.remote_service import RemoteEntrantService, token_hash
from azul.games.outcome import Pairing
from azul.games.supervised import GameSupervisor, SupervisorClosed
from azul.match import Settings
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import parse_spec
from azul.rules import secret_from_seed
from azul.service.config import Listening
from azul.testing._runner import Run
from azul.testing._scenarios import BUILT_IN, load_scenarios
from azul.v1 import play_pb2
from azul_client._errors import from_rpc

NAMES = ["Player 1", "Player 2"]  # each is its own token


class Unkept:
    """Stands for a tournament's folder."""

    def has(self, pairing):
        return False

    def keep(self, pairing, outcome):
        pass


class TournamentRun(Run):
    """A tournament has no `CreateMatch`, so here the step `start` has its referee begin a game."""

    def __init__(self, channel, entrants):
        super().__init__(channel, "", "", 30)
        self.entrants, self.games, self.table = (
            entrants,
            _RemoteGames(entrants, Unkept()),
            GameSupervisor(30, None),
        )

    async def _do_start(self, step):
        start = step["start"]
        secret = secret_from_seed(int(start.get("seed", 0)))
        settings = Settings(2, secret, position=start.get("position"))
        entrants = tuple(Entrant(name, parse_spec("random")) for name in NAMES)
        threading.Thread(target=self.referee, args=[Pairing(entrants, settings)]).start()
        for seat, (name, entrant) in enumerate(self.entrants.items()):
            await entrant.until(lambda entrant=entrant: entrant.current)
            entrant.current.attached.set()  # so that a scenario's seats may attach in any order
            entrant.seats["game"] = entrant.current
            entrant.current.opening.start.match_id = "game"
            self._variables[f"token{seat}"] = name
        self._variables["match"] = "game"

    def referee(self, pairing):
        with suppress(SupervisorClosed):
            self.games.play(self.table, [pairing])


@asynccontextmanager
async def tournament():
    entrants = {name: RemoteEntrant(name, asyncio.get_running_loop()) for name in NAMES}
    service = RemoteEntrantService(
        {token_hash(name): entrant for name, entrant in entrants.items()}, ""
    )
    server, address = await _serve(service, Listening(port=0))
    async with grpc.aio.insecure_channel(address) as channel:
        run = TournamentRun(channel, entrants)
        try:
            yield run, channel
        finally:
            run.games.stop()
            for entrant in entrants.values():
                await entrant.until(lambda entrant=entrant: not entrant.current)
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
