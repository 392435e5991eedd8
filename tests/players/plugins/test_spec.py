import random
from pathlib import Path

import pytest

from azul.players.plugins.spec import CommandSpec, FileSpec, PluginSpec, SpecError, parse_spec


@pytest.mark.parametrize(
    ("text", "spec"),
    [
        (" Greedy ", PluginSpec("greedy")),
        ("c:seconds=0.1,level=3", PluginSpec("c", (("seconds", "0.1"), ("level", "3")))),
        ("c:a=1:b=2", PluginSpec("c", (("a", "1"), ("b", "2")))),
        ("c:weights=1,2,3, b = x", PluginSpec("c", (("weights", "1,2,3"), ("b", "x")))),
        ("c:book=./open.py", PluginSpec("c", (("book", "./open.py"),))),
        ("./my bot.py", FileSpec(Path("my bot.py"))),
        ("a.py:deep", FileSpec(Path("a.py"), "deep")),
        ("a.py:depth=2", FileSpec(Path("a.py"), None, (("depth", "2"),))),
        ("a.py:deep:depth=2", FileSpec(Path("a.py"), "deep", (("depth", "2"),))),
        ("cmd:python 'my bot.py' -x", CommandSpec(("python", "my bot.py", "-x"))),
    ],
)
def test_a_specification_is_read_as_people_type_it(text, spec):
    assert parse_spec(text) == spec


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "not a bot"),
        ("./mybot", "cmd:COMMAND"),
        ("greedy:fast", "key=value"),
        ("c:a=1,a=2", "twice"),
        ("cmd:", "needs a command"),
        ("cmd:'open", "quotation"),
        ("x" * 5000, "at most"),
    ],
)
def test_a_malformed_specification_is_refused_with_the_cause(text, said):
    with pytest.raises(SpecError, match=said):
        parse_spec(text)


def test_any_text_is_refused_or_reads_back_as_the_same_specification():
    rng = random.Random(1)
    pieces = ["cmd:", "bot", "x", ".py", "./", "/", ":", ",", "=", " ", "'", "\\", "\0", "é", "1"]
    accepted = 0
    for _ in range(20_000):
        try:
            spec = parse_spec("".join(rng.choices(pieces, k=rng.randrange(9))))
        except SpecError:
            continue
        if isinstance(spec, FileSpec) and not spec.path.name:
            continue  # on Windows, //bot/x.py is a network share and no file
        accepted += 1
        assert parse_spec(str(spec)) == spec
    assert accepted > 1000
