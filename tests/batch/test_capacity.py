import os

import pytest

from autograder.batch.capacity import default_jobs
from autograder.workspace.files import write_files
from autograder.workspace.settings import Limits


@pytest.mark.parametrize(
    ("own", "files", "jobs"),
    [
        ("0::/", {"cpu.max": b"max 100000", "memory.max": b"max"}, 16),
        ("0::/", {"cpu.max": b"250000 100000"}, 3),
        ("0::/hub/user", {"hub/memory.max": b"100000000"}, 2),
        ("0::/", {"memory.max": b"1000"}, 1),
        (
            "4:cpu:/a",
            {"cpu/a/cpu.cfs_quota_us": b"400000", "cpu/a/cpu.cfs_period_us": b"100000"},
            4,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": b"-1", "cpu/cpu.cfs_period_us": b"100000"}, 16),
        ("5:memory:/", {"memory/memory.limit_in_bytes": b"250000000"}, 5),
    ],
)
def test_default_jobs_fit_the_container(tmp_path, monkeypatch, own, files, jobs):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16))
    write_files(tmp_path, files | {"own": own.encode()})
    assert default_jobs(Limits(memory_mb=100), tmp_path, tmp_path / "own") == jobs
