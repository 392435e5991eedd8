"""A process that runs our own code beside bots: a `Worker` to us, and a `Channel` from within.

Each message, in either direction, is a pickle behind its length.
"""

import faulthandler
import os
import pickle
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from azul.players.processes import system
from azul.players.processes.child import Launch
from azul.players.processes.countdown import Countdown
from azul.players.processes.stdio import claim_stdio

_LENGTH_BYTES = 4


def _frame(message: object) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(_LENGTH_BYTES) + body


def worker_launch(module: str, env: Mapping[str, str | None], echo: bool = False) -> Launch:
    """Runs a module's `main` with our environment, changed by `env`, where None unsets."""
    # Imports leave no garbage, so the collector need not look through them, now or later.
    start = f"import gc; gc.disable(); from {module} import main; gc.freeze(); gc.enable(); main()"
    argv = [sys.executable, "-P", "-c", start]
    variables = {name: value for name, value in {**os.environ, **env}.items() if value is not None}
    return Launch(argv, env=variables, echo=echo)


class Worker:
    """Raises `LaunchError` if the process does not get as far as opening its `Channel`."""

    def __init__(self, launch: Launch) -> None:
        self.child = system.start(replace(launch, announces=True))
        self._unread = bytearray()
        self.arrived: deque[Any] = deque()  # whole messages that nobody has taken yet

    def send(self, message: object) -> None:
        self.child.write(_frame(message), Countdown())

    def receive(self, countdown: Countdown) -> Any:
        self.await_message(countdown)
        return self.arrived.popleft()

    def await_message(self, countdown: Countdown) -> None:
        """Raises `TimeoutError` if time runs out, and `EOFError` if the process is gone."""
        while not self.arrived:
            data = self.child.read_within(countdown)
            if not data:
                raise TimeoutError if data is None else EOFError
            self._add(data)

    def _add(self, data: bytes) -> None:
        unread = self._unread
        unread += data
        while len(unread) >= (end := _LENGTH_BYTES + int.from_bytes(unread[:_LENGTH_BYTES])):
            self.arrived.append(pickle.loads(unread[_LENGTH_BYTES:end]))
            del unread[:end]


class Channel:
    """The worker's own end. Iterating gives each message, until the parent closes the pipe."""

    def __init__(self) -> None:
        faulthandler.enable()
        reading, writing = claim_stdio()
        self._in, self._out = os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
        os.write(writing, b"\n")  # the announcement that `Worker` waits for

    def __iter__(self) -> Iterator[Any]:
        while length := self._in.read(_LENGTH_BYTES):
            yield pickle.loads(self._in.read(int.from_bytes(length)))

    def send(self, message: object) -> None:
        self._out.write(_frame(message))
        self._out.flush()
