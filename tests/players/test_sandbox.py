"""What a sandboxed bot can and can't do. Each bot here meets only what its test has set up."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import azul_bots
from azul.arena.check import check
from azul.arena.probes import probes
from azul.games.supervised import GameSupervisor
from azul.match import Match
from azul.players.entrants.build import BuildError, build
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import parse_spec
from azul.players.sandbox.bubblewrap import Sandbox, SandboxError
from azul.players.sandbox.mounts import Secrets, mounts
from azul.players.seats.process import ProcessSeat
from azul.players.seats.seat import seating_at

ATTEMPT = """
def can(action):
    try:
        return bool(action())
    except (OSError, MemoryError):
        return False
def report(**facts):
    sys.stderr.write(json.dumps(facts))
    sys.stderr.flush()
    os._exit(0)
"""


@pytest.fixture
def boxed(sandbox, pairing):
    """Plays a game with every seat sandboxed, and each hidden from the others."""

    def play(*bots, hidden=(), **limits):
        game = pairing(*bots)
        with GameSupervisor(60, Sandbox(**limits).hiding(game.entrants, *hidden)) as table:
            return table.play_with(game, {})

    return play


def facts(outcome):
    return json.loads(outcome.forfeits[0].stderr)


def test_a_bot_reads_its_own_folder_and_nothing_else(boxed, script, tmp_path, monkeypatch):
    own = tmp_path / "bot"
    paths = {
        "own": own / "weights",
        "outside": tmp_path / "notes",
        "home": tmp_path / "home" / ".netrc",
        "secret": own / "results" / "secret",
        "neighbor": own / "neighbor.py",
        "its_bytecode": own / "__pycache__" / "neighbor.pyc",
        "nested": own / "third" / "book",
    }
    for path in paths.values():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("x")
        path.chmod(0o600)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ORGANIZER_KEY", "x")
    tries = ", ".join(f"{key}=can(lambda: open('{path}').read())" for key, path in paths.items())
    bot = script(
        load=f"""{ATTEMPT}
report({tries}, key='ORGANIZER_KEY' in os.environ, writes=can(lambda: open('{own}/new', 'w')),
       scratch=can(lambda: open('/tmp/new', 'w').write('x')),
       endless_scratch=can(lambda: open('/tmp/big', 'wb').write(bytes(70 << 20))),
       sees_us=os.path.exists('/proc/{os.getpid()}'), root=os.getuid() == 0)"""
    )
    neighbor = f"cmd:false {paths['neighbor']}"
    third = Entrant("third", parse_spec("cmd:false"), own / "third")
    seen = facts(boxed(bot, neighbor, third, hidden=[own / "results"]))
    assert {key for key, value in seen.items() if value} == {"own", "scratch"}


def test_a_bot_in_the_home_folder_sees_only_itself(boxed, script, tmp_path, monkeypatch):
    bot = script(load=f"{ATTEMPT}\nreport(files=os.listdir('{tmp_path}/bot'))")
    (tmp_path / "bot" / "diary").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "bot"))
    assert facts(boxed(bot, "cmd:false")) == {"files": ["bot.py"]}


def test_an_entrant_s_own_manifest_cannot_widen_its_view(boxed, tmp_path):
    (tmp_path / "notes").write_text("private")
    (folder := tmp_path / "bot").mkdir()
    (folder / "link").symlink_to(tmp_path / "notes")
    (folder / "bot.toml").write_text(f'bot = "cmd:cat link {tmp_path}/notes"')
    [report, _] = boxed(str(folder), "cmd:false").forfeits
    assert report.stderr.count("No such file") == 2


def test_a_bot_has_no_network(boxed, script):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"__import__('socket').create_connection({server.getsockname()})"
        bot = script(load=f"{ATTEMPT}\nreport(connects=can(lambda: {connect}))")
        assert facts(boxed(bot, "cmd:false")) == {"connects": False}


def test_processes_memory_and_cores_are_limited(boxed, script):
    bot = script(
        load=f"""{ATTEMPT}
os.sched_setaffinity(0, range(os.cpu_count()))
small, large = can(lambda: bytearray(20 << 20)), can(lambda: bytearray(300 << 20))
children = sum(can(lambda: subprocess.Popen(['sleep', '600'])) for _ in range(30))
report(small=small, large=large, children=children, cores=len(os.sched_getaffinity(0)))"""
    )
    seen = facts(boxed(bot, "cmd:false", memory_mb=200, processes=10))
    assert 5 <= seen.pop("children") < 10
    assert seen == {"small": True, "large": False, "cores": 1}


def test_memory_is_limited_across_a_bot_s_processes(boxed, script):
    bot = script(load="os.fork(); os.fork(); held = b'x' * (40 << 20); time.sleep(600)")
    assert "more memory" in boxed(bot, "cmd:false", memory_mb=100).forfeits[0].detail


def test_a_bot_and_its_children_are_suspended_outside_its_turn(
    sandbox, pairing, script, running, eventually, tmp_path
):
    bot = script(
        load=f"""{ATTEMPT}
