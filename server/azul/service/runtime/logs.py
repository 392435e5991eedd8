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


class _Handler(logging.Handler):
    """Writes from a thread, and drops lines that nobody reads: a full pipe must not stop play."""

    def __init__(self, fields: dict[str, object]) -> None:
        super().__init__()
        self._fields = fields
        self._lines: queue.Queue[bytes | None] = queue.Queue(10_000)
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
        try:
            self._lines.put_nowait(json.dumps(line, default=str).encode() + b"\n")
            self._dropped = 0
        except queue.Full:
            self._dropped += 1

    def finish(self) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(None)
        self._writer.join(1)

    def _write(self) -> None:
        while line := self._lines.get():
            with suppress(OSError):
                while line:
                    line = line[os.write(2, line) :]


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
