import os

import pytest

from autograder.batch import pool
from tests.courses import grade, graded, scores, submit, write_source

CORES = sorted(os.sched_getaffinity(0))


@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")
@pytest.mark.parametrize(("jobs", "cores_each"), [(2, 1), (1, len(CORES))])
def test_jobs_keep_to_a_core_each_only_if_they_fill_the_machine(
    tmp_path, monkeypatch, jobs, cores_each
):
    monkeypatch.setattr(pool, "allowed_cores", lambda: CORES[:2])
    write_source(tmp_path, [graded("cores", 1000, "import os\nlen(os.sched_getaffinity(0))")])
    for student in ("ann", "bob"):
        submit(tmp_path, student)
    result = grade(tmp_path, jobs=jobs)
    assert [scores(each) for each in result.scorecards.values()] == [{"cores": cores_each}] * 2
    assert sorted(os.sched_getaffinity(0)) == CORES
