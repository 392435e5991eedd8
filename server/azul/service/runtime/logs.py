"""The log: one JSON object a line on stderr."""

import json
import logging
import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from azul.service.tracing import current_trace

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "color_message"}
_MOST_LINES = 10_000  # that wait to be written
_PAUSE_SECONDS = 0.05  # between writes, since each time the thread wakes it interrupts the server


class _Handler(logging.Handler):
    """Writes from a thread, and drops lines that nobody reads: a full pipe must not stop play."""

    def __init__(self, fields: dict[str, object]) -> None:
        super().__init__()
        self._fields = fields
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._finishing = threading.Event()
        self._dropped = 0
        self._writer = threading.Thread(target=self._write, name="log", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line: dict[str, object] = {"time": time, "level": record.levelname.lower()}
        line["event"] = record.getMessage()
        line |= {key: value for key, value in vars(record).items() if key not in _STANDARD}
        line |= self._fields
        line |= current_trace.get() or {}
        if record.exc_info:
            line["traceback"] = logging.Formatter().formatException(record.exc_info)
        if self._dropped:
            line["lines_dropped"] = self._dropped
        if self._lines.qsize() < _MOST_LINES:
            self._lines.put(json.dumps(line, default=str).encode() + b"\n")
            self._dropped = 0
        else:
            self._dropped += 1

    def finish(self) -> None:
        self._finishing.set()
        self._lines.put(b"")
        self._writer.join(1)

    def _write(self) -> None:
        while line := self._lines.get():
            with suppress(OSError):
                while line:
                    line = line[os.write(2, line) :]
            if self._lines.empty():
                self._finishing.wait(_PAUSE_SECONDS)


@contextmanager
def json_logs(level: str, **fields: object) -> Iterator[None]:
    """Takes over the logging of the whole process, so it is for a command, not a library.

    Every line gets the `fields`.
    """
    # Or gRPC's core adds a line of plain text for each peer that leaves or fails a handshake.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    handler, root = _Handler(fields), logging.getLogger()
    root.addHandler(handler)
    logging.getLogger("azul").setLevel(level.upper())
    try:
        yield
    finally:
        root.removeHandler(handler)
        handler.finish()
