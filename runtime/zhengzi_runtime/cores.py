"""How many cores this process can really use."""

import math
import os
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
# Where version 2, then version 1, keep the CPU quota and its period.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def available_cores(cgroup: Path = _CGROUP) -> int:
    """The cores in the affinity mask, or fewer under a container's CPU limit."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for names in _QUOTA_FILES:
        if all((cgroup / name).is_file() for name in names):
            quota, period = b" ".join((cgroup / name).read_bytes() for name in names).split()
            if quota.isdigit():
                cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores
