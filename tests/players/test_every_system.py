"""The commands work, keep their deadlines and leave no process behind, on Windows as elsewhere."""

import json
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress

import pytest

from azul.players.entrants.build import build
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import parse_spec
from azul.testing import ServerProcess

AZUL = (sys.executable, "-m", "azul")
SHORT = ("--rules", "max_rounds=1", "--startup-seconds", "60")


class Stray:
    """`code` starts a process that stays connected to us for as long as it lives, and hangs."""

    def __init__(self, listener):
        self._listener = listener
        lives = f"import socket; socket.create_connection({listener.getsockname()}).recv(1)"
        self.code = f"import subprocess; subprocess.run([sys.executable, '-Sc', {lives!r}])"

    def await_start(self):
        self._connection = self._listener.accept()[0]

    def await_end(self):
        with self._connection, suppress(ConnectionResetError):
            self._connection.settimeout(60)
            assert self._connection.recv(1) == b""


@pytest.fixture
def stray():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        yield Stray(listener)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["installed", "folder"])
def test_a_deadline_ends_all_that_a_bot_started(installed, plugin, run_azul, stray, form):
    bot = installed(turn=stray.code) if form == "installed" else plugin(turn=stray.code)
    done = run_azul("match", bot, "random", *SHORT, "--seconds", 3, "--json")
    assert [forfeit["reason"] for forfeit in json.loads(done.stdout)["forfeits"]] == ["timeout"]
    stray.await_start()
    stray.await_end()


def test_a_killed_runner_leaves_no_process(plugin, stray):
    command = [*AZUL, "match", plugin(turn=stray.code), "random", *SHORT, "--seconds", "600"]
    with subprocess.Popen(command) as runner:
        try:
            stray.await_start()
        finally:
            runner.kill()
    stray.await_end()


@pytest.mark.slow
def test_a_tournament_that_was_killed_resumes(plugin, run_azul, stray, tmp_path):
    hangs_once = "if turn.seat and not os.path.exists('../hung'):\n    os.mkdir('../hung'); "
    cup = ["tournament", plugin(turn=hangs_once + stray.code), "random", *SHORT, "--seconds", "600"]
    cup += ["--games", "4", "--workers", "1", "--out", tmp_path / "cup", "--json"]
    with subprocess.Popen([*AZUL, *cup]) as runner:
        try:
            stray.await_start()
        finally:
            runner.kill()
    stray.await_end()
    summary = json.loads(run_azul(*cup, errors="replace").stdout)
    assert (summary["finished"], summary["games"]) == (True, 4)
    assert not any(row["forfeits"] for row in summary["standings"])


@pytest.mark.slow
def test_a_server_hosts_bots_keeps_their_deadlines_and_leaves_no_process(
    installed, stray, tmp_path
):
    installed(turn=stray.code)
    with ServerProcess("--max-think-seconds", 3, data=tmp_path / "data") as server:
        with server.client() as client:
            for bots, forfeits in ((["greedy", "random"], 0), (["ada", "random"], 1)):
                match = client.create_match(2, bots=bots, rules="max_rounds=1")
                *_, last = client.watch(match.id)
                assert len(last.event.ended.result.forfeits) == forfeits
            stray.await_start()
            stray.await_end()
            client.create_match(2, bots=["ada", "random"])
        stray.await_start()
        server.kill()
        stray.await_end()


@pytest.mark.slow
def test_the_table_is_served_with_the_right_types(tmp_path):
    """A browser runs a module only if its type is right, and Windows may register another."""
    command = [*AZUL, "web", "--port", "0", "--no-browser", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert browser.open(url).headers.get_content_type() == "text/html"
            script = browser.open(url + "js/api/client.js")
            assert script.headers.get_content_type() == "text/javascript"
            headers = {"content-type": "application/json"}
            call = urllib.request.Request(url + "azul.v1.BotService/ListBots", b"{}", headers)
            assert "greedy" in [bot["name"] for bot in json.load(browser.open(call))["bots"]]
        finally:
            server.kill()


@pytest.mark.slow
def test_the_python_starter_goes_through_every_command(run_azul, tmp_path):
    def azul(*arguments):
        done = run_azul(*arguments, cwd=tmp_path, timeout=280, errors="replace")
        assert done.returncode == 0, done.stderr
        return done.stdout

    azul("new-bot", "my bots/Łucja", "--lang", "python")
    bot, limits = "./my bots/Łucja", (*SHORT, "--seconds", 60)
    assert "passes" in azul("check", bot, "--seats", 2, *limits)
    azul("match", bot, "random", *limits, "--record", "game.txt", "--logs", "logs.jsonl")
    assert json.loads(azul("replay", "game.txt", "--json"))["players"] == ["Łucja", "random"]
    assert json.loads(azul("ask", bot, "game.txt", "--move", 1, *limits[2:], "--json"))["move"]
    azul("duel", bot, "random", *limits, "--games", 2, "--workers", 1)
    entrants = f"[[entrant]]\nfolder = '{bot}'\n[[entrant]]\nbot = 'random'\n"
    (tmp_path / "cup.toml").write_text(entrants, encoding="utf-8")
    cup = ("tournament", "cup.toml", *limits, "--games", 2, "--workers", 1, "--out", "cup")
    azul(*cup)
    standings = json.loads(azul(*cup, "--json"))["standings"]
    assert {row["name"]: row["forfeits"] for row in standings} == {"Łucja": 0, "random": 0}
    azul("tournament", "cup", "--verify")


def test_a_build_runs_each_of_its_lines_in_its_folder(tmp_path):
    (folder := tmp_path / "my bot").mkdir()
    lines = [f'''"{sys.executable}" -S -c "open('{name}', 'w')"''' for name in ("a b", "c")]
    build(Entrant("ada", parse_spec("cmd:./bot"), folder, "\n".join(lines)), None)
    assert sorted(path.name for path in folder.iterdir()) == ["a b", "c"]


def test_outside_linux_the_sandbox_says_so_in_one_line():
    pretend = "import sys, azul.cli.commands.match as match; sys.platform = 'darwin'"
    command = [sys.executable, "-c", f"{pretend}; match.command()"]
    command = command if sys.platform == "linux" else [*AZUL, "match"]
    done = subprocess.run([*command, "random", "random", "--sandbox"], capture_output=True)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert b"needs Linux" in line


@pytest.mark.skipif(sys.platform == "win32", reason="Windows shares memory by name")
def test_memory_is_shared_on_a_python_that_lacks_memfd_create(monkeypatch):
    from azul.players.processes.posix import memory_file

    monkeypatch.delattr("os.memfd_create", raising=False)
    with memory_file() as file:
        file.write(b"kept")
        file.seek(0)
        assert file.read() == b"kept"
