"""Makes a tournament's folders and texts outlast a power cut."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from azul.files import flush, flush_folder, replacing
from azul.players.entrants.walk import walk


def make_folder(path: Path, mode: int = 0o777) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode, exist_ok=True)
        flush_folder(path.parent)


def write_text(path: Path, parts: Iterable[str], mode: int = 0o666) -> None:
    """Replaces a file whole, or not at all."""
    with replacing(path, mode) as file:
        file.writelines(part.encode(errors="replace") for part in parts)


def flush_all_in(folder: Path) -> None:
    """What a build or an unpacking wrote. Windows flushes only a file that may be written."""
    for entry in walk(folder):
        if entry.is_dir(follow_symlinks=False) and os.access(entry, os.R_OK):
            flush_folder(Path(entry))
        elif entry.is_file(follow_symlinks=False) and os.access(entry, os.R_OK | os.W_OK):
            with Path(entry).open("r+b" if sys.platform == "win32" else "rb") as file:
                flush(file)
    for above in (folder, folder.parent, folder.parent.parent):
        flush_folder(above)
