"""A failure is a bot's only if the same bot would fail on a healthy machine."""

import os
import shutil
import subprocess
import sys

import pytest

from azul.games.supervised import GameSupervisor
from azul.match import Clock, Moved
from azul.players.entrants.build import run_build
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import CommandSpec
from azul.players.processes import system
from azul.players.processes.blame import MachineTrouble, excuse, temporary_folder
from azul.players.processes.child import Exit, Launch
from azul.players.processes.cores import quota
from tests.players.conftest import linux

FULL_DISK = "open('/dev/full', 'wb', 0).write(b'x')"


@linux
@pytest.mark.parametrize("kind", ["process", pytest.param("plugin", marks=pytest.mark.slow)])
def test_a_full_disk_is_no_forfeit_and_the_game_is_played_once_there_is_room(
    kind, script, installed, pairing, tmp_path
):
    (full := tmp_path / "full").touch()
    turn = f"if os.path.exists('{full}'): {FULL_DISK}"
    game = pairing(script(turn=turn) if kind == "process" else installed(turn=turn), "random")
    with GameSupervisor(60) as supervisor:
        with pytest.raises(MachineTrouble, match="a disk is full"):
            list(supervisor.play([game]))
        full.unlink()
        assert [outcome.forfeits for outcome in supervisor.play([game])] == [[]]


@pytest.mark.parametrize(
    ("ended", "excused"),
    [
        (Exit("exit", 1, "OSError: No space left on device"), False),
        (Exit("exit", 137, ""), False),
        (Exit("memory", -9, "", memory_ran_out=True), False),
        (Exit("exit", 137, "", memory_ran_out=True), True),
        (Exit("lost", None, ""), True),
    ],
)
def test_a_sandboxed_bot_is_excused_only_by_what_it_cannot_stage(ended, excused):
    assert bool(excuse(ended, repeated=False, folder=None)) == excused


@linux
def test_a_build_is_excused_when_the_disk_of_temporary_files_is_full(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    free = {tmp_path: 2**40, temporary_folder(): 2**21}
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=free[path]))
    line = "echo No space left on device; exit 1"
    with pytest.raises(MachineTrouble, match="too full for a build"):
        run_build(Entrant("ada", CommandSpec(("./bot",)), tmp_path, line), None, 60)


@linux
@pytest.mark.parametrize("hides", ["pass", "os.unlink('big')"])
def test_a_process_is_stopped_when_it_has_used_its_room(tmp_path, hides):
    (tmp_path / "source").write_bytes(bytes(2**21))
    code = (
        f"import os, time; f = open('big', 'wb', 0); {hides}; f.write(bytes(2**21)); time.sleep(60)"
    )
    assert (
        system.start(Launch([sys.executable, "-S", "-c", code], tmp_path, max_disk=2**20))
        .stop(60)
        .cause
        == "disk"
    )
    assert (
        system.start(Launch(["touch", "small"], tmp_path, max_disk=2**20)).stop(60).cause == "exit"
    )


def test_an_outcome_gives_the_match_with_its_clock_times_and_seeds(script, pairing):
    bot = script(start="print(message['start']['rngSeed'], file=sys.stderr)")
    with GameSupervisor(60, log_bytes=4096) as supervisor:
        [outcome] = supervisor.play([pairing(bot, "random", clock=Clock(30))])
    match = outcome.match()
    own = [entry.seconds for entry in match.log if isinstance(entry, Moved) and entry.seat == 0]
    assert (match.result, match.settings.clock) == (outcome.result, Clock(30))
    assert 0 < sum(own) == pytest.approx(outcome.seconds[0])
    assert int(outcome.thoughts[0].stderr) == outcome.seeds[0]


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/a/b", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, float("inf")),
        (
            "4:memory:/x\n3:cpu,cpuacct:/docker/1",
            {"cpu,cpuacct/cpu.cfs_quota_us": "200000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            2,
        ),
    ],
)
def test_the_tightest_quota_counts(tmp_path, groups, files, cores):
    for name, text in {"groups": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert quota(tmp_path / "groups", tmp_path) == cores


@linux
@pytest.mark.slow
def test_games_in_separate_containers_get_separate_cores():
    if len(os.sched_getaffinity(0)) < 2 or os.geteuid() != 0:
        pytest.skip("needs root and two cores")
    code = (
        "import os, sys; from azul.players.sandbox.leases import lease_core\n"
        "with lease_core(): print(*os.sched_getaffinity(0), flush=True); sys.stdin.read()"
    )
    command, pipes = ["unshare", "--net", "--mount", sys.executable, "-c", code], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipes, stdout=pipes) as first:
        core = first.stdout.readline()
        assert subprocess.check_output(command, input=b"") != core
