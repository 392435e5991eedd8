"""The event loop of a server process: uvloop, made to take gRPC's completions in batches.

gRPC's poller thread queues each completion, and then writes one byte to a socket to wake the loop.
The loop's callback takes every completion in the queue, but only one byte. Under load the socket
fills up, and from then on the poller waits for room: one completion gets through in each pass of
the loop. No two moves share a commit then, and a new call waits behind all the streams.
"""

import socket
from collections.abc import Callable
from typing import Any, TypeVarTuple

import uvloop

_Ts = TypeVarTuple("_Ts")
_MOST_BYTES = 4096


class BatchingLoop(uvloop.Loop):
    """If a later gRPC wakes its loop in another way, this is a plain uvloop."""

    def add_reader(self, fd: Any, callback: Callable[[*_Ts], Any], *args: *_Ts) -> None:
        name = getattr(getattr(callback, "func", None), "__qualname__", "")
        if isinstance(fd, socket.socket) and name == "PollerCompletionQueue._handle_events":
            super().add_reader(fd, _wake_once, fd, callback, *args)
        else:
            super().add_reader(fd, callback, *args)


def _wake_once(wake_ups: socket.socket, callback: Callable[..., Any], *args: Any) -> None:
    """Leaves one byte, which the callback reads."""
    waiting = len(wake_ups.recv(_MOST_BYTES, socket.MSG_PEEK))
    if waiting > 1:
        wake_ups.recv(waiting - 1)
    callback(*args)
