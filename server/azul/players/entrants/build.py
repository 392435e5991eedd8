"""Runs an entrant's build command."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from azul.players.entrants.diagnosis import diagnose_build
from azul.players.entrants.entrant import MANIFEST, Entrant
from azul.players.entrants.walk import walk
from azul.players.plugins.registry import OWN_DISTRIBUTION, installed
from azul.players.plugins.spec import PluginSpec
from azul.players.processes import system
from azul.players.processes.child import MAX_STDERR, Launch, LaunchError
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
    """Builds in the entrant's folder, if it has a build command. Raises `BuildError`.

    With a sandbox it also refuses an entrant that only names a built-in bot, so call it for all.
    """
    if sandbox and (why := refusal(entrant)):
        raise BuildError(why, "")
    if not entrant.build:
        return
    launch = Launch(system.shell_command(entrant.build), entrant.workplace, max_output=MAX_STDERR)
    inside = replace(entrant, folder=entrant.workplace)
    try:
        child = sandbox.start(launch, inside, building=True) if sandbox else system.start(launch)
        ended = child.stop(grace=seconds)
    finally:
        if sandbox:
            _hand_back(entrant.workplace)
    if ended.cause == "lost":
        raise LaunchError(f"the build of {entrant.name} was ended: {ended}")
    if ended.cause != "exit" or ended.status:
        why = f"it took over {seconds:g} s" if ended.cause == "asked" else str(ended)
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
