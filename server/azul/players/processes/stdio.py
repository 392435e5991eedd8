"""Keeps what a bot prints out of the protocol that its process speaks."""

import os
import sys
from io import TextIOWrapper
from pathlib import Path


def claim_stdio() -> tuple[int, int]:
    """Takes stdin and stdout for a protocol. From now on prints, from C too, go to stderr."""
    sys.stdout.flush()
    fds = os.dup(0), os.dup(1)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    if isinstance(sys.stderr, TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout = sys.stderr
    return fds
