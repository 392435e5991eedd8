"""`--cluster`, on a real Dask scheduler and workers on loopback, over TLS."""

import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import dask.config
import pytest

from azul.games.cluster import ClusterRunner
from azul.games.outcome import Pairing
from azul.match import Settings
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.digest import _digest
from azul.rules import secret_from_seed
from tests.arena.conftest import PATIENT, by_name, gated, repeatable, stored

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """Secures the cluster as docs/competitions/tournaments.md says."""
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=azul -keyout key.pem -out cert.pem"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, **QUIET)
    files = {"CA_FILE": "cert.pem"}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        files |= {f"{role}__CERT": "cert.pem", f"{role}__KEY": "key.pem"}
    with monkeypatch.context() as patch:
        patch.setenv("DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION", "True")
        for key, name in files.items():
            patch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{key}", str(tmp_path / name))
        dask.config.refresh()  # a command in this process would keep an earlier test's settings
        yield
    dask.config.refresh()


@pytest.fixture
def scheduler(tls, launch, eventually, tmp_path):
    file = tmp_path / "scheduler.json"
    flags = (*LOCAL, "--protocol", "tls", "--port", 0, "--scheduler-file", file)
    launch("-m", "dask", "scheduler", *flags, **QUIET)
    eventually(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
    return json.loads(file.read_text())["address"]


@pytest.fixture
def worker(launch, scheduler):
    flags = (*LOCAL, "--nthreads", 1, "--no-nanny")
    return lambda: launch("-m", "dask", "worker", scheduler, *flags, **QUIET)


def ancestors(pid):
    while pid:
        yield pid
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1])


@pytest.mark.slow
def test_a_cluster_gives_the_same_results_though_a_worker_is_killed_in_a_game(
    scheduler, worker, launch, tournament, script, eventually, running, tmp_path
):
    hold = f"""
        if os.path.exists('{tmp_path}/hold'):
            os.rename('{tmp_path}/hold', f'{tmp_path}/held-by-{{os.getpid()}}')
            time.sleep(600)
    """
    command = [script(turn=hold), "greedy", "random", "--games", 48, "--seed", 7]
    workers = [worker(), worker()]
    run = launch(
        "-m", "azul", "tournament", *command, *PATIENT, "--out", "out", "--cluster", scheduler
    )
    eventually(lambda: stored("out"))
    Path("hold").touch()
    [held] = eventually(lambda: list(tmp_path.glob("held-by-*")))
    line = list(ancestors(int(held.name.rpartition("-")[2])))
    [victim] = [process for process in workers if process.pid in line]
    victim.kill()
    assert run.wait() == 0, run.stderr.read()
    eventually(lambda: not running(tmp_path / "bot"))
    assert set(by_name(tournament(*command, out="local"), "forfeits").values()) == {0}
    assert repeatable("out") == repeatable("local")


@pytest.mark.slow
def test_a_worker_that_lacks_an_entrant_s_files_stops_the_run_and_forfeits_nothing(
    scheduler, worker, launch, script, azul, tmp_path
):
    command = ["tournament", script(), "random", "--games", 2, "--out", "out"]
    run = launch("-m", "azul", *command, "--cluster", scheduler)
    assert any("waiting for the cluster's first worker" in line for line in run.stderr)
    (tmp_path / "bot" / "bot.py").unlink()
    worker()
    assert run.wait() == 1
    assert "a worker lacks bot as it is here (bot/bot.py is gone)" in run.stderr.read()
    assert stored("out") == 0


@pytest.mark.slow
def test_a_worker_that_lacks_an_entrant_s_runtime_forfeits_nothing(
    scheduler, worker, refusal, tmp_path, monkeypatch
):
    worker()
    (tmp_path / "runtime").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    said = refusal("duel", "cmd:runtime -V", "random", "--cluster", scheduler)
    assert "(runtime is not installed)" in said


@pytest.mark.slow
def test_a_bot_does_not_inherit_what_dask_sets_and_its_log_comes_home(
    scheduler, worker, tournament, script, monkeypatch
):
    names = ("PYTHONHASHSEED", "OMP_NUM_THREADS")
    for name in names:
        monkeypatch.setenv(name, "6640")  # as Dask's nanny does
    worker()
    monkeypatch.delenv("PYTHONHASHSEED")
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    bot = script(start=f"print(*map(os.environ.get, {names}), file=sys.stderr, flush=True)")
    tournament(bot, "random", "--games", 2, "--logs", "--cluster", scheduler)
    [log] = Path("out/private/logs").glob("bot-*/1.jsonl")
    assert json.loads(log.read_text())["stderr"] == "None 3\n"


@pytest.mark.slow
def test_a_run_goes_on_when_the_scheduler_has_been_started_again(
    tls, launch, script, eventually, tmp_path
):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listens():
        with socket.socket() as caller:
            return caller.connect_ex(("127.0.0.1", port)) == 0

    def cluster():
        serving, working = ("--protocol", "tls", "--port", port), ("--nthreads", 1, "--no-nanny")
        return (
            launch("-m", "dask", "scheduler", *LOCAL, *serving, **QUIET),
            launch("-m", "dask", "worker", address, *LOCAL, *working, **QUIET),
        )

    address, gate = f"tls://127.0.0.1:{port}", tmp_path / "gate"
    first = cluster()
    eventually(listens)
    command = [gated(script, gate, after=0), "random", "--games", 4, *PATIENT, "--out", "out"]
    run = launch("-m", "azul", "tournament", *command, "--cluster", address, "--json")
    eventually(Path(f"{gate}.reached").exists)
    for process in first:
        process.kill()
        process.wait()
    gate.touch()
    cluster()
    printed, said = run.communicate()
    assert "the cluster is unavailable, so its games wait" in said
    assert by_name(json.loads(printed), "forfeits") == {"gated": 0, "random": 0}


@pytest.mark.slow
def test_a_runner_that_is_stuck_does_not_hold_up_the_next(scheduler, worker):
    worker()
    games = [Pairing((Entrant.parse("random"),) * 2, Settings(2, secret_from_seed(1)))]
    asked, freed = threading.Event(), threading.Event()

    def slow_archive(key):
        asked.set()
        freed.wait()
        return b""

    def fetching(entrant, fetch):
        fetch("an archive")
        return entrant

    with (
        ClusterRunner(scheduler, place=fetching, archive=slow_archive) as stuck,
        ClusterRunner(scheduler, place=lambda entrant, fetch: entrant) as runner,
    ):
        try:
            late = stuck.submit(games)
            assert asked.wait(60)
            assert len(runner.submit(games).result(60)[0]) == 1
        finally:
            freed.set()
        assert len(late.result(60)[0]) == 1


def test_a_digest_follows_code_and_weights_but_not_how_they_were_installed(tmp_path, monkeypatch):
    (package := tmp_path / "some_bot").mkdir()
    monkeypatch.syspath_prepend(tmp_path)

    def digest_with(name, data):
        (package / name).write_bytes(data)
        return _digest(["some_bot"])

    (package / "weights.bin").write_bytes(b"1")
    first = digest_with("__init__.py", b"DEPTH = 1\n")
    assert first == digest_with("__init__.py", b"DEPTH = 1\r\n") == digest_with("search.so", b"x")
    assert len({first, digest_with("weights.bin", b"2"), digest_with("__init__.py", b"")}) == 3


def test_without_the_extra_it_says_how_to_install_it(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install "azul-arena[cluster]"' in refusal(
        "duel", "greedy", "random", "--cluster", "127.0.0.1:1"
    )
