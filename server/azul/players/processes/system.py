"""All that differs between operating systems. Each has one module with these same names."""

from azul.players.processes.child import Child, Launch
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
    """A program that can't be run exits with 127."""
    try:
        return _SystemChild(launch)
    except BaseException:
        launch.held.close()
        raise