assert not can(lambda: os.kill(os.getpid(), signal.SIGCONT) is None)
if not os.fork():
    os.setsid()
    os.setpgid(0, 0)
    os.kill(os.getppid(), 0)
    say('ready')
    time.sleep(600)""",
        start="continue",
    )
    game = pairing(bot, "random")
    match, seat = Match(game.settings), ProcessSeat(game.entrants[0], sandbox)
    match.join("a"), match.join("b")

    def stopped():
        states = running(f"{sys.executable}\0-S\0{tmp_path}")
        for keeper in running("keeper.py"):
            states.pop(keeper, None)
        return len(states) >= 2 and set(states.values()) == {"T"}

    try:
        seat.start(seating_at(match, 0), 60)
        eventually(stopped)
        assert seat.choose(match.game, 0, 60)[0] == match.game.legal_moves()[0]
        eventually(stopped)
    finally:
        seat.dismiss()
    assert not running(tmp_path)


def test_each_game_has_a_fresh_process_and_a_plugin_file_is_imported_inside(
    sandbox, pairing, script, tmp_path
):
    fresh = script(start="assert not os.path.exists('/tmp/seen'); open('/tmp/seen', 'w')")
    (file := tmp_path / "writer" / "writer.py").parent.mkdir()
    file.write_text("open(__file__ + '.escaped', 'w')")
    with GameSupervisor(60, sandbox) as table:
        games = [pairing(fresh, fresh), pairing(fresh, str(file))]
        played, refused = table.play(games)
    assert played.forfeits == []
    assert refused.result.forfeits == {1: "failed_to_start"}
    assert "Read-only file system" in refused.forfeits[0].stderr


def test_a_build_writes_only_to_its_own_folder(sandbox, tmp_path):
    (folder := tmp_path / "bot").mkdir(mode=0o700)
    line = "mkdir out; echo made > out/bot; echo no > ../beside; echo oops; exit 4"
    with pytest.raises(BuildError, match="status 4") as failure:
        build(Entrant("ada", parse_spec("cmd:./out/bot"), folder, line), sandbox)
    assert "oops" in failure.value.output
    assert (folder / "out" / "bot").stat().st_uid == os.getuid()
    assert not (tmp_path / "beside").exists()


def test_a_build_that_never_ends_fails(tmp_path):
    line = f'"{sys.executable}" -c "import time; time.sleep(600)"'
    with pytest.raises(BuildError, match=r"over 0\.1 s"):
        build(Entrant("ada", parse_spec("cmd:./bot"), tmp_path, line), None, seconds=0.1)


@pytest.mark.parametrize("broken", [False, True])
def test_without_a_working_sandbox_nothing_runs(run_azul, script, tmp_path, broken):
    if broken:
        (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: not permitted' >&2; exit 1\n")
        (tmp_path / "bwrap").chmod(0o755)
    bot = script(load=f"open('{tmp_path}/ran', 'w')")
    done = run_azul("match", bot, "random", "--sandbox", env=os.environ | {"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert done.stderr.startswith("Error: the sandbox is not available")
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_no_sandboxed_process_outlives_a_killed_runner(
    sandbox, script, running, eventually, tmp_path
):
    bot = script(turn="subprocess.run(['sleep', '600.4242'])")
    command = [Path(sys.executable), "-m", "azul", "match", bot, bot, "--sandbox"]
    with subprocess.Popen([*command, "--seconds", "600", "--startup-seconds", "60"]) as runner:
        try:
            eventually(lambda: running("sleep\x00600.4242"))
        finally:
            runner.kill()
    eventually(lambda: not running(tmp_path) and not running("sleep\x00600.4242"))


def test_a_bot_has_a_user_name_and_a_localhost(boxed, script):
    bot = script(
        load=f"""{ATTEMPT}
