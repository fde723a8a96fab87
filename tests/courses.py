"""Small nbgrader courses, made on the spot for tests."""

import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.batch.class_loop import grade_class
from autograder.batch.graders import Options
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course

REPO = Path(__file__).parent.parent
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def _cell(make, grade_id, source, **roles):
    meta = {"grade": False, "solution": False, "locked": False, "task": False, **roles}
    nbgrader = {**meta, "grade_id": grade_id, "schema_version": 3}
    return make(source, id=f"cell-{grade_id}", metadata={"nbgrader": nbgrader})


def prose(cell_id, source):
    return new_markdown_cell(source, id=cell_id)


def given(grade_id, source):
    return _cell(new_code_cell, grade_id, source, locked=True)


def answer(grade_id, source):
    return _cell(new_code_cell, grade_id, source, solution=True)


def written(grade_id, points, source="The model answer."):
    return _cell(new_markdown_cell, grade_id, source, solution=True, grade=True, points=points)


def graded(grade_id, points, visible="", hidden=""):
    region = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return _cell(new_code_cell, grade_id, visible + region, grade=True, locked=True, points=points)


def solved(signature, body):
    return f"def {signature}:\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


def plain_cells():
    """Two coding questions, worth 2 and 3, and a written one worth 1."""
    return [
        prose("title", "# Problem set\nWrite two functions of $x$."),
        given("setup", "import numpy as np"),
        prose("ask-double", "## Doubling\nReturn twice the input."),
        answer("double", solved("double(x)", "return 2 * x")),
        graded("test_double", 2, "assert double(1) == 2", "assert double(4711) == 9422"),
        prose("ask-mean", "## The mean\nReturn the mean of a list."),
        answer("mean", solved("mean(x)", "return float(np.mean(x))")),
        graded("test_mean", 3, "assert mean([1, 3]) == 2", "assert mean([8080, 2]) == 4041"),
        prose("ask-why", "## Why\nExplain the result."),
        written("why", 1),
    ]


RIGHT = {
    "double": "def double(x):\n    return x + x",
    "mean": "def mean(x):\n    return sum(x) / len(x)",
    "why": "Because it is.",
}


def write_source(root, cells=None, assignment="ps1", notebook="ps1"):
    path = root / "source" / assignment / f"{notebook}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(
        new_notebook(cells=cells or plain_cells(), metadata={"kernelspec": KERNEL}), path
    )
    return path


def released(root, answers=None, assignment="ps1", notebook=None):
    """The notebook that a student gets, with `answers` typed in by grade id."""
    texts = load_assignment(open_course(root), assignment).released_notebooks
    filled = nbformat.reads(texts[f"{notebook or assignment}.ipynb"].decode(), 4)
    for cell in filled.cells:
        cell.source = (answers or {}).get(
            cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source
        )
    return filled


def submit(root, student, answers=None, assignment="ps1", notebook=None):
    path = root / "submitted" / student / assignment / f"{notebook or assignment}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(released(root, answers, assignment, notebook), path)
    return path


def run(root, *arguments, module="autograder", check=True, **options):
    """Run `mle-course` (or `nbgrader`) as a user does."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def grade(root, assignment="ps1", **options):
    """Grade in this process, which spares each test the import of nbgrader."""
    return grade_class(open_course(root), assignment, Options(**options))


def scores(scorecard):
    return {q.grade_id: q.score for q in scorecard.record.questions if q.automatic}


def set_limits(root, **limits):
    lines = [f"{name} = {value!r}" for name, value in limits.items()]
    (root / "course.toml").write_text("\n".join(["[limits]", *lines]))


JUDGED = """
import numpy as np

import mle_helpers
from autograder.checks import Cases, Mistake, judge

judge(
    "variance",
    points=4,
    section="lecture 2, The bias of the variance",
    reference=lambda x: mle_helpers.gaussian_mle(x)[1],
    cases=[
        Cases(
            "ordinary data",
            lambda rng: rng.normal(3, 2, size=rng.integers(2, 9)),
            fixed=[np.array([31337.0, 1.0])],
            examples=["np.array([1.0, 2.0, 6.0])", "np.array([0.0, 4.0])"],
            share=3,
        ),
        Cases("one value", lambda rng: rng.normal(size=1), count=2),
    ],
    mistakes=[Mistake("n - 1", lambda x: np.var(x, ddof=1), "This divides by n - 1.")],
)
"""


def judged_cells(hidden=JUDGED, points=4):
    """One judged question. `variance` is its answer's grade id."""
    return [
        given("setup", "import numpy as np\nfrom selfcheck import selfcheck"),
        answer("variance", solved("variance(x)", "return np.sum((x - np.mean(x)) ** 2) / len(x)")),
        graded("test_variance", points, 'selfcheck("variance")', hidden),
    ]


def write_judged_source(root, cells=None):
    write_source(root, cells or judged_cells())
