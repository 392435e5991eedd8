"""How many cores this process can keep busy."""

import math
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath


def cores() -> int:
    """Those that it may run on, or fewer if a container or a service has a quota of CPU time."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return max(1, int(min(len(allowed) or os.cpu_count() or 1, quota())))


def quota(groups: Path = Path("/proc/self/cgroup"), root: Path = Path("/sys/fs/cgroup")) -> float:
    """In cores: the tightest quota of Linux's control groups around this process."""
    quotas = [math.inf]
    with suppress(OSError):
        for line in groups.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = PurePosixPath(path).relative_to("/")
                quotas += [_quota_of(root / controllers / it) for it in (group, *group.parents)]
    return min(quotas)


def _quota_of(group: Path) -> float:
    for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # versions 2 and 1
        with suppress(OSError, ValueError):  # no quota is "max"
            time, period = map(int, " ".join((group / it).read_text() for it in files).split())
            return time / period if time > 0 else math.inf
    return math.inf
