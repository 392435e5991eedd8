"""A bot never pays for what the machine or the runner did."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from azul import Game, Rules
from azul.games.supervised import GameSupervisor
from azul.players.hosted import pool
from azul.players.plugins.spec import parse_spec
from azul.players.processes import countdown
from azul.players.processes.blame import MachineTrouble
from azul.players.processes.child import LaunchError
from azul.service.config import Config
from azul.service.runtime.server import Server
from azul_client import AsyncClient, Client
from tests.players.conftest import linux


def family(pid):
    found = [pid]
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in file.read_text().split():
            found += family(int(child))
    return found


def pause(pid, seconds):
    pids = family(pid)
    for number, wait in ((signal.SIGSTOP, seconds), (signal.SIGCONT, 0)):
        for member in pids:
            with suppress(ProcessLookupError):
                os.kill(member, number)
        time.sleep(wait)


def waits_once(folder):
    """Code for a bot that stops in its first turn until the test lets it go on."""
    return f"""
if not os.path.exists({str(folder / "go")!r}):
    open({str(folder / "thinking")!r}, "w").close()
    while not os.path.exists({str(folder / "go")!r}):
        time.sleep(0.01)
"""


@pytest.mark.parametrize(("queued", "charged"), [(0, 0.08), (4, 4.06)])
def test_a_stall_is_left_out_unless_the_bot_kept_the_core_busy(monkeypatch, queued, charged):
    times, queues = iter([0, 0.02, 0.06, 4.06]), iter([1, 1 + queued])
    monkeypatch.setattr(countdown, "perf_counter", lambda: next(times))
    monkeypatch.setattr(countdown, "_seconds_queued", lambda: next(queues))
    clock = countdown.Countdown(1, shared_core=True)
    assert [clock.used() for _ in range(3)] == pytest.approx([0.02, 0.06, charged])


@linux
@pytest.mark.slow
@pytest.mark.parametrize("form", ["installed", "file", "starting"])
def test_a_pause_of_the_whole_run_is_not_charged(installed, plugin, tmp_path, eventually, form):
    code = waits_once(tmp_path)
    bot = (
        installed(turn=code)
        if form == "installed"
        else plugin(**{"turn" if form == "file" else "load": code})
    )
    clock = ["--reserve-seconds", "3", "--startup-seconds", "3", "--rules", "max_rounds=1"]
    command = [sys.executable, "-m", "azul", "match", str(bot), "random", *clock, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        eventually((tmp_path / "thinking").exists)
        pause(run.pid, 3.5)
        (tmp_path / "go").touch()
        assert json.load(run.stdout)["forfeits"] == []


@linux
@pytest.mark.slow
def test_a_pause_of_the_whole_server_is_not_charged(installed, tmp_path, eventually):
    installed(turn=waits_once(tmp_path))
    serve = [sys.executable, "-m", "azul", "serve", "--port=0", "--memory", "--json"]
    with subprocess.Popen([*serve, "--max-think-seconds=2"], stdout=subprocess.PIPE) as server:
        try:
            with Client(json.loads(server.stdout.readline())["grpc"]) as client:
                match = client.create_match(2, bots=["ada", "random"], rules="max_rounds=1")
                eventually((tmp_path / "thinking").exists)
                pause(server.pid, 2.5)
                (tmp_path / "go").touch()
                *_, last = client.watch(match.id)
                assert not last.event.ended.result.forfeits
        finally:
            server.terminate()


def kills_once(folder, whom):
    killed = str(folder / "killed")
    return f"""
if turn.number > 5 and not os.path.exists({killed!r}):
    open({killed!r}, "w").close()
    os.kill({whom}, 9)
    time.sleep(600)
"""


@linux
@pytest.mark.parametrize("victim", ["worker", "keeper"])
def test_a_game_whose_runner_is_killed_is_played_again(
    installed, plugin, pairing, tmp_path, victim
):
    if victim == "worker":
        bot = installed(turn=kills_once(tmp_path, "os.getpid()"))
    else:
        bot = str(plugin(turn=kills_once(tmp_path, "os.getppid()")))
    with GameSupervisor(60) as supervisor:
        again, undisturbed = supervisor.play(
            [pairing(bot, "random", rules=Rules(max_rounds=1))] * 2
        )
    assert (tmp_path / "killed").exists()
    assert (again.forfeits, again.record) == ([], undisturbed.record)


@pytest.mark.slow
@linux
@pytest.mark.parametrize("victim", ["worker", "keeper"])
def test_a_bot_that_kills_its_runner_every_time_forfeits(installed, script, pairing, victim):
    if victim == "worker":
        bot = installed(turn="os.kill(os.getpid(), 9)")
    else:
        bot = script(turn="os.kill(os.getppid(), 9); time.sleep(600)")
    with GameSupervisor(60) as supervisor:
        [outcome] = supervisor.play([pairing(bot, "random")])
    assert outcome.result.forfeits == {0: "crashed"}


def test_a_worker_that_never_starts_is_an_error_and_no_forfeit(pairing, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os; os.write(2, b'broken'); os._exit(1)")
    broken = GameSupervisor(60, env={"PYTHONPATH": str(tmp_path)})
    with broken, pytest.raises(MachineTrouble, match="by no bot's fault: broken"):
        list(broken.play([pairing("random", "random")]))


def test_hosted_bots_share_the_healthy_worker_when_no_other_can_start(monkeypatch):
    game, real, started = Game(2, seed=7), pool.Worker, []

    def only_one(launch):
        started.append(launch)
        if started[0] is not launch:
            raise LaunchError("cannot start a process: Too many open files")
        return real(launch)

    async def run():
        workers = pool.WorkerPool(3)
        seats = [
            pool.HostedSeat(key, parse_spec("random"), 0, ["A", "B"], Rules(), 1)
            for key in range(6)
        ]
        try:
            return await asyncio.gather(*(workers.choose(seat, game, 0, 60) for seat in seats))
        finally:
            await workers.close()

    monkeypatch.setattr(pool, "Worker", only_one)
    assert all(move in game.legal_moves() for move, _ in asyncio.run(run()))
    assert len(started) >= 3


def test_a_hosted_bot_waits_while_no_worker_can_start(monkeypatch):
    real, refusals = pool.Worker, [LaunchError("cannot start a process: Too many open files")]

    def not_yet(launch):
        if refusals:
            raise refusals.pop()
        return real(launch)

    async def unchecked(*_):
        """So that the first worker is wanted for a move."""

    async def run():
        async with (
            Server(Config(port=0, workers=1)) as server,
            AsyncClient(server.grpc_address, api_key="") as client,
        ):
            match = await client.create_match(2, bots=["random"] * 2, rules="max_rounds=1")
            return [update.event async for update in client.watch(match.id)][-1]

    monkeypatch.setattr(pool, "Worker", not_yet)
    monkeypatch.setattr(pool.WorkerPool, "check", unchecked)
    assert not asyncio.run(run()).ended.result.forfeits
    assert not refusals


@pytest.mark.slow
@pytest.mark.parametrize(("name", "players"), [("champion", 2), ("champion", 4), ("mcts", 2)])
def test_the_referees_clock_wins_over_a_bots_own_budget(run_azul, name, players):
    position = Game(players).position()
    done = run_azul("check", f"{name}:seconds=1000", "--seconds", 2, "--position", position)
    assert done.returncode == 0, done.stdout + done.stderr
