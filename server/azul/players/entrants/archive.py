"""Reads and writes an entry as a zip archive. An archive comes from a stranger, so nothing in it
is trusted: not its names, not its sizes and not the kinds of its files.
"""

import io
import os
import re
import stat
import struct
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from azul.players.entrants.diagnosis import LFS_ADVICE, is_lfs_pointer
from azul.players.entrants.entrant import MANIFEST
from azul.players.plugins.spec import SpecError

_MIB = 2**20
_MAX_LISTED = 50_000  # entries of any kind, also those that are dropped
_MAX_DEPTH = 32
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 1024
_CLUTTER = {"__macosx", "__pycache__", ".git", ".ds_store", "thumbs.db", "desktop.ini"}
# A folder that holds one of these is a virtual environment, or a cache such as Cargo's `target`.
_MARKS_OF_CLUTTER = ("pyvenv.cfg", "CACHEDIR.TAG")
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
_UNIX = 3
_UNICODE_PATH_FIELD = 0x7075
_YEAR_2000 = 946_684_800
_COMPILED_SUFFIXES = (".o", ".obj", ".a", ".so", ".class", ".jar", ".exe", ".gch")


class ArchiveError(SpecError):
    """The archive is refused. The text tells its author why."""


@dataclass(frozen=True)
class ArchiveLimits:
    packed_mb: int = 32
    unpacked_mb: int = 128
    files: int = 5000

    def check_packed(self, size: int) -> None:
        if size > self.packed_mb * _MIB:
            raise ArchiveError(
                f"the archive is too large: it has {size / _MIB:,.1f} MB,"
                f" and the limit is {self.packed_mb} MB"
            )

    def check_contents(self, sizes: dict[str, int]) -> None:
        if len(sizes) > self.files:
            raise ArchiveError(f"the entry has too many files: the limit is {self.files:,}")
        if (total := sum(sizes.values())) > self.unpacked_mb * _MIB:
            largest = max(sizes, key=sizes.__getitem__)
            raise ArchiveError(
                f"the entry is too large: it unpacks to {total / _MIB:,.1f} MB, and the limit is"
                f" {self.unpacked_mb} MB. Its largest file is {_shown(largest)}"
            )


@dataclass(frozen=True)
class EntryFile:
    """`modified` only tells which of an entry's files is newer. Equal files may differ in it."""

    data: bytes
    executable: bool = False
    modified: int = field(default=0, compare=False)


# An entry's files by their paths in its folder, with `/` between the parts. An empty folder is
# there too, with `/` at its end.
Files = dict[str, EntryFile]

DEFAULT_LIMITS = ArchiveLimits()


def unpack(archive: Path, into: Path, limits: ArchiveLimits = DEFAULT_LIMITS) -> None:
    """Makes the new folder `into` from a zip file, ready for `Entrant.from_folder`."""
    write_folder(read_path(archive, limits), into)


def read_path(
    path: Path,
    limits: ArchiveLimits = DEFAULT_LIMITS,
    leave_out: Callable[[Path], bool] = lambda _: False,
) -> Files:
    """The entry that a folder, a zip file or a lone Python file holds.

    `leave_out` is asked about each file and folder within a folder.
    """
    if path.is_dir():
        return _as_entry(_read_folder(path, limits, leave_out))
    if not stat.S_ISREG(path.stat().st_mode):
        raise ArchiveError(f"{path} is not a folder or a plain file")
    limits.check_packed(path.stat().st_size)
    return read_upload(path.read_bytes(), path.name, limits)


def read_upload(data: bytes, filename: str = "", limits: ArchiveLimits = DEFAULT_LIMITS) -> Files:
    """The entry that a zip holds. If `filename` ends in `.py`, the data is that lone file."""
    limits.check_packed(len(data))
    if filename.lower().endswith(".py"):
        return _as_entry({_safe_path(filename): EntryFile(data)})
    # Listing takes seconds if there are very many entries, so count their signatures first.
    if data.count(b"PK\x01\x02") > _MAX_LISTED:
        raise ArchiveError(f"the entry has too many files: the limit is {limits.files:,}")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = _members(archive)
            limits.check_contents({path: member.file_size for path, member in members.items()})
            return _as_entry({path: _read(archive, member) for path, member in members.items()})
    except ArchiveError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise ArchiveError(f"this is not a zip archive, or it is damaged: {error}") from None


