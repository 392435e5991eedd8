"""A league's folder from another's: a backup, or next year's league."""

import os
import shutil
from pathlib import Path

from azul.files import flush, flush_folder
from azul.league.errors import LeagueError
from azul.league.folder import SETTINGS, LeagueFolder
from azul.league.settings import for_next_time
from azul.league.storage.opening import open_tables
from azul.store.opening import open_store
from azul.text import decode_text


async def back_up(folder: LeagueFolder, url: str | None, out: Path) -> None:
    """The server may be running. `out` appears whole or not at all, and uses SQLite."""
    out = out.resolve()
    require_room(out)
    if out.is_relative_to(folder.path):
        raise LeagueError(f"a backup can't lie inside the league's own folder, as {out} would")
    draft = LeagueFolder(out.with_name(f".{out.name}.{os.getpid()}"))
    try:
        draft.private.mkdir(0o700, parents=True)
        # The tables come first, so that each game that they name is among the matches.
        async with open_tables(folder, url) as tables:
            await tables.back_up(draft.database)
        if url or folder.matches.exists():
            store = await open_store(url or folder.matches, None)
            try:
                await store.back_up(draft.matches)
            finally:
                await store.close()
        others = [path for path in folder.path.iterdir() if path != folder.private]
        for path in (*others, *folder.secret_files, folder.added_bosses):
            _copy(path, folder, draft)
        _flush_all(draft.path)
        draft.path.replace(out)
        flush_folder(out.parent)
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)


def start_from(old: LeagueFolder, new: LeagueFolder) -> None:
    """Takes the settings, the bosses and the wheels, and nothing about any person."""
    # A boss may be a link to a folder elsewhere, so links are not resolved.
    bosses = [Path(os.path.normpath(path)) for path in old.bosses.values() if path]
    new.create(for_next_time(decode_text((old.path / SETTINGS).read_bytes())))
    new.private.mkdir(0o700, exist_ok=True)
    for path in (*bosses, old.wheels):
        if path.is_relative_to(old.path):
            _copy(path, old, new)


def require_room(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise LeagueError(f"{out} is in the way: name a folder that is new or empty")


def _copy(path: Path, old: LeagueFolder, new: LeagueFolder) -> None:
    """To the same place in the new folder, if it exists."""
    target = new.path / path.relative_to(old.path)
    if path.is_dir():
        shutil.copytree(path, target, symlinks=True, dirs_exist_ok=True)
    elif path.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, target)


def _flush_all(top: Path) -> None:
    for path in (top, *top.rglob("*")):
        if path.is_dir():
            flush_folder(path)
        elif path.is_file():
            with path.open("rb") as file:
                flush(file)
