import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from nbgrader.api import Gradebook

from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.records import load_records
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files
from tests.courses import RIGHT, grade, graded, plain_cells, submit, write_source

pytestmark = pytest.mark.slow

# Small batches put many more of the random moments inside a write.
GRADE = """
from autograder.batch import class_loop as classroom
from autograder.workspace.course import open_course
classroom._BATCH_SECONDS = 0
classroom.grade_class(open_course(), "ps1", classroom.Options(jobs=1), lambda *_: print(flush=True))
"""


def outcome(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        rows = {
            (submission.student.id, row.name): (
                row.auto_score,
                row.manual_score,
                row.needs_manual_grade,
            )
            for submission in book.assignment_submissions("ps1")
            for row in submission.notebooks[0].grades
        }
    with reading(open_course(root)) as db:
        records = load_records(db, "ps1")
    return rows, records, read_files(root / "autograded")


def test_a_run_stopped_at_random_moments_ends_as_an_unbroken_one(tmp_path):
    broken, rng = tmp_path / "broken", random.Random(4)
    write_source(broken)
    for number in range(90):
        answers = RIGHT | {"double": f"def double(x): return {number % 3} * x"}
        submit(broken, f"s{number:02}", answers)
        if number == 29:  # these are regraded, and the rest graded for the first time
            grade(broken)
    with Gradebook(f"sqlite:///{broken}/gradebook.db") as book:
        book.find_grade("test_mean", "ps1", "ps1", "s05").manual_score = 1
        book.db.commit()
    cells = [cell for cell in plain_cells() if cell.id != "cell-test_mean"]
    write_source(broken, [*cells, graded("test_mean", 4, "assert mean([2]) == 2")])
    whole = shutil.copytree(broken, tmp_path / "whole")
    grade(whole)
    shutil.copytree(
        whole / ".mle-course/prepared", broken / ".mle-course/prepared", dirs_exist_ok=True
    )

    for attempt in range(16):
        command = [sys.executable, "-c", GRADE]
        with subprocess.Popen(
            command, cwd=broken, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as grader:
            if attempt < 3:
                time.sleep(rng.uniform(0.2, 1))
            else:
                for _ in range(rng.randint(2, 3)):
                    grader.stdout.readline()
                time.sleep(rng.uniform(0, 0.05))
            children = psutil.Process(grader.pid).children(recursive=True)
            grader.send_signal(signal.SIGKILL if attempt % 3 else signal.SIGINT)
            assert grader.wait(60) != 0
        _, alive = psutil.wait_procs(children, timeout=20 * (attempt % 5 == 0))
        assert attempt % 5 or all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert 0 < len(grade(broken).graded) < 90
    assert outcome(broken) == outcome(whole)