def read_stored(data: bytes) -> Files:
    """What `write_zip` wrote, as it is. It was held to the rules for an entry when it came in."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {member.filename: _read(archive, member) for member in archive.infolist()}


def write_zip(files: Files) -> bytes:
    """The files as an archive. Of when and where they were made, it keeps only their order."""
    packed, times = io.BytesIO(), _times(files)
    with zipfile.ZipFile(packed, "w") as archive:
        for path, file in sorted(files.items()):
            member = zipfile.ZipInfo(path, time.gmtime(times[path])[:6])
            member.create_system = _UNIX
            mode = stat.S_IFDIR | 0o755 if path.endswith("/") else stat.S_IFREG | _mode(file)
            member.external_attr = mode << 16
            archive.writestr(member, file.data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def write_folder(files: Files, into: Path) -> None:
    """`into` must not exist, so that no link in it can lead a file elsewhere."""
    into.mkdir(parents=True)
    for path, modified in _times(files).items():
        (into / path.rpartition("/")[0]).mkdir(parents=True, exist_ok=True)
        if not path.endswith("/"):
            (into / path).write_bytes(files[path].data)
            (into / path).chmod(_mode(files[path]))
            os.utime(into / path, (modified, modified))


def _times(files: Files) -> dict[str, int]:
    """Times long past and in the author's order, so that `make` remakes what it would at home.

    A zip tells time only to two seconds, so in a tie what is compiled counts as the older.
    """
    ages = {
        path: (file.modified, not path.endswith(_COMPILED_SUFFIXES) and file.data[:4] != b"\x7fELF")
        for path, file in files.items()
    }
    times = {age: _YEAR_2000 + 2 * rank for rank, age in enumerate(sorted(set(ages.values())))}
    return {path: times[age] for path, age in ages.items()}


def _mode(file: EntryFile) -> int:
    return 0o755 if file.executable else 0o644


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The files worth keeping, by their safe paths. It unpacks nothing."""
    listed = [(_safe_path(_name_of(member)), member) for member in archive.infolist()]
    marks = (path for path, _ in listed if path.endswith(_MARKS_OF_CLUTTER))
    marked = {path.rpartition("/")[0] for path in marks} - {""}
    filled = {path.rpartition("/")[0] for path, _ in listed}
    members: dict[str, zipfile.ZipInfo] = {}
    for path, member in listed:
        if not path or _is_clutter(path) or (marked and not marked.isdisjoint(_folders_of(path))):
            continue
        if member.filename.endswith(("/", "\\")):
            if path in filled or path in marked:
                continue
            path += "/"
        if stat.S_ISLNK(member.external_attr >> 16):
            raise ArchiveError(
                f"{_shown(path)} is a link, which could reach outside the entry's folder:"
                " put the file itself there"
            )
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise ArchiveError("the archive has a password: make it again without one")
        # Python unpacks the other methods with no bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ArchiveError("the archive has an unusual compression: make it again with Deflate")
        if members.setdefault(path, member) is not member:
            raise ArchiveError(f"the archive holds {_shown(path)} twice")
    return members


def _name_of(member: zipfile.ZipInfo) -> str:
    """Without the flag that says so, macOS writes UTF-8, and Windows may add it in a field."""
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            written, fields = member.orig_filename.encode("cp437"), member.extra
            for_this_name = struct.pack("<BI", 1, zlib.crc32(written))
            while len(fields) >= 4:
                kind, size = struct.unpack_from("<HH", fields)
                if kind == _UNICODE_PATH_FIELD and fields[4:9] == for_this_name:
                    return fields[9 : 4 + size].decode()
                fields = fields[4 + size :]
            return written.decode()
    return member.filename


def _safe_path(name: str) -> str:
    """The name as a path inside the entry's folder. Windows may write backslashes.

    macOS may write `ö` as `o` and a mark, where a program that opens the file has one letter.
    """
    name = unicodedata.normalize("NFC", name) if len(name) <= _MAX_PATH_BYTES else name
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or any(re.match(r"\w:", p) for p in path.parts):
        raise ArchiveError(f"{_shown(name)} reaches outside the entry's folder")
    if re.search("[\0-\x1f\ud800-\udfff]", name.removesuffix("Icon\r")):
        raise ArchiveError(f"{_shown(name)} has a character that a file's name can't have")
    too_long = any(len(part.encode()) > _MAX_NAME_BYTES for part in path.parts)
    if too_long or len(path.parts) > _MAX_DEPTH or len(name.encode()) > _MAX_PATH_BYTES:
        raise ArchiveError(f"the path {_shown(name)} is too long or too deep")
    return "/".join(path.parts)


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> EntryFile:
    with archive.open(member) as file:
        # With no size, `read` would unpack all that is there, whatever the archive has declared.
        data = file.read(member.file_size + 1)
    modified = int("".join(f"{part:02}" for part in member.date_time))
    return _entry_file(data, member.external_attr >> 16, modified)


def _entry_file(data: bytes, mode: int, modified: int) -> EntryFile:
    """Windows keeps no modes, so a script or a program is also known by its first bytes."""
    marked = bool(mode & stat.S_IXUSR) and not stat.S_ISDIR(mode)
    return EntryFile(data, marked or data.startswith((b"#!", b"\x7fELF")), modified)


