"""What `selfcheck` says of the public examples is what the grader finds, in random notebooks."""

import contextlib
import random
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from autograder.releasing.audited_release import release_assignments
from autograder.workspace.course import open_course
from tests.course.student_kernel import Kernel
from tests.courses import answer, given, grade, graded, released, solved, submit, write_source

SEEDS = range(24)
RESTART = "restart the kernel"
FACTORS = {"twice": 2, "thrice": 3, "fourfold": 4}
TEST = """
from autograder.checks import Cases, judge
cases = [Cases("any", lambda rng: rng.uniform(1, 9), examples=["1.5", "4.0"])]
judge("{name}", points=1, cases=cases)
"""
# Each is right or wrong for all inputs alike, so the score tells of the public examples.
BODIES = [
    "{factor} * x",
    "{factor} + 100 * x",
    "{factor} * math.fabs(x)",
    "{factor} * fabs(x)",
    "{factor} * helper(x)",
    "{factor} * x * UNIT",
    "{factor} * x * GIVEN_LAST",
    "{factor} * {other}(x) / {other}(1.0)",
]
NEEDS = {
    "math.": ["import math"],
    " fabs": ["from math import fabs", "from math import *"],
    "helper": ["def helper(x):\n    return x"],
    "UNIT": ["UNIT = 1"],
}
# What the closing table cannot learn by checking again, since it changes the state.
AFTERTHOUGHTS = ["UNIT = 2", "def twice(x):\n    return 2 * x", "def thrice(x):\n    return x"]


def random_notebook(root, seed):
    rng = random.Random(seed)
    answers = {}
    for name, factor in FACTORS.items():
        other = "fourfold" if name != "fourfold" else "never_defined"
        body = rng.choice(BODIES).format(factor=factor, other=other)
        answers[name] = f"def {name}(x):\n    return {body}"
    notebook = released(root, answers)
    code = "\n".join(answers.values())
    for number, lines in enumerate(NEEDS[word] for word in NEEDS if word in code):
        if rng.random() < 0.6:
            cell = rng.choice([cell for cell in notebook.cells if cell.id[5:] in FACTORS])
            cell.source = f"{rng.choice(lines)}\n{cell.source}"
        else:
            own = new_code_cell(rng.choice(lines), id=f"own-{number}")
            notebook.cells.insert(rng.randrange(1, len(notebook.cells)), own)
    if rng.random() < 0.4:
        notebook.cells.insert(-1, new_code_cell(rng.choice(AFTERTHOUGHTS), id="afterthought"))
    return notebook


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    cells = [given("setup", "from selfcheck import selfcheck")]
    for name, factor in FACTORS.items():
        cells.append(answer(name, solved(f"{name}(x)", f"return {factor} * x")))
        cells.append(graded(f"test_{name}", 1, f'selfcheck("{name}")', TEST.format(name=name)))
    write_source(root, [*cells, given("last", "GIVEN_LAST = 1"), given("table", "selfcheck()")])
    assert not next(release_assignments(open_course(root), ["ps1"])).faults
    notebooks = [random_notebook(root, seed) for seed in SEEDS]
    for seed, notebook in enumerate(notebooks):
        nbformat.write(notebook, submit(root, f"s{seed}"))
    scorecards = grade(root).scorecards
    folder = shutil.copytree(root / "release/ps1", root / "at home")
    with contextlib.closing(Kernel(folder)) as kernel:
        yield kernel, [(notebooks[seed], scorecards[f"s{seed}"]) for seed in SEEDS]


def table_after(kernel, notebook, cells, *, as_in_colab=False):
    """The closing table's row for each answer. Colab has no saved file, and sends no ids."""
    path = kernel.folder / "ps1.ipynb"
    path.write_text("" if as_in_colab else nbformat.writes(notebook))
    kernel.forget()
    kernel.run("[globals().pop(name) for name in list(globals()) if name[0] != '_'];")
    for cell in cells:
        kernel.run(cell.source, None if as_in_colab else cell.id)
    return dict(zip(FACTORS, kernel.lines, strict=False))


def assert_agrees(table, scorecard):
    for question, (name, row) in zip(scorecard.record.questions, table.items(), strict=True):
        assert row.startswith(f"{name} is right") == (question.score == 1), row
        if "further down" in row:
            assert "defines only further down" in " ".join(scorecard.review), row


@pytest.mark.parametrize("as_in_colab", [False, True])
def test_after_run_all(course, as_in_colab):
    kernel, work = course
    rows = []
    for notebook, scorecard in work:
        table = table_after(kernel, notebook, notebook.cells, as_in_colab=as_in_colab)
        assert_agrees(table, scorecard)
        assert RESTART not in kernel.lines[-1]
        rows += table.values()
    assert sum("move this above your answer" in row for row in rows) >= 10
    assert sum("`GIVEN_LAST` is defined only further down" in row for row in rows) >= 2
    assert sum("defined again" in row for row in rows) >= 2
    assert sum(" is right" in row for row in rows) >= 20


@pytest.mark.parametrize("is_above", [False, True])
def test_an_answer_in_its_checks_cell_is_defined_again_only_if_below_it(course, is_above):
    kernel, work = course
    notebook = work[0][0]
    own, check = "def twice(x):\n    return 2 * x", 'selfcheck("twice")'
    both = new_code_cell(f"{own}\n{check}" if is_above else f"{check}\n{own}")
    cells = [both if cell.source.strip() == check else cell for cell in notebook.cells]
    cells = [cell for cell in cells if cell.id != "afterthought"]
    row = table_after(kernel, notebook, cells, as_in_colab=True)["twice"]
    assert ("defined again" in row) != is_above


def test_when_every_answer_was_run_before_any_check(course):
    kernel, work = course
    for notebook, scorecard in work:
        cells = [cell for cell in notebook.cells if cell.id != "afterthought"]
        cells.sort(key=lambda cell: cell.source.startswith("selfcheck("))
        assert_agrees(table_after(kernel, notebook, cells), scorecard)


@pytest.mark.parametrize("as_in_colab", [False, True])
def test_a_second_run_without_a_restart_is_not_vouched_for(course, as_in_colab):
    kernel, work = course
    for notebook, _ in work[:3]:
        table_after(kernel, notebook, notebook.cells * 2, as_in_colab=as_in_colab)
        assert RESTART in kernel.lines[-1]


@pytest.mark.parametrize("saved_as", ["helper = 1", "helper = 2", None])
def test_a_cell_that_is_edited_or_deleted_after_it_ran_is_not_vouched_for(course, saved_as):
    kernel, [(notebook, _), *_] = course
    *cells, closing = notebook.cells
    helper = new_code_cell("helper = 1")
    table_after(kernel, notebook, [*cells, helper])
    kept = [new_code_cell(saved_as)] if saved_as else []
    saved = nbformat.v4.new_notebook(cells=[*cells, *kept, closing])
    nbformat.write(saved, kernel.folder / "ps1.ipynb")
    kernel.run(closing.source, closing.id)
    assert (RESTART in kernel.lines[-1]) == (saved_as != helper.source)
