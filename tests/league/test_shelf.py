"""A version's files on a machine, the league's packages, and what is kept of a refusal."""

import asyncio
import hashlib
import os
import tarfile
import time
import zipfile
from dataclasses import replace

import pytest

from azul.league.errors import LeagueError
from azul.league.folder import LeagueFolder
from azul.league.storage.opening import open_tables
from azul.league.submissions import pruning
from azul.league.submissions.packages import AllowedPackages
from azul.league.submissions.shelf import Shelf
from azul.league.submissions.versions import DAY_SECONDS, Versions
from azul.players.entrants.archive import ArchiveError, read_upload, write_zip
from azul.v1 import league_pb2 as pb
from tests.league.support import zipped

BUILT = {"bot.toml": 'build = "cp source bot"\nbot = "cmd:./bot"', "source": "the program"}


@pytest.fixture
def shelf(tmp_path, sandbox):
    return Shelf(tmp_path / "shelf", sandbox, (), 60.0)


def place(shelf, files):
    archive = write_zip(read_upload(zipped(files)))
    reference = shelf.reference("ada", hashlib.sha256(archive).hexdigest())
    return shelf.place(reference, lambda _: archive).folder


def test_a_version_is_built_once_and_again_if_a_file_of_it_is_lost(shelf):
    program = place(shelf, BUILT) / "bot"
    built = program.stat().st_ctime_ns
    assert (place(shelf, BUILT) / "bot").stat().st_ctime_ns == built
    program.write_text("")
    assert (place(shelf, BUILT) / "bot").read_text() == "the program"


@pytest.mark.slow
def test_a_built_version_is_whole_after_a_power_cut(shelf, disk):
    name = place(replace(shelf, root=disk.path / "shelf"), BUILT).name
    assert (disk.cut_power() / "shelf" / name / "bot").read_text() == "the program"


def test_what_has_not_played_for_a_day_is_cleared_out(shelf):
    kept, unused, cut_off, recent = (place(shelf, BUILT | {"n": n}) for n in "1234")
    for folder in (kept, unused):
        os.utime(folder.with_suffix(".ready"), (0, time.time() - 2 * DAY_SECONDS))
    cut_off.with_suffix(".ready").unlink()
    shelf.clear_out({kept.name})
    assert {path for path in shelf.root.iterdir() if path.is_dir()} == {kept, recent}


def test_only_the_archives_of_old_refusals_are_dropped(tmp_path):
    folder = LeagueFolder(tmp_path)
    folder.create()
    refusal = [pb.BotFailure(problem="it crashed")]
    handed_in = [(b"old", refusal), (b"good", []), (b"good", refusal), (b"new", refusal)]

    async def left():
        async with open_tables(folder, None) as database:
            versions = Versions(database)
            for archive, failures in handed_in:
                await versions.conclude(await versions.add(1, archive, "", ""), failures)
            long_ago = time.time() - (pruning.REFUSED_ARCHIVE_DAYS + 1) * DAY_SECONDS
            age = "UPDATE league_versions SET submitted = $1 WHERE id < 3"
            await database.write((age, long_ago))
            await pruning.drop_refused_archives(database)
            return {data for (data,) in await database.rows("SELECT data FROM league_archives")}

    assert asyncio.run(left()) == {b"good", b"new"}


@pytest.mark.parametrize(
    ("files", "refusal"),
    [
        ({"bot.py": "import os, numpy.linalg as la, azul\nfrom json import loads"}, None),
        ({"bot.py": "import os, jinja2"}, "bot.py imports jinja2"),
        ({"bot.py": "from lib import net", "lib/net.py": " from rich.x import y"}, "imports rich"),
        ({"bot.toml": "bot = 'cmd:python3 go.py'", "go.py": "import rich"}, "go.py imports rich"),
        ({"bot.py": "", "train.py": "import jinja2"}, None),
        ({"bot.py": "import rich", "rich.py": ""}, None),
    ],
)
def test_a_package_that_is_not_allowed_is_refused_also_when_it_is_not_declared(files, refusal):
    entry = read_upload(zipped(files))
    AllowedPackages.from_pinned(["azul-arena==1", "numpy==2", "Jinja2==3", "rich==1"]).check(entry)
    if refusal:
        with pytest.raises(ArchiveError, match=f"{refusal}, which this league does not allow"):
            AllowedPackages(None).check(entry)
    else:
        AllowedPackages(None).check(entry)


@pytest.mark.slow
def test_packages_come_from_their_index_and_one_that_fails_is_named(shelf, tmp_path, monkeypatch):
    index = tmp_path / "index"
    for name in ("tilekit", "oldlearn"):
        (index / name).mkdir(parents=True)
    with zipfile.ZipFile(index / "tilekit/tilekit-1.0+cpu-py3-none-any.whl", "w") as wheel:
        about = "tilekit-1.0+cpu.dist-info"
        wheel.writestr(
            f"{about}/METADATA", "Metadata-Version: 2.1\nName: tilekit\nVersion: 1.0+cpu"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")
    (source := tmp_path / "oldlearn-1.0").mkdir()
    backend = '[build-system]\nrequires = []\nbuild-backend = "old"\nbackend-path = ["."]'
    (source / "pyproject.toml").write_text(backend)
    (source / "old.py").write_text("raise SystemExit('install newlearn instead')")
    with tarfile.open(index / "oldlearn/oldlearn-1.0.tar.gz", "w:gz") as sdist:
        sdist.add(source, source.name)
    for file in list(index.glob("*/*")):
        (file.parent / "index.html").write_text(f'<a href="{file.name}">{file.name}</a>')
    for variable in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX"):
        monkeypatch.setenv(variable, source.as_uri())  # so that nothing is asked of the network

    shelf = replace(shelf, requirements=("tilekit",), index=index.as_uri())
    shelf.stock()
    assert "tilekit==1.0+cpu" in AllowedPackages(shelf.packages).pinned
    with pytest.raises(LeagueError, match=r"oldlearn.*install newlearn instead"):
        replace(shelf, requirements=("tilekit", "oldlearn")).stock()
