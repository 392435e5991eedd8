"""Turns a zip file that is named on a command line into an entrant."""

import os
import re
from dataclasses import replace
from pathlib import Path

from azul.players.entrants.archive import ArchiveError, unpack
from azul.players.entrants.entrant import Entrant, is_machines_fault, locate
from azul.players.plugins.spec import SpecError
from azul.players.processes.blame import MachineTrouble

_ZIP_AND_OPTIONS = re.compile(r"(.+?\.zip)(?::(.*))?", re.IGNORECASE | re.DOTALL)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not os.path.isdir(path)  # noqa: PTH112  (never raises)


def zip_named(text: str, base: Path = Path()) -> tuple[Path, str] | None:
    """The file and the options of `ada.zip` or `ada.zip:depth=2`. None for any other bot."""
    found = _ZIP_AND_OPTIONS.fullmatch(text)
    if found is None:
        return None
    path = base / os.path.expanduser(found[1])  # noqa: PTH111  (never raises)
    if os.path.isfile(path):  # noqa: PTH113
        return path, found[2] or ""
    # With a colon before it, the zip is only an argument, as in `./bot.py:model=ppo.zip`.
    if ":" in os.path.splitdrive(found[1])[1] or os.path.isdir(path):  # noqa: PTH112
        return None
    raise SpecError(f"{found[1]}: no such file")


def unzip_entrant(archive: Path, scratch: Path) -> Entrant:
    """Unpacks it below the empty folder `scratch`. Unless `bot.toml` has a name, the file gives it.

    Raises `SpecError`, whose text names the archive and not the scratch folder.
    """
    folder = scratch.resolve() / (archive.stem.strip(". ") or "bot")
    try:
        unpack(archive, folder)
        entrant = Entrant.from_folder(folder)
        entrant.verify()
    except OSError as error:
        if is_machines_fault(error):
            raise MachineTrouble(f"{archive} can't be unpacked: {error.strerror}") from None
        raise ArchiveError(f"{archive}: {error.strerror}") from None
    except SpecError as error:
        raise ArchiveError(f"{archive}: {str(error).replace(f'{folder}{os.sep}', '')}") from None
    return replace(entrant, archive=locate(archive, Path()))
