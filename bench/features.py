"""Times features on a small and a large input: python bench/features.py [PART...].

The parts are dataset, coach, puzzles, render, mcp, llm and replay. Each prints the CPU time of an
item at the large size, over that at the small one. A command's time counts its start-up and all its
processes, so a ratio below 1 is usual. Needs Linux. Exits with 1 if a target is missed.
"""

import asyncio
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from collections.abc import Callable
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

from mcp import Client, StdioServerParameters
from parts import chosen_parts

from azul.drawing import render_svg
from azul.rules import Game, render_text

FLAT = 1.5  # the most that a ratio may be, where the size should not matter


class Run(NamedTuple):
    wall: float
    cpu: float


def azul(*arguments: object) -> Run:
    command = [sys.executable, "-m", "azul", *map(str, arguments)]
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(command)}")
    return Run(time.monotonic() - began, usage.ru_utime + usage.ru_stime)


def tournament(out: Path, games: int, *bots: str) -> Run:
    return azul("tournament", *bots, f"--games={games}", "--seed=1", "--out", out)


def compare(label: str, sizes: tuple[int, int], cpu: Callable[[int], float]) -> bool:
    """`cpu` gives the seconds of one item, at a size."""
    small, large = (1000 * cpu(size) for size in sizes)
    print(
        f"{label}: {large:.4g} ms at {sizes[1]:,} / {small:.4g} ms at {sizes[0]:,}"
        f" = {large / small:.2f}",
        flush=True,
    )
    return large <= FLAT * small


def dataset(scratch: Path) -> bool:
    def game(bot: str, suffix: str, games: int) -> float:
        out = scratch / f"{games}.{suffix}"
        return azul("dataset", bot, f"--games={games}", "--seed=1", "--out", out).cpu / games

    def one_more(games: int) -> float:
        out = scratch / f"{games}.parquet"
        return azul("dataset", "random", f"--games={games + 1}", "--out", out).cpu

    sizes, valuing = (200, 2000), "champion:nodes=200"
    met = [
        compare("dataset: a game as JSON lines", sizes, partial(game, "random", "jsonl")),
        compare("dataset: a game as Parquet", sizes, partial(game, "random", "parquet")),
        compare("dataset: a game with values", (3, 30), partial(game, valuing, "jsonl")),
    ]
    compare("dataset: one more game for Parquet, which is written anew", sizes, one_more)
    return all(met)


def coach(scratch: Path) -> bool:
    runs = {}
    for games in (10, 100):
        tournament(out := scratch / f"coach-{games}", games, "greedy", "champion:nodes=200")
        runs[games] = azul("analyze", out / "games.azul", "--player=greedy", "--workers=2")
    wall, cpu = runs[100]
    print(f"coach: 100 games take {wall:.1f} s on two workers (target 60), and {cpu:.1f} s of CPU")
    return compare("coach: a game", (10, 100), lambda games: runs[games].cpu / games) and wall <= 60


def puzzles(scratch: Path) -> bool:
    def puzzle(count: int) -> float:
        return azul("puzzles", f"--count={count}", "--seed=1").cpu / count

    return compare("puzzles: a puzzle", (10, 100), puzzle)


def render(scratch: Path) -> bool:
    def position(draw: Callable[[Game], str], count: int) -> float:
        games = [Game(2 + seed % 3, seed=seed) for seed in range(count)]
        for game in games:
            for _ in range(20):
                game.play(game.legal_moves()[0])
        every = timeit.Timer(lambda: list(map(draw, games)), timer=time.process_time)
        return min(every.repeat(3, 1)) / count

    text = compare("render: a position as text", (30, 300), partial(position, render_text))
    return compare("render: a position as SVG", (30, 300), partial(position, render_svg)) and text


def mcp(scratch: Path) -> bool:
    """By the number of games at once. The time is that of `azul mcp`, its server and its bots."""

    async def move(games: int) -> float:
        command = StdioServerParameters(command=sys.executable, args=["-m", "azul", "mcp"])
        async with Client(command) as client:

            async def call(tool: str, **arguments: object) -> Any:
                return (await client.call_tool(tool, arguments)).structured_content

            views = [await call("new_game", opponent="random", seed=it) for it in range(games)]
            before, moves = _cpu_below(os.getpid()), 0
            while views := [view for view in views if not view["over"]]:
                views = [
                    await call("play", game=v["game"], move=v["legal_moves"][0]) for v in views
                ]
                moves += len(views)
            return (_cpu_below(os.getpid()) - before) / moves

    return compare("mcp: a move", (3, 30), lambda games: asyncio.run(move(games)))


def _cpu_below(process: int) -> float:
    """The seconds of all its living descendants."""
    seconds = 0.0
    for thread in Path(f"/proc/{process}/task").iterdir():
        for child in (thread / "children").read_text().split():
            fields = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()
            seconds += (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
            seconds += _cpu_below(int(child))
    return seconds


class _Provider(ThreadingHTTPServer):
    request_queue_size = 128
    moves: list[str]


class _FirstLegalMove(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = 2**16  # so that a reply is one packet
    server: _Provider

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        move = request["messages"][0]["content"].partition("Legal moves:")[2].split()[0]
        self.server.moves.append(move)
        body = json.dumps({"choices": [{"message": {"content": move}}]}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        pass


def llm(scratch: Path) -> bool:
    """By the number of games in a tournament, against a mock that answers at once."""
    with _Provider(("127.0.0.1", 0), _FirstLegalMove) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{provider.server_port}/v1"
        bot = f"llm:model=mock,base_url={url},key_variable=AZUL_NO_KEY"

        def move(games: int) -> float:
            provider.moves = []
            run = tournament(scratch / f"llm-{games}", games, bot, "random")
            return run.cpu / len(provider.moves)

        met = compare("llm: a move", (4, 40), move)
        provider.shutdown()
    return met


def replay(scratch: Path) -> bool:
    tournament(out := scratch / "replay", games := 20_000, "random", "random")

    def game(number: int) -> float:
        return min(azul("replay", out / "games.azul", f"--game={number}").cpu for _ in range(3))

    return compare("replay: one game, by its number", (1, games), game)


def main() -> None:
    parts, _ = chosen_parts(__doc__, [dataset, coach, puzzles, render, mcp, llm, replay])
    with tempfile.TemporaryDirectory() as scratch:
        met = [part(Path(scratch)) for part in parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
