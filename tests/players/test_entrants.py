import pytest

from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.plugins.spec import SpecError, parse_spec


def test_entrants_get_short_distinct_names():
    texts = ["random", "random", "a/ada.py", "cmd:python3 -u b/ada.py", "cmd:./x --fast", "x:n=1"]
    names = [entrant.name for entrant in with_distinct_names(map(Entrant.parse, texts))]
    assert names == ["random", "random-2", "ada", "ada-2", "x", "x:n=1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_reads_as_editors_save_it(tmp_path, encoding):
    text = 'Name = "Åda\\u001b"\r\n\r\nbot = "cmd:./x"\r\nbuild = "make"\r\n'
    (tmp_path / "bot.toml").write_bytes(text.encode(encoding))
    assert Entrant.parse(str(tmp_path)) == Entrant("Åda", parse_spec("cmd:./x"), tmp_path, "make")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (None, "has no bot.toml"),
        ("", "needs a line such as"),
        ('bot = "x"\nbuidl = "make"', "did you mean build"),
        ("bot = 3", "bot must be text"),
        ("bot = cmd:x", "line 1"),
        ("bot = “cmd:x”", "use plain quotes"),
        ('bot = "x"\nbot = "y"', "give each key once$"),
        ("a." * 30_000 + "a=1", "more than 32 parts"),
        ("[" + '"\\"" . ' * 8000 + "a]", "more than 32 parts"),
        ("#" * 70_000, "larger than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_in_a_manifest_is_named(tmp_path, text, says):
    if text is not None:
        (tmp_path / "bot.toml").write_text(text, encoding="utf-8")
    with pytest.raises(SpecError, match=says):
        Entrant.parse(str(tmp_path))


@pytest.mark.parametrize("name", ["ada/bot.toml", "bot.toml.txt"])
def test_a_misplaced_manifest_is_pointed_out(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    with pytest.raises(SpecError, match=f"has no bot.toml, only {name}"):
        Entrant.parse(str(tmp_path))


@pytest.mark.parametrize(
    ("text", "meant"),
    [("ada", "./ada.py"), ("built", "cmd:./built"), ("python3 ada.py", '"cmd:python3 ada.py"')],
)
def test_a_misnamed_bot_gets_the_name_that_was_meant(tmp_path, text, meant):
    (tmp_path / "ada.py").touch()
    (tmp_path / "built").touch()
    with pytest.raises(SpecError, match=meant):
        Entrant("ada", parse_spec(text), tmp_path).verify()


def test_an_entrant_in_a_folder_can_be_named_on_a_command_line(play, script, tmp_path):
    command = script().rpartition(" ")[0] + " bot.py"
    entrant = Entrant("ada", parse_spec(command), tmp_path / "bot")
    assert play(entrant.argument, entrant).forfeits == []


def test_a_folder_takes_options_on_top_of_its_own(tmp_path):
    (tmp_path / "bot.toml").write_text(f'name = "ada"\nbot = "bot.py:a=1,b=2" # {"x." * 99}')
    entrant = Entrant.parse(f"{tmp_path}:b=3,path=x/y.py")
    assert entrant.spec == parse_spec("bot.py:a=1,b=3,path=x/y.py")
    assert entrant.name == "ada:b=3,path=x/y.py"
    assert Entrant.parse(entrant.argument).spec == entrant.spec
    assert Entrant.parse(str(tmp_path / "bot.toml")) == Entrant.parse(str(tmp_path))
    (tmp_path / "bot.toml").write_text('bot = "cmd:./x"')
    tuned = Entrant.parse(f"{tmp_path}:c=1.4")
    assert (tuned.spec.command, tuned.argument) == (["./x", "c=1.4"], f"{tmp_path}:c=1.4")
    with pytest.raises(SpecError, match="takes only options"):
        Entrant.parse(f"{tmp_path}:other")
