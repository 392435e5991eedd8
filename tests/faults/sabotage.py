"""Makes the flushes of some processes slow, and steps their time of day."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

SLOW_FLUSH = """
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
static int flush(long call, int file) {
    while (access(getenv("FLUSHES_HANG"), F_OK) == 0) usleep(5000);
    if (access(getenv("FLUSHES_ARE_SLOW"), F_OK) == 0) usleep(200000);
    return syscall(call, file);
}
int fsync(int file) { return flush(SYS_fsync, file); }
int fdatasync(int file) { return flush(SYS_fdatasync, file); }
"""


class Sabotage:
    """It acts on the processes that were started with `env`."""

    def __init__(self, folder, faketime):
        self._folder, self.offset = folder, 0
        compiler = ["cc", "-shared", "-fPIC", "-x", "c", "-o", folder / "flush.so", "-"]
        subprocess.run(compiler, input=SLOW_FLUSH, text=True, check=True)
        self.set_clock(0)
        self.env = {
            "LD_PRELOAD": f"{folder / 'flush.so'} {faketime}",
            "FLUSHES_HANG": str(folder / "hang"),
            "FLUSHES_ARE_SLOW": str(folder / "slow"),
            "FAKETIME_TIMESTAMP_FILE": str(folder / "offset"),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        }

    def set_clock(self, offset):
        """Within a second or two, their time of day is ahead by that many seconds."""
        self.offset = offset
        (self._folder / "next").write_text(f"{offset:+d}\n")
        (self._folder / "next").replace(self._folder / "offset")

    @contextmanager
    def flushes(self, how):
        """Meanwhile they are "slow", or they "hang"."""
        (self._folder / how).touch()
        try:
            yield
        finally:
            (self._folder / how).unlink()


@contextmanager
def sabotaging():
    faketime = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if sys.platform != "linux" or not (faketime and shutil.which("cc")):
        assert not os.environ.get("CI"), "CI must have libfaketime and a C compiler"
        pytest.skip("it needs Linux, libfaketime and a C compiler")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # PostgreSQL may run as another user
        yield Sabotage(Path(folder), faketime)
