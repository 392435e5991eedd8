"""Lists an entrant's folder, however deep: `os.walk` recurses, and an entrant chooses the depth."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

Entry = os.DirEntry[str]


def walk(root: Path, skip: Callable[[Entry], bool] = lambda _: False) -> Iterator[Entry]:
    """All below `root` that can be listed, but for the folders to `skip`. It follows no link."""
    folders = [str(root)]
    while folders:
        entries: list[Entry] = []
        with suppress(OSError):
            entries = list(os.scandir(folders.pop()))
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if skip(entry):
                    continue
                folders.append(entry.path)
            yield entry
