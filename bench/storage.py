"""Measures lists over many stored matches, and how clocks fare when much happens at once.

    python bench/storage.py [lists] [clocks] [restart] [takeover] [flush]

It needs Linux, PostgreSQL for `lists` and `takeover`, and Node.js and a C compiler for `flush`.
docs/project/benchmarks.md describes each case.
"""

import argparse
import asyncio
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import Any

from server_cases import playing
from server_sides import azul, postgres

from azul import Rules
from azul.match import Clock, Match, Settings
from azul.service.access.keys import hash_of
from azul.service.calls.creation import new_row
from azul.service.live.describing import listing_of, tags_of
from azul.service.live.draft import Draft, Moment
from azul.service.live.timekeeping import FairClock
from azul.store import Store
from azul.store.opening import open_postgres
from azul.store.sqlite.store import SqliteStore
from azul.testing import ServerProcess
from azul.v1 import match_pb2
from azul_client import AsyncClient
from server import measure

KEY = "the-admin-key-of-the-benchmark"
PLAYERS, CLUBS = 2000, 50
CALLS = 200
SLOW_FLUSH = """
#include <sys/syscall.h>
#include <unistd.h>
int fsync(int file) { usleep(50000); return syscall(SYS_fsync, file); }
int fdatasync(int file) { usleep(50000); return syscall(SYS_fdatasync, file); }
"""


def serve(**storage: Any) -> ServerProcess:
    return ServerProcess("--admin-key", KEY, test_mode=False, **storage)


