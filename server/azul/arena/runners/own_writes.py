"""Notices the files that bots write in their own folders, so that resuming takes none for an edit.

A file that is not code, and that changes while games are played, is taken out of its entrant's
fingerprint. That is stored at once, because the run may be killed at any moment.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from azul.arena.runners.tournament import Tournament
from azul.arena.setup.fingerprints import possible_output
from azul.games.lineup import confinement

_SHORTEST_PAUSE = 0.05
_PAUSE_PER_LOOK = 100  # so that looking takes at most a hundredth of a core


@contextmanager
def noting_own_writes(tournament: Tournament) -> Iterator[None]:
    files = tournament.folder.kept("files")
    watched = {
        (entrant.name, name): (path, _stamp(path))
        for entrant in tournament.entrants
        if not confinement(entrant, tournament.sandbox)  # which lets no bot write in its folder
        for name, path in possible_output(entrant, files[entrant.name]).items()
    }
    stop = threading.Event()

    def look() -> None:
        if written := [key for key, (path, stamp) in watched.items() if _stamp(path) != stamp]:
            for entrant, name in written:
                del watched[entrant, name], files[entrant][name]
            tournament.folder.keep("files", files)

    def keep_looking() -> None:
        pause = _SHORTEST_PAUSE
        while watched and not stop.wait(pause):
            began = time.thread_time()
            look()
            pause = max(_SHORTEST_PAUSE, _PAUSE_PER_LOOK * (time.thread_time() - began))

    thread = threading.Thread(target=keep_looking, name="own writes", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        look()


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
