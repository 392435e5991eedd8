"""A disk whose power can be cut: a file system on a loop device.

The device's image holds only what the system has written out, so a copy of it is what a real disk
would hold after a power cut. A test that uses the fixture `disk` must be marked slow.
"""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest


class Disk:
    def __init__(self, folder, mounts, megabytes=256):
        self._folder, self._mounts, self._cuts = folder, mounts, 0
        self._image = folder / "0.img"
        with self._image.open("wb") as image:
            image.truncate(megabytes << 20)
        _run("mkfs.ext4", "-q", "-E", "lazy_itable_init=0,lazy_journal_init=0", self._image)
        self.path = self._mount()

    def cut_power(self):
        """Kill whatever writes to `path` first. Returns the new `path`, as it is after a reboot."""
        self._cuts += 1
        before, self._image = self._image, self._folder / f"{self._cuts}.img"
        _run("cp", "--sparse=always", before, self._image)
        self.path = self._mount()
        return self.path

    def _mount(self):
        path = self._image.with_suffix("")
        path.mkdir()
        # The journal is committed only when a program asks, and a rename flushes no file for it.
        _run("mount", "-o", "loop,commit=3600,noauto_da_alloc", self._image, path)
        self._mounts.callback(self._image.unlink)
        self._mounts.callback(_run, "umount", "--lazy", path)
        return path


def _run(program, *arguments):
    found = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    subprocess.run([found or program, *arguments], check=True, capture_output=True)


@pytest.fixture
def disk(tmp_path_factory):
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("mounting a loop device takes root on Linux")
    with ExitStack() as mounts:
        try:
            made = Disk(tmp_path_factory.mktemp("disk"), mounts)
        except (OSError, subprocess.CalledProcessError) as error:
            pytest.skip(f"no loop device can be mounted: {getattr(error, 'stderr', error)}")
        yield made
