"""Measures a real `azul league serve`: python bench/league.py [large] [first-games].

`large` serves a league with simulated results for 1,000 entrants, 20,000 versions and a million
games, while real games go on and set off refits. `first-games` hands new versions in to a league of
80 entrants who all still need games. Exits with 1 if a figure misses its target.
"""

import argparse
import asyncio
import hashlib
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from azul.cli.shared.league_client import LeagueClient
from azul.league.accounts.roster import Person
from azul.league.folder import LeagueFolder
from azul.league.league import League
from azul.league.serving import LeagueServer
from azul.players.entrants.archive import EntryFile, read_path, write_zip
from azul.service.runtime.server import Server
from azul.stats.bradley_terry import chance
from azul.stats.sprt import ELO_PER_LOGIT
from azul.v1 import league_pb2 as pb

REFIT_SECONDS, PAGE_MS, MEMORY_MB, FIRST_GAMES_SECONDS = 5, 20, 500, 60
REFITS_WATCHED = 3
NEW_VERSIONS = 5


@contextmanager
def loaded(folder: LeagueFolder) -> Iterator[tuple[League, asyncio.Runner]]:
    """The league as a server holds it, with no game being played."""
    serving = LeagueServer(folder, None, None, port=0)
    server = Server(serving.config, [serving.extension])
    with asyncio.Runner() as runner:
        runner.run(server.__aenter__())
        runner.run(serving.league.seat_bosses())
        yield serving.league, runner
        runner.run(server.__aexit__())


def starter_entry(note: str = "") -> bytes:
    """With another `note`, it is another version."""
    entry = read_path(Path(str(files("azul") / "starters/python")))
    return write_zip(entry | {"note.txt": EntryFile(note.encode())})


