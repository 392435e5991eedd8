"""Runs an entrant's build command."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from azul.players.entrants.entrant import Entrant
from azul.players.entrants.walk import walk
from azul.players.processes import system
from azul.players.processes.child import MAX_STDERR, Launch
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import USERS

BUILD_SECONDS = 600.0


class BuildError(Exception):
    """A build failed. `output` is the tail of what it printed."""

    def __init__(self, message: str, output: str) -> None:
        super().__init__(message, output)
        self.output = output

    def __str__(self) -> str:
        return str(self.args[0])


def build(entrant: Entrant, sandbox: Sandbox | None, seconds: float = BUILD_SECONDS) -> None:
    """Builds in the entrant's folder, if it has a build command. Raises `BuildError`."""
    if not entrant.build:
        return
    launch = Launch(system.shell_command(entrant.build), entrant.workplace, max_output=MAX_STDERR)
    if sandbox:
        launch = sandbox.enclose(launch, replace(entrant, folder=entrant.workplace), building=True)
    try:
        ended = system.start(launch).stop(grace=seconds)
    finally:
        if sandbox and os.geteuid() == 0:
            _hand_back(entrant.workplace)
    if ended.cause != "exit" or ended.status:
        why = f"it took over {seconds:g} s" if ended.cause == "asked" else str(ended)
        raise BuildError(f"the build of {entrant.name} failed: {why}", ended.stderr)


def _hand_back(folder: Path) -> None:
    """Gives what the sandbox's user made to the folder's owner. That drops set-id bits too."""
    for entry in walk(folder):
        with suppress(OSError):
            if entry.stat(follow_symlinks=False).st_uid in USERS:
                owner = folder.stat()
                os.chown(entry, owner.st_uid, owner.st_gid, follow_symlinks=False)
