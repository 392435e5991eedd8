"""Which identical files are a sign of copying."""

import asyncio

import pytest

from azul.league.folder import LeagueFolder
from azul.league.storage.opening import open_tables
from azul.league.submissions.identical import IdenticalFiles
from azul.league.submissions.versions import Versions
from azul.players.entrants.archive import EntryFile, read_path, write_zip
from azul.starters import LANGUAGES, create


def own(word):
    return EntryFile(word.encode() * 300)


@pytest.fixture
def shared(tmp_path):
    """Takes pairs of an entrant's id and its files. Archives are gone at the second look."""
    folder = LeagueFolder(tmp_path / "cup")
    folder.create()

    async def find(entries):
        async with open_tables(folder, None) as database:
            versions = Versions(database)
            handed_in = [await versions.add(n, write_zip(files), "", "") for n, files in entries]
            found = await IdenticalFiles(database).among(handed_in)
            await database.write(("DELETE FROM league_archives",))
            await (after_a_restart := IdenticalFiles(database)).load()
            assert await after_a_restart.among(handed_in) == found
            return found

    return lambda *entries: asyncio.run(find(entries))


def test_a_file_is_found_under_any_name_in_any_version_of_another_entrant(shared):
    found = shared(
        (1, {"search.py": own("a")}),
        (1, {"search.py": own("a"), "net.py": own("b")}),
        (1, {"search.py": own("c")}),
        (2, {"mine.py": own("a"), "lib/model.py": own("b")}),
        (2, {"mine.py": own("d")}),
    )
    assert found == {(3, 0): ["mine.py"], (3, 1): ["lib/model.py"]}


def test_what_many_were_given_is_no_sign(shared):
    files = {"handout.py": own("a"), "LICENSE": own("b")}
    assert not shared(*((entrant, files) for entrant in range(6)))


def test_the_files_of_a_starter_are_no_sign(shared, tmp_path):
    entries = []
    for language in LANGUAGES:
        create(tmp_path / language / "my-bot", language)
        files = read_path(tmp_path / language / "my-bot")
        on_windows = {path: EntryFile(f.data.replace(b"\n", b"\r\n")) for path, f in files.items()}
        entries += [(1, files), (2, files), (3, on_windows), (4, on_windows)]
    assert not shared(*entries)
