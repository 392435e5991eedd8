"""All that differs between operating systems. Each has one module with these same names."""

import sys

from azul.players.processes.child import Child, Launch, LaunchError

if sys.platform == "win32":
    from azul.players.processes import windows as _system

    _SystemChild = _system.WindowsChild
else:
    from azul.players.processes import posix as _system

    _SystemChild = _system.PosixChild

command_line = _system.command_line
in_folder = _system.in_folder
lower_priority = _system.lower_priority
open_memory = _system.open_memory
share_memory = _system.share_memory
shell_command = _system.shell_command


def start(launch: Launch) -> Child:
    """Raises `LaunchError` if the machine fails. A program that can't be run exits with 127."""
    try:
        child = _SystemChild(launch)
    except BaseException as error:
        launch.held.close()
        if isinstance(error, OSError):
            raise LaunchError(f"cannot start a process: {error.strerror or error}") from None
        raise
    if launch.announces:
        child.await_announcement()
    return child