import getpass, pwd, socket
names = [getpass.getuser(), pwd.getpwuid(os.getuid())[0]]
report(names=names, at=socket.gethostbyname('localhost'))"""
    )
    assert facts(boxed(bot, "cmd:false")) == {"names": ["bot", "bot"], "at": "127.0.0.1"}


def test_an_entrant_gets_the_allowed_packages_but_not_the_built_in_bots(
    sandbox, pairing, plugin, tmp_path
):
    (packages := tmp_path / "packages").mkdir()
    (packages / "allowed.py").write_text("X = 1")
    weights = Path(azul_bots.__file__).parent / "champion" / "weights"
    assert list(weights.iterdir())
    ada = plugin(
        load=f"import allowed; assert not os.path.exists('{weights}')",
        turn="import azul_bots.champion",
    )
    with GameSupervisor(60, Sandbox(packages=packages)) as supervisor:
        [outcome] = supervisor.play([pairing("champion:nodes=9", str(ada))])
    assert outcome.result.forfeits == {1: "crashed"}
    assert "hides the built-in bots" in outcome.forfeits[0].detail


def test_an_entrant_cannot_name_a_built_in_bot(tmp_path):
    (tmp_path / "bot.toml").write_text('bot = "Champion:level=9"')
    with pytest.raises(BuildError, match="names the built-in bot champion"):
        build(Entrant.parse(str(tmp_path)), Sandbox())
    build(Entrant.parse(str(tmp_path)), None)
    build(Entrant("boss", parse_spec("greedy"), tmp_path), Sandbox())  # as the organizer names it


def test_many_rivals_in_a_bot_s_folder_are_hidden_by_few_mounts(sandbox, pairing, script, tmp_path):
    bot = script(
        load=f"""{ATTEMPT}
os.chdir('{tmp_path}/bot')
report(files=sorted(os.listdir()), link=can(lambda: open('link').read()))"""
    )
    files = [tmp_path / "bot" / f"rival{number}.py" for number in range(200)]
    for file in (*files, tmp_path / "bot" / "weights"):
        file.write_text("x")
    (tmp_path / "bot" / "link").symlink_to(files[0])
    (tmp_path / "bot" / ".git").mkdir()
    game = pairing(bot, "cmd:false")
    field = [*game.entrants, *(Entrant.parse(str(file)) for file in files)]
    with GameSupervisor(60, Sandbox().hiding(field)) as supervisor:
        seen = facts(supervisor.play_with(game, {}))
    assert seen == {"files": ["bot.py", "link", "weights"], "link": False}
    arguments = mounts(field[0], Secrets(field, (), building=False), writable=False)
    assert not set(map(str, files[1:])) & set(arguments)


def wrap_bwrap(folder, monkeypatch, lines):
    (folder / "bwrap").write_text(f'#!/bin/sh\n{lines}\nexec {shutil.which("bwrap")} "$@"\n')
    (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.mark.slow
def test_the_sandbox_s_own_start_takes_none_of_the_bot_s_time(
    sandbox, pairing, tmp_path, monkeypatch
):
    wrap_bwrap(tmp_path, monkeypatch, "sleep 3")
    ready = "cmd:sh -c 'read start; echo ready; read turn'"
    with GameSupervisor(2, sandbox) as supervisor:
        outcome = supervisor.play_with(pairing(ready, "cmd:false"), {})
    assert outcome.result.forfeits == {1: "failed_to_start"}


def test_apparmor_s_refusal_comes_with_its_remedy(sandbox, tmp_path, monkeypatch):
    wrap_bwrap(
        tmp_path, monkeypatch, "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
    )
    with pytest.raises(SandboxError, match=r"AppArmor.*apparmor_restrict_unprivileged_userns=0"):
        Sandbox().require()


def test_a_bot_that_works_for_one_game_passes_its_check(sandbox, script):
    bot = script(load="games = 0", start="games += 1", turn="assert games == 1")
    findings = check(Entrant.parse(bot), probes()[:3], 60, 60, sandbox)
    assert [finding.reason for finding in findings] == ["", "", ""]


def test_each_game_has_a_new_process(sandbox, script, pairing):
    game = pairing(script(load="games = 0", start="games += 1", turn="assert games == 1"), "random")
    with GameSupervisor(60, sandbox) as supervisor:
        assert [outcome.forfeits for outcome in supervisor.play([game, game])] == [[], []]


def test_a_sandbox_that_breaks_is_no_forfeit(sandbox, pairing, tmp_path, monkeypatch):
    wrap_bwrap(tmp_path, monkeypatch, "echo 'bwrap: no space left' >&2; exit 1")
    with GameSupervisor(60, sandbox) as supervisor, pytest.raises(OSError, match="no space left"):
        supervisor.play_with(pairing("cmd:true", "random"), {})