def _read_folder(folder: Path, limits: ArchiveLimits, leave_out: Callable[[Path], bool]) -> Files:
    """A link stands for the file or the folder that it leads to, which must be the entry's own."""
    root = folder.resolve()
    found: dict[str, Path] = {}
    empty: Files = {}
    folders = [root]
    while folders and len(found) + len(empty) <= limits.files:
        inside = sorted((parent := folders.pop()).iterdir())
        if not inside and parent != root:
            empty[f"{_safe_path(parent.relative_to(root).as_posix())}/"] = EntryFile(b"")
        for file in inside:
            path, real = file.relative_to(root).as_posix(), Path(os.path.realpath(file))
            marked = any(os.path.lexists(file / mark) for mark in _MARKS_OF_CLUTTER)
            if marked or _is_clutter(path) or leave_out(file):
                continue
            if not real.is_relative_to(root):
                why = "is a link that reaches outside the entry's folder"
                raise ArchiveError(f"{_shown(path)} {why}")
            if real.is_dir() and parent.resolve().is_relative_to(real):
                raise ArchiveError(f"{_shown(path)} is a link to a folder that it lies in")
            if real.is_dir():
                _safe_path(path)  # links can make a folder endlessly deep
                folders.append(file)
            elif real.is_file() and found.setdefault(_safe_path(path), file) != file:
                raise ArchiveError(f"the folder holds {_shown(path)} twice")
    stats = {path: file.stat() for path, file in found.items()}
    limits.check_contents({path: s.st_size for path, s in stats.items()} | dict.fromkeys(empty, 0))
    return empty | {
        path: _entry_file(found[path].read_bytes(), s.st_mode, s.st_mtime_ns)
        for path, s in stats.items()
    }


def _is_clutter(path: str) -> bool:
    parts = path.lower().split("/")
    made_by_macos = parts[-1].startswith("._") or parts[-1] == "icon\r"
    return made_by_macos or not _CLUTTER.isdisjoint(parts) or "node_modules/.bin/" in path


def _folders_of(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def _as_entry(files: Files) -> Files:
    """Finds the bot's own folder among the files, and gives a lone Python bot its manifest."""
    if all(path.endswith("/") for path in files):
        raise ArchiveError("the entry holds no file")
    if pointers := [path for path, file in files.items() if is_lfs_pointer(file.data)]:
        raise ArchiveError(f"{_shown(min(pointers))} {LFS_ADVICE}")
    if clash := files.keys() & {folder for path in files for folder in _folders_of(path)}:
        raise ArchiveError(f"{_shown(min(clash))} is both a file and a folder")
    if manifest := _topmost(files, re.escape(MANIFEST), "bots"):
        inside = _beside(manifest, files)
        inside[MANIFEST] = inside.pop(manifest.rpartition("/")[2])  # it may be Bot.toml
        return inside
    if misnamed := _topmost(files, re.escape(MANIFEST) + r"\.\w+", "bots"):
        raise ArchiveError(f"the entry has no {MANIFEST}, only {_shown(misnamed)}: rename it")
    script = _topmost(files, r"bot\.py", "bots") or _topmost(files, r"[^/]+\.py", "Python files")
    if script is None:
        raise ArchiveError(
            f'the entry has no {MANIFEST}: add one, with a line such as bot = "bot.py" or'
            ' bot = "cmd:./mybot"'
        )
    name = script.rpartition("/")[2].replace('"', '\\"')
    return _beside(script, files) | {MANIFEST: EntryFile(f'bot = "./{name}"\n'.encode())}


def _topmost(files: Files, name: str, kind: str) -> str | None:
    """The one file with a name of this pattern that lies least deep."""
    found = [path for path in files if re.fullmatch(name, path.rpartition("/")[2], re.IGNORECASE)]
    found.sort(key=lambda path: (path.count("/"), path))
    if len(found) > 1 and found[0].count("/") == found[1].count("/"):
        raise _several(kind, found[0], found[1])
    return found[0] if found else None


def _beside(path: str, files: Files) -> Files:
    """The files in the folder of `path`, with that folder as the top. No bot may lie above it."""
    folder = path[: path.rfind("/") + 1]
    for other, file in files.items():
        is_above = other.count("/") < folder.count("/")
        if is_above and other.lower().endswith(".py") and b"def azul_bots" in file.data:
            raise _several("bots", other, path)
    return {p.removeprefix(folder): file for p, file in files.items() if p.startswith(folder)}


def _several(kind: str, first: str, second: str) -> ArchiveError:
    return ArchiveError(
        f"the entry holds several {kind}, such as {_shown(first)} and {_shown(second)}:"
        f" put one {MANIFEST} at its top, which names the bot"
    )


def _shown(name: str) -> str:
    return repr(name[:80])
