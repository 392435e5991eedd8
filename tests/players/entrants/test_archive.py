import io
import os
import random
import stat
import struct
import tracemalloc
import zipfile
import zlib

import pytest

from azul.players.entrants.archive import (
    ArchiveError,
    ArchiveLimits,
    read_path,
    read_stored,
    read_upload,
    unpack,
    write_folder,
    write_zip,
)
from azul.players.entrants.entrant import Entrant
from tests.players.conftest import posix

BOT = {"bot.toml": 'bot = "bot.py"', "bot.py": "pass", "data/table.txt": "1"}
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{0:064}\nsize 9\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    "files",
    [
        {f"ada/final/{name}": text for name, text in BOT.items()} | {"notes.docx": "", "ada/": ""},
        BOT | {"__MACOSX/._bot.py": "", ".DS_Store": "", ".git/HEAD": "", "._bot.toml": ""},
        BOT | {"env/pyvenv.cfg": "", link("env/bin/python"): "/usr/bin/python3"},
        {"ada\\" + name.replace("/", "\\"): text for name, text in BOT.items()},
        {name.replace("bot.toml", "./Bot.TOML"): text for name, text in reversed(BOT.items())},
    ],
)
def test_an_archive_as_people_make_it_is_the_same_entry_as_a_clean_one(files):
    assert read_upload(zipped(files)) == read_upload(zipped(BOT))


@pytest.mark.parametrize("name", ["my bot.py", "בוט.py", "cmd.py"])
def test_a_lone_python_file_gets_its_manifest(tmp_path, name):
    (tmp_path / name).write_text("pass")
    (tmp_path / "a.zip").write_bytes(zipped({f"work/{name}": "pass", "work/lib/more.py": ""}))
    for number, source in enumerate([name, "a.zip"]):
        unpack(tmp_path / source, tmp_path / str(number))
        assert Entrant.from_folder(tmp_path / str(number)).file.read_text() == "pass"


@posix
def test_a_script_from_windows_can_be_run(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(BOT | {"run.sh": "#!/bin/sh\n"}))
    unpack(tmp_path / "a.zip", tmp_path / "out")
    assert os.access(tmp_path / "out/run.sh", os.X_OK)
    assert not os.access(tmp_path / "out/bot.py", os.X_OK)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (BOT | {"../up.py": ""}, "reaches outside"),
        (BOT | {"a\\..\\..\\up.py": ""}, "reaches outside"),
        (BOT | {"/top.py": ""}, "reaches outside"),
        (BOT | {"C:\\top.py": ""}, "reaches outside"),
        (BOT | {link("data/more"): "../.."}, "is a link"),
        (BOT | {"./bot.py": ""}, "twice"),
        (BOT | {"data": ""}, "both a file and a folder"),
        (BOT | {"a/" * 40 + "b": ""}, "too deep"),
        (BOT | {"a" * 300: ""}, "too long"),
        (BOT | {"a\x1b[2J": ""}, "a character"),
        (BOT | {"big": "0" * 3_000_000}, "unpacks to 2.9 MB.*'big'"),
        (BOT | {"noise": random.Random(1).randbytes(1_100_000)}, "archive is too large"),
        (BOT | {str(number): "" for number in range(20)}, "too many files"),
        ({"a/bot.toml": "", "b/bot.toml": ""}, "several bots"),
        ({"a.py": "", "b.py": ""}, "several Python files"),
        ({"bot.toml.txt": "", "main.go": ""}, "rename it"),
        ({"main.go": ""}, "has no bot.toml"),
        ({}, "no file"),
        (BOT | {"net.npy": LFS_POINTER}, "'net.npy' is only a Git LFS pointer"),
    ],
)
def test_a_bad_archive_is_refused_with_its_cause(files, cause):
    with pytest.raises(ArchiveError, match=cause):
        read_upload(zipped(files), limits=ArchiveLimits(packed_mb=1, unpacked_mb=2, files=20))


def test_a_compression_with_no_bound_on_memory_is_refused():
    with pytest.raises(ArchiveError, match="Deflate"):
        read_upload(zipped(BOT, zipfile.ZIP_BZIP2))


def test_an_archive_that_lies_about_a_size_is_not_unpacked():
    size = 20_000_000
    data = zipped({"bot.py": "0" * size}).replace(struct.pack("<I", size), struct.pack("<I", 9))
    tracemalloc.start()
    with pytest.raises(ArchiveError, match="damaged"):
        read_upload(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < size / 10


def test_damage_anywhere_gives_a_refusal_and_no_other_error():
    rng, whole, refused = random.Random(1), zipped(BOT), 0
    for _ in range(2000):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            read_upload(bytes(data))
        except ArchiveError:
            refused += 1
    assert refused > 500


@posix
def test_a_folder_is_packed_without_its_caches_and_reaches_nothing_outside(tmp_path):
    folder = tmp_path / "ada"
    for name, text in (BOT | {"target/CACHEDIR.TAG": "", "target/bot": "", ".git/a": ""}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    assert read_path(folder).keys() == BOT.keys()
    (tmp_path / "other").write_text("")
    (folder / "link").symlink_to(tmp_path / "other")
    with pytest.raises(ArchiveError, match="reaches outside"):
        read_path(folder)


def unpacked(tmp_path, data):
    """As a league stores the archive, and later unpacks it."""
    write_folder(read_stored(write_zip(read_upload(data))), tmp_path / "out")
    return tmp_path / "out"


def test_files_keep_the_order_of_their_times(tmp_path):
    minutes = {"table.h": 1, "z.c": 2, "z.o": 3, "a.c": 4, "a.o": 4, "table.txt": 5}
    files = {zipfile.ZipInfo(name, (2099, 1, 1, 0, at, 0)): "" for name, at in minutes.items()}
    folder = unpacked(tmp_path, zipped(BOT | files))
    times = {name: (folder / name).stat().st_mtime for name in minutes}
    assert sorted(times, key=times.get) == ["table.h", "z.c", "z.o", "a.o", "a.c", "table.txt"]
    assert len(set(times.values())) == len(times)
    assert max(times.values()) < folder.stat().st_mtime


def test_an_empty_folder_is_kept(tmp_path):
    folder = unpacked(tmp_path, zipped(BOT | {"build/": "", "data/": ""}))
    assert list((folder / "build").iterdir()) == []
    assert read_path(folder).keys() == {*BOT, "build/"}


def test_a_name_is_the_one_that_its_author_typed_on_any_system():
    windows, written = zipfile.ZipInfo("QQQQ.txt"), "веса.txt".encode("cp866")
    field = struct.pack("<BI", 1, zlib.crc32(written)) + "веса.txt".encode()
    windows.extra = struct.pack("<HH", 0x7075, len(field)) + field
    data = zipped(BOT | {windows: "", "ero\u0308ffnung.txt": ""}).replace(b"QQQQ.txt", written)
    assert read_upload(data).keys() == {*BOT, "веса.txt", "er\xf6ffnung.txt"}


@posix
def test_a_link_to_a_folder_of_the_entry_stands_for_that_folder(tmp_path):
    folder = unpacked(tmp_path, zipped(BOT))
    (folder / "tables").symlink_to("data")
    assert read_path(folder).keys() == {*BOT, "tables/table.txt"}
    (folder / "data/up").symlink_to("..")
    with pytest.raises(ArchiveError, match="a link to a folder that it lies in"):
        read_path(folder)
