"""`azul mcp`, through the SDK's own client."""

import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

from azul import Game
from azul.testing import ServerProcess


def with_agent(conversation, *flags):
    async def run():
        command = StdioServerParameters(command=sys.executable, args=["-m", "azul", "mcp", *flags])
        async with Client(command) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await conversation(call)

    asyncio.run(run())


@pytest.mark.slow
def test_an_agent_plays_a_whole_game_against_a_bot():
    async def conversation(call):
        view = await call("new_game", opponent="greedy", seed=7)
        game, first = view["game"], view["legal_moves"][0]
        assert view["legal_moves"] == list(map(str, Game(seed=7).legal_moves()))
        assert "factory" in (await call("read_rules", game=game))["result"]
        assert "Agent (seat 1) takes" in (await call("try_move", game=game, move=first))["result"]
        assert (await call("analyze", game=game))["result"].split()[0] in view["legal_moves"]
        assert "has no blue tile" in await call("play", game=game, move="2B1")
        assert game in await call("play", game="another", move=first)
        assert (await call("look", game=game))["board"] == view["board"]
        while not view["over"]:
            view = await call("play", game=game, move=view["legal_moves"][-1])
            assert view["happened"]
        assert (view["winners"], view["legal_moves"]) == (["greedy (seat 2)"], [])

        variant = await call("new_game", rules="wall=mosaic1 factories=special", seat=2)
        assert variant["your_turn"]
        for opponent in ("cmd:true", "./bot.py", "llm:model=m,base_url=http://127.0.0.1:1"):
            assert isinstance(await call("new_game", opponent=opponent), str)

    with_agent(conversation)


@pytest.mark.slow
def test_an_agent_takes_a_seat_by_its_invitation_and_gets_no_hint_unless_allowed():
    key = "k" * 20
    with ServerProcess("--api-key", key, http=True) as server, server.client(api_key=key) as host:
        created = host.create_match(private=True, rules="factories=special")
        person = host.join(created.id, "Ada", invitation=created.invitations[0])
        site = f"http://{server.http_address}"
        link = f"{site}/#/match/{created.id}?seat=2&invitation={created.invitations[1]}"

        async def conversation(call):
            assert "API key" in await call(
                "join_game", invitation=link.replace("127.0.0.1", "localhost")
            )
            view = await call("join_game", invitation=link, name="Robin")
            assert (view["you"], view["your_turn"]) == ("Robin (seat 2)", False)
            assert (await call("join_game", invitation=link))["you"] == view["you"]
            assert "already" in await call("join_game", invitation=link.replace("t=2", "t=1", 1))
            while (match := person.get_match()).to_move == 0:
                person.submit(match.legal_notations[0], turn=match.turn)
            view = await call("look", game=created.id)
            assert "Ada" in view["happened"][0]
            assert "hints" in await call("analyze", game=created.id)
            assert view["legal_moves"] == list(match.legal_notations)

        with_agent(conversation, "--site", site, "--api-key", key)
