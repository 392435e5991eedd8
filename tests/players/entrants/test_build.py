"""When a build runs, and how much it may write."""

import pytest

from azul.players.entrants import build as building
from azul.players.entrants.build import BuildError, build
from azul.players.entrants.entrant import Entrant
from azul.players.entrants.last_build import LastBuild
from azul.starters import LANGUAGES, create
from tests.players.conftest import posix

pytestmark = posix


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "ada").mkdir()
    (tmp_path / "ada/source").write_text("first")
    return tmp_path / "ada"


def builds(folder, command="cp source bot", sandbox=None):
    """Whether `build` runs the command now."""
    if not (folder / "bot.toml").exists():
        (folder / "bot.toml").write_text(f'bot = "cmd:./bot"\nbuild = "echo >> runs; {command}"')
    before = (folder / "runs").exists() and (folder / "runs").read_text()
    build(Entrant.from_folder(folder), sandbox)
    return (folder / "runs").read_text() != before


def test_a_folder_is_built_again_only_after_a_change(folder, monkeypatch):
    assert [builds(folder), builds(folder)] == [True, False]
    (folder / "source").write_text("other")
    assert [builds(folder), builds(folder)] == [True, False]
    (folder / "bot").unlink()
    assert [builds(folder), builds(folder)] == [True, False]
    monkeypatch.setenv("CFLAGS", "-O0")
    assert builds(folder)
    assert (folder / "bot").read_text() == "other"


@pytest.mark.parametrize("how", ["command", "include", "absolute", "link"])
def test_a_build_that_may_read_outside_its_folder_always_runs(folder, how):
    shared = folder.parent / "shared.h"
    shared.write_text("")
    texts = {"include": '#include "../shared.h"', "absolute": f"CFLAGS = -I{folder.parent}"}
    (folder / "source").write_text(texts.get(how, ""))
    if how == "link":
        (folder / "shared.h").symlink_to(shared)
    command = "cp ../shared.h bot" if how == "command" else "cp source bot"
    assert [builds(folder, command), builds(folder, command)] == [True, True]


def test_a_file_that_is_saved_during_a_build_is_built_the_next_time(folder):
    during = LastBuild(folder, "make", sandboxed=False)
    (folder / "source").write_text("saved meanwhile")
    during.renew()
    assert not LastBuild(folder, "make", sandboxed=False).holds()


def test_a_build_that_failed_runs_again(folder):
    for _ in range(2):
        with pytest.raises(BuildError):
            builds(folder, "false")


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_starter_looks_as_if_it_read_outside_its_folder(folder, language):
    create(folder / "starter", language)
    command = Entrant.from_folder(folder / "starter").build or ""
    LastBuild(folder / "starter", command, sandboxed=False).renew()
    assert LastBuild(folder / "starter", command, sandboxed=False).holds()


def test_a_build_in_the_sandbox_is_stopped_when_it_passes_its_room(folder, sandbox, monkeypatch):
    monkeypatch.setattr(building, "ROOM_MB", 2)
    with pytest.raises(BuildError, match="it wrote over 2 MB"):
        builds(folder, "for n in 1 2 3; do head -c 1M /dev/urandom > $n; done; sleep 60", sandbox)
