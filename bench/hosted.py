"""Overloads a server's hosted bots: python bench/hosted.py [--players N] [--seconds S].

Simulated players answer at once, each in a match against `champion`, on a server with two workers.
Meanwhile one caller asks for a hint, and creates a match with a new bot specification, in turn.
"""

import argparse
import asyncio
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable
from itertools import count

from azul.rules import Game
from azul.testing import ServerProcess
from azul_client import AsyncClient, AzulError, Move, Turn

_BOT_MOVE = "a bot's move"


class Tally:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.refusals: Counter[str] = Counter()

    async def time(self, what: str, call: Awaitable[object]) -> None:
        began = time.monotonic()
        try:
            await call
            self.seconds[what].append(time.monotonic() - began)
        except AzulError as error:
            self.refusals[f"{what}: {error.reason}"] += 1


async def play_one_game(client: AsyncClient, tally: Tally) -> None:
    answered: list[float] = []

    def choose(turn: Turn) -> Move:
        if answered:
            tally.seconds[_BOT_MOVE].append(time.monotonic() - answered.pop())
        answered.append(time.monotonic())
        return random.choice(turn.legal_moves)

    match = await client.create_match(2, bots=[None, "champion"])
    await (await client.join(match.id, "Ada")).play(choose)


async def play(client: AsyncClient, tally: Tally) -> None:
    while True:
        await tally.time("a game", play_one_game(client, tally))
        await asyncio.sleep(1)


async def ask(client: AsyncClient, tally: Tally) -> None:
    for number in count(1):
        await asyncio.sleep(0.5)
        await tally.time("a hint", client.analyze(Game(seed=number).position()))
        bots = [None, f"champion:nodes={number}"]
        await tally.time("a new specification", client.create_match(2, bots=bots))


async def measure(address: str, players: int, seconds: float) -> Tally:
    tally = Tally()
    async with AsyncClient(address) as client, asyncio.TaskGroup() as group:
        tasks = [group.create_task(play(client, tally)) for _ in range(players)]
        tasks.append(group.create_task(ask(client, tally)))
        await asyncio.sleep(seconds)
        for task in tasks:
            task.cancel()
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    with ServerProcess("--workers", 2, test_mode=False) as server:
        tally = asyncio.run(measure(server.address, arguments.players, arguments.seconds))
    for what, times in tally.seconds.items():
        median, slowest = statistics.median(times), max(times)
        print(f"{what}: {len(times):,} done, median {median:.2f} s, slowest {slowest:.2f} s")
    print("refused:", dict(tally.refusals) or "nothing")


if __name__ == "__main__":
    main()
