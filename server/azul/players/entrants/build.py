"""Runs an entrant's build command."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from azul.players.entrants.diagnosis import diagnose_build
from azul.players.entrants.entrant import MANIFEST, Entrant
from azul.players.entrants.last_build import LastBuild
from azul.players.entrants.walk import walk
from azul.players.plugins.registry import OWN_DISTRIBUTION, installed
from azul.players.plugins.spec import PluginSpec
from azul.players.processes import system
from azul.players.processes.blame import MachineTrouble, excuse_build, temporary_folder
from azul.players.processes.child import MAX_STDERR, Launch
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import USERS

BUILD_SECONDS = 600.0
ROOM_MB = 1024  # what a build in the sandbox may add to its folder


class BuildError(Exception):
    """A build failed. `output` is the tail of what it printed."""

    def __init__(self, message: str, output: str) -> None:
        super().__init__(message, output)
        self.output = output

    def __str__(self) -> str:
        return str(self.args[0])


def build(entrant: Entrant, sandbox: Sandbox | None, seconds: float = BUILD_SECONDS) -> None:
    """Builds in the entrant's folder, if it has a build command and has changed since it was built.

    Raises `BuildError`, or `MachineTrouble` if the machine is to blame. With a sandbox it also
    refuses an entrant that only names a built-in bot, so call it for all.
    """
    if sandbox and (why := refusal(entrant)):
        raise BuildError(why, "")
    if entrant.archive is not None:
        run_build(entrant, sandbox, seconds)
    elif entrant.build:
        last = LastBuild(entrant.workplace, entrant.build, sandboxed=sandbox is not None)
        if not last.holds():
            run_build(entrant, sandbox, seconds)
            last.renew()


def run_build(entrant: Entrant, sandbox: Sandbox | None, seconds: float) -> None:
    """Runs the build command, if there is one, whatever has been built before."""
    if not entrant.build:
        return
    command, room = system.shell_command(entrant.build), ROOM_MB * 2**20
    launch = Launch(
        command, entrant.workplace, max_output=MAX_STDERR, max_disk=room if sandbox else 0
    )
    inside = replace(entrant, folder=entrant.workplace)
    try:
        child = sandbox.start(launch, inside, building=True) if sandbox else system.start(launch)
        ended = child.stop(grace=seconds)
    finally:
        if sandbox:
            _hand_back(entrant.workplace)
    failed = ended.cause != "exit" or ended.status
    folders = [entrant.workplace] if sandbox else [entrant.workplace, temporary_folder()]
    # A build may also pass over a file that it could not write.
    if (failed or sandbox) and (trouble := excuse_build(ended, folders, room)):
        raise MachineTrouble(f"the build of {entrant.name} could not finish: {trouble}")
    if failed:
        limits = {"asked": f"it took over {seconds:g} s", "disk": f"it wrote over {ROOM_MB} MB"}
        why = limits.get(ended.cause, str(ended))
        why = ": ".join(filter(None, [why, diagnose_build(entrant, ended)]))
        raise BuildError(f"the build of {entrant.name} failed: {why}", ended.stderr)


def refusal(entrant: Entrant) -> str | None:
    """Why the entrant may not play in a sandbox, where each entry must be its author's own."""
    if not entrant.names_a_plugin:
        return None
    assert isinstance(entrant.spec, PluginSpec)
    bot = installed().bots.get(entrant.spec.name)
    if bot is None or bot.source != OWN_DISTRIBUTION:
        return None
    return (
        f"the {MANIFEST} of {entrant.name} names the built-in bot {bot.name}: in the sandbox, an"
        " entrant must bring its own code"
    )


def _hand_back(folder: Path) -> None:
    """Gives what the sandbox's user made to the folder's owner. That drops set-id bits too."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return
    for entry in walk(folder):
        with suppress(OSError):
            if entry.stat(follow_symlinks=False).st_uid in USERS:
                owner = folder.stat()
                os.chown(entry, owner.st_uid, owner.st_gid, follow_symlinks=False)
