"""When a bot can't start, the message says why and what to type."""

import sys

import pytest

from azul.players.entrants.build import BuildError, build
from azul.players.entrants.entrant import Entrant
from azul.players.entrants.requirements import unmet
from azul.players.plugins.spec import SpecError, parse_spec
from tests.players.conftest import linux, posix
from tests.players.entrants.test_archive import LFS_POINTER


@posix
@pytest.mark.parametrize(
    ("command", "content", "mode", "says"),
    [
        ("./run", b"#!/bin/sh\r\necho\r\n", 0o755, "dos2unix ./run"),
        ("./run", b"#!/usr/bin/env sh\r\necho\r\n", 0o755, "CR LF"),
        ("./run", b"\xef\xbb\xbf#!/bin/sh\n", 0o755, "byte order mark"),
        ("./run", b"#!/bin/sh\n", 0o644, "chmod +x ./run"),
        ("./run", b"#!/home/ada/venv/bin/python\n", 0o755, "names /home/ada/venv/bin/python"),
        ("./run", b"#!/usr/bin/env python9\n", 0o755, "names python9, which is not on the PATH"),
        ("sh start.sh", b"", 0o755, "there is no start.sh"),
        ("~/run", b"", 0o755, "no shell runs"),
        ("./run", b"echo\n", 0o755, "a line #!"),
        ("./run", b"MZ\x90\0", 0o755, "a program for Windows"),
        ("run", b"#!/bin/sh\n", 0o755, "write ./run"),
        ("./Run", b"#!/bin/sh\n", 0o755, "but there is run"),
        ("./bot", b"", 0o755, "build it first"),
        ("no-such-runtime run", b"", 0o755, "not on the PATH"),
        ("DEPTH=2 ./run", b"#!/bin/sh\n", 0o755, "no shell runs"),
    ],
)
def test_a_command_that_will_not_start(play, tmp_path, command, content, mode, says):
    (tmp_path / "run").write_bytes(content)
    (tmp_path / "run").chmod(mode)
    [report] = play(Entrant("ada", parse_spec(f"cmd:{command}"), tmp_path), "random").forfeits
    assert says in report.detail


@pytest.mark.parametrize(
    ("load", "files", "says"),
    [
        ("import absent", {}, "pip install"),
        ("import absent", {"requirements_txt": "absent>=2"}, "asks for absent>=2"),
        (
            "import absent",
            {"requirements_txt": "absent", "bot_toml": f"bot = 'cmd:{sys.executable} bot.py'"},
            "requirements.txt",
        ),
        ("import helper", {"Helper_py": ""}, "the file is Helper.py"),
        ("from . import helper", {"helper_py": ""}, "write `import helper`"),
        ("import random; random.choice", {"random_py": ""}, "own random.py has the name"),
        ("open('C:\\\\ada\\\\net.txt')", {"net_txt": ""}, "its file is net.txt"),
        pytest.param("open('Net.txt')", {"net_txt": ""}, "its file is net.txt", marks=linux),
        ("open('net.txt')", {}, "it opens net.txt, which is not there"),
        ("open('\\u0432\\u0435\\u0441.txt')", {"ó√ß_txt": ""}, "in another encoding"),
        (
            "int(open('net.txt').read())",
            {"net_txt": LFS_POINTER, "bot_toml": "bot = 'bot.py'"},
            "net.txt is only a Git LFS pointer",
        ),
    ],
)
def test_an_import_or_a_data_file_that_goes_wrong(play, plugin, load, files, says):
    [report] = play(str(plugin(load=load, **files)), "random").forfeits
    assert says in report.detail


@pytest.mark.parametrize(
    ("text", "says"),
    [("./bot", "mean ./bot.py"), ("./bot.js", "cmd:./bot.js"), ("./ada", "no file or folder")],
)
def test_a_path_that_is_no_bot(tmp_path, monkeypatch, text, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").touch()
    (tmp_path / "bot.js").touch()
    with pytest.raises(SpecError, match=says):
        Entrant.parse(text)


@posix
def test_a_build_script_from_windows(tmp_path):
    (tmp_path / "make.sh").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    (tmp_path / "make.sh").chmod(0o755)
    with pytest.raises(BuildError, match="CR LF"):
        build(Entrant("ada", parse_spec("cmd:./bot"), tmp_path, "./make.sh"), None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_requirements_are_compared_with_what_is_installed(tmp_path, encoding):
    lines = ["# ours", "-i index", "Pluggy>=1 \\", "  --hash=x", "click<1", "gone; os_name == 'x'"]
    lines += ["", "extra  # for the search", "absent"]
    (tmp_path / "requirements.txt").write_bytes("\r\n".join(lines).encode(encoding))
    assert unmet(tmp_path) == ["click<1", "extra", "absent"]
    (info := tmp_path / "packages" / "extra-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: extra\nVersion: 1\n")
    assert unmet(tmp_path, tmp_path / "packages") == ["click<1", "absent"]
