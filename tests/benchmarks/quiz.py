"""A simulated class takes quiz_1: `python -m tests.benchmarks.quiz [SIZE]`.

It goes through `collect`, `grade`, the desk and `export`, and the totals are checked. Then the same
class is graded on the same quiz with fixed numbers. CPU seconds are those of all the processes.
"""

import contextlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import numpy as np
import psutil

from autograder.checks.dependence import outside_names
from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.records import load_records
from autograder.reporting.borrowed_values import borrowed_values
from autograder.workspace.course import open_course
from tests import courses
from tests.course import quiz_class
from tests.course.quiz_class import QUIZ

BEGIN = "### BEGIN HIDDEN TESTS\n"
FIXED = "\n\ndef own_numbers(my_id, part):\n    return np.random.RandomState(len(part))"


def fix_numbers(root):
    """The id no longer seeds anything, and each hidden test has the key's values written out."""
    path = root / "source" / QUIZ / f"{QUIZ}.ipynb"
    notebook, names = nbformat.read(path, 4), {}
    for cell in notebook.cells:
        if cell.id == "my_id":
            cell.metadata.nbgrader.grade_id = "who"
        if cell.id == "setup":
            cell.source = cell.source.replace("own_numbers, ", "") + FIXED
        if BEGIN in cell.source:
            used = sorted(outside_names(cell.source.partition(BEGIN)[2]) & names.keys() - {"np"})
            values = "".join(f"{name} = {names[name]!r}\n" for name in used)
            imports = "import numpy as np\nfrom numpy import array\n"
            cell.source = cell.source.replace(BEGIN, BEGIN + imports + values)
        elif cell.id == "closing_table":
            continue
        elif cell.cell_type == "code":
            exec(cell.source, names)
            names["show"] = lambda *paragraphs: None
        else:
            cell.source = re.sub(r"\{\{ .*? \}\}", "a number", cell.source)
    nbformat.write(notebook, path)


def timed_grading(root):
    """Wall and CPU seconds. Processes are sampled, since a parent need not wait for its child."""
    command = [sys.executable, "-m", "autograder", "grade", QUIZ]
    started, used = time.perf_counter(), {}
    with psutil.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as grading:
        while grading.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [grading, *grading.children(recursive=True)]
                used[time.perf_counter()] = sum(sum(each.cpu_times()[:4]) for each in family)
            time.sleep(0.2)
    assert grading.returncode == 0
    return time.perf_counter() - started, max(used.values())


def take(root, size):
    students = quiz_class.sit(root, size)
    courses.run(root, "collect", QUIZ, "download.zip")
    return students, timed_grading(root)


def check(root, students):
    reviews = quiz_class.mark(root, students)
    totals = quiz_class.exported_totals(root)
    wrong = [(each, totals[each.login]) for each in students if totals[each.login] != each.total]
    print(f"{len(students) - len(wrong)} of {len(students)} totals agree; {reviews} reviews.")
    with reading(open_course(root)) as db:
        found = borrowed_values(list(load_records(db, QUIZ).values()))
    copiers = {each.login: each.source for each in students if each.role == "copier"}
    named = [copiers.get(each.student) in each.classmates for each in found[: len(copiers)]]
    print(f"{sum(named)} of {len(copiers)} copiers head the report's list, with their source.")
    assert not wrong, wrong


def main(size, folder):
    own, fixed = (quiz_class.make_course(folder / name) for name in ("own", "fixed"))
    fix_numbers(fixed)
    students, with_own = take(own, size)
    _, with_fixed = take(fixed, size)
    with reading(open_course(fixed)) as db:
        assert np.median([record.score for record in load_records(db, QUIZ).values()]) == 17
    print("| numbers | wall | CPU |\n| --- | --- | --- |")
    print("| own | {:.1f} s | {:.1f} s |".format(*with_own))
    print("| fixed | {:.1f} s | {:.1f} s |".format(*with_fixed))
    print("| ratio | {:.2f} | {:.2f} |".format(*np.divide(with_own, with_fixed)), flush=True)
    check(own, students)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(int(sys.argv[1]) if sys.argv[1:] else 300, Path(temporary))