async def fill(store: Store, count: int) -> None:
    """Stores matches between a fixed crowd of players. One in ten is still running."""
    rng, moment = random.Random(1), Moment.now(FairClock(0))
    running = Match(Settings(2, bytes(32), Rules(), 0, Clock(), None, ()))
    for name in ("Ada", "Bob"):
        running.join(name, None)
    over = running.copy()
    over.call_off("aborted", "")
    blank = new_row(running, match_pb2.Match(), b"")
    logs = {m: Draft.of_new(blank, m, {}).new_events(0, 0.0, moment) for m in (running, over)}

    async def add(share: int) -> None:
        for _ in range(share):
            match = running if rng.random() < 0.1 else over
            header = match_pb2.Match(
                labels={"app": "ours", "club": str(rng.randrange(CLUBS))},
                seats=[{"player_id": str(player)} for player in rng.sample(range(PLAYERS), 2)],
                private=rng.random() < 0.5,
                expire_seconds=0,
            )
            row = new_row(match, header, hash_of(KEY))
            await store.add(row, listing_of(row, match), tags_of(row, match), logs[match], 0.0)

    await asyncio.gather(*(add(count // 4) for _ in range(4)))
    await store.close()


async def milliseconds(call: Callable[[], Awaitable[object]]) -> float:
    began = perf_counter()
    await call()
    return 1000 * (perf_counter() - began)


async def time_lists(server: ServerProcess) -> dict[str, list[float]]:
    rng = random.Random(2)
    async with AsyncClient(server.address, api_key=KEY) as client:
        some = (await client.list_matches()).matches[0].id
        everyones = partial(client.list_matches, include_private=True)

        def player() -> str:
            return str(rng.randrange(PLAYERS))

        def club() -> dict[str, str]:
            return {"app": "ours", "club": str(rng.randrange(CLUBS))}

        calls: dict[str, Callable[[], Awaitable[object]]] = {
            "`GetMatch`, for comparison": lambda: client.get_match(some),
            "public matches": client.list_matches,
            "private ones too": everyones,
            "two labels": lambda: everyones(labels=club()),
            "a player": lambda: everyones(player_id=player()),
            "a player who is to move": lambda: everyones(player_id=player(), to_move=True),
            "running, public and two labels": lambda: client.list_matches("running", labels=club()),
        }
        return {
            name: [await milliseconds(call) for _ in range(CALLS)] for name, call in calls.items()
        }


async def lists(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        await fill(SqliteStore.serve(Path(folder), sync="off"), count)
        with serve(data=folder) as server:
            columns = [await time_lists(server)]
    with postgres() as (url, _):
        await fill(await open_postgres(f"{url}?synchronous_commit=off", sync="normal"), count)
        with serve(database=url) as server:
            columns.append(await time_lists(server))
    print(f"{count:,} matches; ms as median / 99th percentile (median against `GetMatch`)")
    print("| list | SQLite | PostgreSQL |\n|---|---|---|")
    for name in columns[0]:
        cells = [
            f"{median(times[name]):.1f} / {quantiles(times[name], n=100)[-1]:.1f}"
            f" ({median(times[name]) / median(next(iter(times.values()))):.1f})"
            for times in columns
        ]
        print(f"| {name} | {' | '.join(cells)} |")


async def start_matches(client: AsyncClient, count: int, clock: float) -> list[list[Any]]:
    """Each match's seats. The matches are paused, so that their clocks can start together."""

    async def start() -> list[Any]:
        async with few_at_once:
            match = await client.create_match(clock=clock, rules="max_rounds=2")
            seats = [await client.join(match.id, name) for name in ("Ada", "Bob")]
            await client.pause_match(match.id)
            return seats

    few_at_once = asyncio.Semaphore(20)
    return await asyncio.gather(*(start() for _ in range(count)))


async def resume(client: AsyncClient, matches: list[list[Any]]) -> None:
    await asyncio.gather(*(client.resume_match(seats[0].match_id) for seats in matches))


async def clocks(count: int = 5000) -> None:
    with tempfile.TemporaryDirectory() as folder, serve(data=folder) as server:
        async with AsyncClient(server.address, api_key=KEY) as client:
            read = partial(client.get_match, (await client.create_match()).id)
            matches = await start_matches(client, count, clock=6)
            idle = [await milliseconds(read) for _ in range(CALLS)]
            await resume(client, matches)
            began, busy = perf_counter(), []
            while (await client.list_matches("running", page_size=1)).matches:
                busy.append(await milliseconds(read))
            took = perf_counter() - began
    print(
        f"{count:,} clocks of 6 s, all over after {took:.1f} s: the longest read took"
        f" {max(busy):.0f} ms, {max(busy) / median(idle):.0f} times one on an idle server"
    )


async def restart(count: int = 1000) -> None:
    moves = 0

    async def choose(turn: Any) -> Any:
        nonlocal moves
        await asyncio.sleep(1)
        moves += 1
        return turn.legal_moves[0]

    with tempfile.TemporaryDirectory() as folder, serve(data=folder) as server:
        async with AsyncClient(server.address, api_key=KEY) as client:
            matches = await start_matches(client, count, clock=3)
            playing = asyncio.gather(*(seat.play(choose) for seats in matches for seat in seats))
            await asyncio.sleep(3)
            await resume(client, matches)
            while moves < 3 * count:
                await asyncio.sleep(0.05)
            await asyncio.to_thread(server.restart)
            results = (await playing)[::2]
    forfeited = sum(bool(result.forfeits) for result in results)
    print(f"{count:,} matches on 3 s clocks through `kill -9`: {forfeited} forfeited")


async def takeover(runs: int = 5) -> None:
    pauses = []
    with postgres() as (url, _):
        for _ in range(runs):
            with serve(database=url) as first:
                async with AsyncClient(first.address) as client:
                    match = await client.create_match(bots=["random", None])
                    seat = await client.join(match.id, "Ada")
                    await client.poll_events(match.id, after=4)
                with serve(database=url) as second:
                    await asyncio.sleep(3)  # a new server does not judge others at once
                    async with AsyncClient(second.address) as client:
                        now = await client.get_match(match.id)
                        first.kill()
                        began = perf_counter()
                        seat = client.seat(match.id, seat.token)
                        moved = await seat.submit(now.legal_moves[0], turn=now.turn)
                        await client.poll_events(match.id, after=moved.number)
                        pauses.append(perf_counter() - began)
                        await client.delete_match(match.id, match.creator_token)
    print(
        f"from `kill -9` of a server to its hosted bot's next move: {median(pauses):.1f} s"
        f" ({min(pauses):.1f} to {max(pauses):.1f})"
    )


async def flush() -> None:
    """1,000 matches on `PlayMany`, beside a reader and clocks of 1 s, as they are and with slow
    flushes."""
    with tempfile.TemporaryDirectory() as folder:
        compiler = ["cc", "-shared", "-fPIC", "-x", "c", "-o", f"{folder}/slow.so", "-"]
        subprocess.run(compiler, input=SLOW_FLUSH, text=True, check=True)
        print("| each flush | moves a second | a read, p99 ms | a 1 s clock fired after, s |")
        print("|---|---|---|---|")
        usual = 0.0
        for title, preload in (("as it is", ""), ("50 ms longer", f"{folder}/slow.so")):
            os.environ["LD_PRELOAD"] = preload
            moves, reads, clocks = await under_load()
            usual = usual or moves
            share = f"{moves:,.0f} ({moves / usual:.2f})"
            print(
                f"| {title} | {share} | {quantiles(reads, n=100)[-1]:.1f} | {median(clocks):.2f} |"
            )


async def under_load() -> tuple[float, list[float], list[float]]:
    reads, clocks = [], []

    async def keep_reading(match_id: str) -> None:
        while not load.done():
            reads.append(await milliseconds(partial(client.get_match, match_id)))
            await asyncio.sleep(0.01)

    async def keep_timing() -> None:
        while not load.done():
            match = await client.create_match(clock=1)
            for name in ("Ada", "Bob"):
                await client.join(match.id, name)
            began = perf_counter()
            await client.poll_events(match.id, after=4)
            clocks.append(perf_counter() - began)

    with azul(sys.executable, []) as side:
        async with AsyncClient(side["servers"][0]["address"]) as client:
            quiet = await client.create_match()
            job = {**playing("many", 1000, 10_000), "seconds": 10}
            load = asyncio.create_task(asyncio.to_thread(measure, partial(nullcontext, side), job))
            await asyncio.gather(keep_reading(quiet.id), keep_timing())
    # The first half saw the matches being set up.
    return (await load)["per_second"], reads[len(reads) // 2 :], clocks[len(clocks) // 2 :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", default=["lists", "clocks", "restart", "takeover", "flush"]
    )
    parser.add_argument("--matches", type=int, default=200_000, help="stored, for `lists`")
    options = parser.parse_args()
    cases = {
        "lists": partial(lists, options.matches),
        "clocks": clocks,
        "restart": restart,
        "takeover": takeover,
        "flush": flush,
    }

    async def run() -> None:
        for name in options.cases:
            await cases[name]()

    asyncio.run(run())


if __name__ == "__main__":
    main()
