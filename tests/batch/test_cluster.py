"""A real scheduler and two worker processes, on loopback."""

import contextlib
import json
import logging
import os
import shutil
import subprocess
import sys

import pytest
from distributed import Client

from autograder.batch import cluster
from autograder.batch.class_loop import grade_class
from autograder.batch.graders import Options
from autograder.errors import CourseError
from autograder.workspace.course import open_course
from tests.courses import grade, submit, write_judged_source

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    with contextlib.ExitStack() as cleanup:

        def start(*arguments):
            common = ["--scheduler-file", "address.json", "--host", "127.0.0.1", "--no-dashboard"]
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                *common,
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            process = subprocess.Popen(
                command,
                cwd=folder,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"TMPDIR": str(folder)},
            )
            cleanup.callback(process.wait)
            cleanup.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(
            scheduler_file=folder / "address.json", set_as_default=False, timeout=90
        ) as client:
            client.wait_for_workers(2, timeout=90)
        yield json.loads((folder / "address.json").read_text())["address"], workers, scheduler


def test_workers_of_another_version_are_refused(dask, tmp_path):
    write_judged_source(tmp_path)
    submit(tmp_path, "a")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(CourseError, match="has numpy"):
        patch.setattr(cluster.importlib.metadata, "version", lambda name: "0.1")
        grade(tmp_path, scheduler=dask[0])


def test_scores_equal_the_local_ones_though_a_worker_is_killed(dask, tmp_path):
    address, workers, _ = dask
    local = tmp_path / "local"
    write_judged_source(local)
    (local / "source/ps1/big.csv").write_bytes(b"0" * 2_000_000)
    for number in range(60):
        submit(
            local, f"s{number}", {"variance": f"def variance(x): return x.var(ddof={number % 2})"}
        )
    reads = "def variance(x): return x.var(ddof=int(open('big.csv').read(1)))"
    submit(local, "s0", {"variance": reads})
    (tmp_path / "secret").write_text("1")
    submit(local, "spy", {"variance": f"open('{tmp_path}/secret')\nvariance = np.var"})
    remote = shutil.copytree(local, tmp_path / "remote")
    counted = []

    def progress(done, total):
        counted.append(done)
        if done == 0:  # The workers must not need our disk.
            (remote / "source/ps1/big.csv").unlink()
        if done == 10:
            workers[0].kill()

    there = grade_class(open_course(remote), "ps1", Options(scheduler=address), progress).scorecards
    assert there == grade(local).scorecards
    assert counted == list(range(62))
    assert [there[student].score for student in ("s0", "s1", "spy")] == [4, 0, 0]


def test_the_loss_of_every_worker_and_then_of_the_scheduler_is_told(
    dask, tmp_path, monkeypatch, capsys, caplog
):
    address, workers, scheduler = dask
    write_judged_source(tmp_path)
    for number in range(40):
        submit(tmp_path, f"s{number}", {"variance": "import time; time.sleep(0.1)"})

    def grade_and_kill(processes, after):
        def progress(done, total):
            for process in processes if done == after else ():
                process.kill()

        grade_class(open_course(tmp_path), "ps1", Options(scheduler=address), progress)

    monkeypatch.setattr(cluster, "_WORKER_SECONDS", 1)
    with pytest.raises(CourseError, match=r"No worker joined.*Run the command again"):
        grade_and_kill(workers, after=2)
    assert "has no worker. Waiting" in capsys.readouterr().err
    with pytest.raises(CourseError, match="No worker joined"):
        grade(tmp_path, scheduler=address)

    monkeypatch.setattr(cluster.ClusterPool, "_admit_workers", lambda self: None)
    monkeypatch.setattr(cluster.ClusterPool, "slots", 2)
    monkeypatch.setattr(cluster, "_WORKER_SECONDS", 600)
    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
    with pytest.raises(CourseError, match="stopped answering"):
        grade_and_kill([scheduler], after=0)
    assert "Traceback" not in caplog.text
    assert len(grade(tmp_path).graded) <= 38
