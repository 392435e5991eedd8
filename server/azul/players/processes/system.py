"""All that differs between operating systems. Each has one module with these same names."""

from azul.players.processes.child import Child, Launch, LaunchError
from azul.players.processes.posix import PosixChild as _SystemChild
from azul.players.processes.posix import (
    command_line,
    lower_priority,
    open_memory,
    share_memory,
    shell_command,
)

__all__ = [
    "command_line",
    "lower_priority",
    "open_memory",
    "share_memory",
    "shell_command",
    "start",
]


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
