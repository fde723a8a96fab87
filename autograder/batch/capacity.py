"""How many submissions to grade at once, within what a container really allows."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

from autograder.workspace.settings import MEGABYTE, Limits


def default_jobs(
    limits: Limits, groups: Path = Path("/sys/fs/cgroup"), own: Path = Path("/proc/self/cgroup")
) -> int:
    """One job a core, as long as each has half of a submission's memory limit to itself."""
    cores = len(allowed_cores()) or os.cpu_count() or 1
    memory = psutil.virtual_memory().available
    for folder in _control_groups(groups, own):
        quota = _numbers(folder, "cpu.max") or _numbers(
            folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        if quota and quota[0] > 0:
            cores = min(cores, math.ceil(quota[0] / quota[1]))
        memory = min(
            [memory, *_numbers(folder, "memory.max"), *_numbers(folder, "memory.limit_in_bytes")]
        )
    return max(1, min(cores, 2 * memory // (limits.memory_mb * MEGABYTE)))


def allowed_cores() -> list[int]:
    """The cores that this process may use. Empty on a system that does not say."""
    affinity = getattr(os, "sched_getaffinity", None)
    return sorted(affinity(0)) if affinity else []


def _control_groups(groups: Path, own: Path) -> Iterator[Path]:
    """This process's control groups, of version 1 or 2, and all those above them."""
    with contextlib.suppress(OSError):
        for line in own.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            path = Path(name.lstrip("/"))
            yield from (groups / controllers / part for part in (path, *path.parents))


def _numbers(folder: Path, *names: str) -> list[int]:
    """Empty if a file is missing or says "max"."""
    try:
        return [int(word) for name in names for word in (folder / name).read_text().split()]
    except (OSError, ValueError):
        return []