def fill(folder: LeagueFolder, entrants: int, versions_each: int, games: int) -> str:
    """Makes a league whose every version is the Python starter. Returns an entrant's token."""
    folder.create()
    with loaded(folder) as (league, runner):
        people = [Person(f"Entrant {number}") for number in range(entrants)]
        members = runner.run(league.accounts.invite(people))
        owners = [league.versions[boss].entrant for boss in range(len(league.versions))]
    bosses, archive = len(owners), starter_entry()
    digest = hashlib.sha256(archive).hexdigest()
    owners += [member.entrant.id for member in members] * versions_each
    with closing(sqlite3.connect(folder.database)) as db, db:
        db.execute("INSERT INTO league_archives VALUES (?, ?)", (digest, archive))
        for version in range(bosses, len(owners)):
            number = (version - bosses) // entrants + 1
            status, active = pb.VERSION_STATUS_ACCEPTED, number == versions_each
            row = version, owners[version], number, digest, 0.0, "", status, active, 0, b"", ""
            rest = f"{number}, {version - entrants if number > 1 else 'NULL'}, false, ''"
            db.execute(
                f"INSERT INTO league_versions VALUES ({'?, ' * 11}zeroblob(48), {rest})", row
            )
        if games:
            add_games(db, owners, games // 2)
    return members[0].token


def add_games(db: sqlite3.Connection, owners: list[int], sets: int) -> None:
    """Each set is between two versions of like strength. The games have no matches."""
    random = np.random.default_rng(1)
    truth = np.concatenate([[0.0], random.normal(200, 400, len(owners) - 1)])
    ranked = np.argsort(truth)
    places = random.integers(len(owners), size=sets)
    steps = random.integers(1, len(owners) // 8, sets) * random.choice([-1, 1], sets)
    inside = (places + steps >= 0) & (places + steps < len(owners))
    first, second = ranked[places], ranked[np.where(inside, places + steps, places - steps)]
    won = random.random((sets, 2)) < chance((truth[first] - truth[second]) / ELO_PER_LOGIT)[:, None]
    tables = list(zip(first.tolist(), second.tolist(), won.tolist(), strict=True))

    def seats() -> Iterator[tuple[int, ...]]:
        for number, (one, other, wins) in enumerate(tables):
            for game, win in enumerate(wins):
                for seat, version, ahead in ((game, one, win), (1 - game, other, not win)):
                    result = pb.GAME_RESULT_WIN if ahead else pb.GAME_RESULT_LOSS
                    went = 0, 2 - ahead, result
                    yield 2 * number + game + 1, seat, owners[version], version, *went

    results = (
        (2 * number + 1, f"[{one}, {other}]", f"[{sum(wins)}, {2 - sum(wins)}]")
        for number, (one, other, wins) in enumerate(tables)
    )
    played = (
        (game, f"{game:016x}", pb.GAME_KIND_RATED, time.time(), game - 1 | 1)
        for game in range(1, 2 * sets + 1)
    )
    db.execute("PRAGMA cache_size = -200000")
    db.executemany("INSERT INTO league_sets VALUES (?, ?, ?, 0)", results)
    db.executemany("INSERT INTO league_games VALUES (?, ?, ?, ?, ?, 0, NULL, '')", played)
    db.executemany("INSERT INTO league_seats VALUES (?, ?, ?, ?, ?, ?, ?)", seats())


@contextmanager
def served(folder: LeagueFolder, token: str, *flags: str) -> Iterator[tuple[LeagueClient, int]]:
    """A client with this token, and the server's process id."""
    command = [sys.executable, "-m", "azul", "league", "serve", str(folder.path), "--json"]
    command += ["--port=0", "--http-port=0", "--exit-with-parent", "--log-level=warning", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout is not None
        try:
            address = json.loads(server.stdout.readline())["grpc"]
            with LeagueClient(address, api_key=token) as client:
                yield client, server.pid
        finally:
            server.terminate()


def timed(client: LeagueClient, request: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return client.ask(request), 1000 * (time.perf_counter() - began)


def large(folder: LeagueFolder) -> bool:
    token = fill(folder, entrants=1000, versions_each=20, games=1_000_000)
    refits = []
    with loaded(folder) as (league, runner):
        for version in range(1, 4):
            league.ladder.ratings.add([0, version], [1, 1])
            began = time.process_time()
            runner.run(league.ladder.ratings.refit())
            refits.append(time.process_time() - began)
    print(f"A refit: {min(refits):.2f} to {max(refits):.2f} CPU seconds")

    began = time.perf_counter()
    # One worker, so that this program and the server share the other core.
    with served(folder, token, "--workers=1") as (client, pid):
        print(f"Start-up: {time.perf_counter() - began:.1f} s")
        pages, counts = [], set()
        while len(counts) <= REFITS_WATCHED:
            reply, milliseconds = timed(client, pb.GetLeaderboardRequest(offset=500))
            pages.append(milliseconds)
            counts.add(reply.games)
            time.sleep(0.02)
        requests = pb.GetEntrantRequest(), pb.ListGamesRequest(entrant="Entrant 0")
        for request in requests:
            median = np.median([timed(client, request)[1] for _ in range(21)])
            print(f"{request.DESCRIPTOR.name.removesuffix('Request')}: median {median:.1f} ms")
        status = Path(f"/proc/{pid}/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    median, p99, slowest = np.percentile(pages, [50, 99, 100])
    print(
        f"A page of 100 rows, {len(pages):,} times through {REFITS_WATCHED} refits:"
        f" median {median:.1f} ms, p99 {p99:.1f} ms, slowest {slowest:.0f} ms"
    )
    print(f"The server's peak memory: {peak:.0f} MB")
    return bool(max(refits) < REFIT_SECONDS and p99 < PAGE_MS and peak < MEMORY_MB)


def first_games(folder: LeagueFolder) -> bool:
    waits = []
    with served(folder, fill(folder, entrants=80, versions_each=1, games=0)) as (client, _):
        for count in range(NEW_VERSIONS):
            began = time.perf_counter()
            number = client.ask(pb.SubmitRequest(data=starter_entry(str(count)))).version.number
            while not (version := client.ask(pb.GetVersionRequest(version=number)).version).games:
                assert version.status != pb.VERSION_STATUS_REFUSED
                time.sleep(0.1)
            waits.append(time.perf_counter() - began)
    print(
        f"From handing in to the first rated games, {NEW_VERSIONS} times:"
        f" median {np.median(waits):.1f} s, from {min(waits):.1f} to {max(waits):.1f} s"
    )
    return max(waits) < FIRST_GAMES_SECONDS


def main() -> None:
    parts = {"large": large, "first-games": first_games}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(parts))
    chosen = parser.parse_args().parts
    if unknown := set(chosen) - parts.keys():
        parser.error(f"no part is named {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        met = [parts[name](LeagueFolder(Path(scratch, name))) for name in chosen]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
