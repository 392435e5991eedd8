import subprocess
import sys
from pathlib import Path

import click
import pytest

from azul.cli import main

HERE = Path(__file__).parent
COMMANDS = main.list_commands(click.Context(main))


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


def test_the_python_api_and_the_command_line_keep_every_promise_and_make_none_by_accident():
    today = set(python(HERE / "surface.py", "--print").stdout.splitlines())
    promised = set((HERE / "surface.txt").read_text().splitlines())
    assert sorted(promised - today) == [], "released programs depend on these"
    assert sorted(today - promised) == [], "make these private, or run `make snapshot`"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_explains_each_option_and_gives_an_example(name):
    context = click.Context(main)
    command = main.get_command(context, name)
    assert f"azul {name}" in command.get_help(click.Context(command, info_name=name))
    assert [p.name for p in command.params if isinstance(p, click.Option) and not p.help] == []


def test_help_loads_no_engine_and_no_server():
    script = (
        "import sys; from azul.cli import main; main(['--help'], standalone_mode=False);"
        "print([m for m in ('azul.rules', 'grpc', 'rich', 'numpy') if m in sys.modules])"
    )
    assert python("-c", script).stdout.endswith("[]\n")


@pytest.mark.parametrize("arguments", [["nonsense"], ["--nonsense"], ["match", "--nonsense"]])
def test_a_mistyped_command_line_gets_one_line(run_azul, arguments):
    done = run_azul(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.splitlines()) == 1
    assert "nonsense" in done.stderr
