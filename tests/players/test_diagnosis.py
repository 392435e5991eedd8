"""When a bot can't start, the message says why and what to type."""

import pytest

from azul.players.entrants.build import BuildError, build
from azul.players.entrants.entrant import Entrant
from azul.players.entrants.requirements import unmet
from azul.players.plugins.spec import parse_spec
from tests.players.conftest import posix


@posix
@pytest.mark.parametrize(
    ("command", "content", "mode", "says"),
    [
        ("./run", b"#!/bin/sh\r\necho\r\n", 0o755, "dos2unix ./run"),
        ("./run", b"#!/usr/bin/env sh\r\necho\r\n", 0o755, "CR LF"),
        ("./run", b"\xef\xbb\xbf#!/bin/sh\n", 0o755, "byte order mark"),
        ("./run", b"#!/bin/sh\n", 0o644, "chmod +x ./run"),
        ("./run", b"#!/home/ada/venv/bin/python\n", 0o755, "names /home/ada/venv/bin/python"),
        ("./run", b"echo\n", 0o755, "what runs ./run"),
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
        ("import helper", {"Helper_py": ""}, "the file is Helper.py"),
        ("from . import helper", {"helper_py": ""}, "write `import helper`"),
        ("import random; random.choice", {"random_py": ""}, "own random.py has the name"),
    ],
)
def test_an_import_that_goes_wrong(play, plugin, load, files, says):
    [report] = play(str(plugin(load=load, **files)), "random").forfeits
    assert says in report.detail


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
