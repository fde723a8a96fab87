"""Random damage to three unlike assignments, repaired, run and scored by the real grader."""

import contextlib
import os

import pytest
from nbformat.v4 import new_code_cell

from autograder.execution.parent.choosing import open_launcher
from autograder.execution.parent.launcher import Sandbox
from autograder.grading.grader import Grader
from autograder.grading.plan import prepare_plan
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.settings import Limits
from tests.courses import (
    JUDGED,
    answer,
    given,
    graded,
    judged_cells,
    prose,
    solved,
    write_judged_source,
    written,
)
from tests.repair.damage import damaged
from tests.repair.notebooks import ANSWERS, ESSAY, WRONG_DOUBLE, source_cells

SEEDS = range(int(os.environ.get("DAMAGED_NOTEBOOKS", "50")))
STACK = """class Tally:
    def __init__(self):
        self.items = []

    def add(self, item):
        ### BEGIN SOLUTION
        self.items.append(item)
        ### END SOLUTION"""


def shared_state():
    """A class, magics, printing, and tests that hand their state on to later cells."""
    return [
        prose("title", "# Counting\nKeep a tally, and then sum it up."),
        new_code_cell("%precision 2\nimport numpy as np", id="imports"),
        given("setup", "rng = np.random.default_rng(0)\nsample = rng.integers(1, 9, 5)"),
        prose("ask-tally", "## A tally\nFinish the method that adds an item."),
        answer("tally", STACK),
        graded(
            "test_tally", 2, "t = Tally()\nt.add(1)", "t.add(4711)\nassert t.items == [1, 4711]"
        ),
        prose("ask-why", "## Why\nExplain why a list will do."),
        written("why", 1),
        prose("ask-total", "## The total\nReturn the sum of a tally's items."),
        answer("total", solved("total(tally)", "return sum(tally.items)")),
        graded(
            "test_total",
            3,
            "assert total(t) > 0\nassert total(Tally()) == 0",
            "assert total(t) == 4712",
        ),
        prose("ask-top", "## The top\nSet `top` to the largest of the sample."),
        answer("top", "### BEGIN SOLUTION\ntop = max(sample)\n### END SOLUTION"),
        graded("test_top", 1, "assert top > 0\nassert top < 9", "assert top == sample.max()"),
    ]


def judged():
    spread = JUDGED.replace('"variance"', '"scatter"')
    return [
        prose("title", "# Variances\nTwo ways to the same number."),
        *judged_cells(),
        prose("ask-why", "## Why\nExplain why it is never negative."),
        written("why", 1),
        prose("ask-scatter", "## Once more\nNow use the mean of the squares."),
        answer("scatter", solved("scatter(x)", "return np.var(x)")),
        graded("test_scatter", 4, 'selfcheck("scatter")', spread),
    ]


# The cells, the right answers, one wrong answer, and what that costs.
TEMPLATES = {
    "lists": (source_cells, ANSWERS, {"double": WRONG_DOUBLE}, 1),
    "shared state": (
        shared_state,
        {
            "tally": STACK.replace("### BEGIN SOLUTION", "print(item)")
            .partition("###")[0]
            .rstrip(),
            "total": "def total(tally):\n    found = %time sum(tally.items)\n    return found",
            "top": "files = !echo\ntop = %time np.sort(sample)[-1]\nprint(top)",
            "why": ESSAY,
        },
        {"top": "least = sample.min()\ntop = least\nprint(top)"},
        1,
    ),
    "judged": (
        judged,
        {
            "variance": "def variance(x):\n    gap = x - x.mean()\n    return gap @ gap / len(x)",
            "scatter": "def scatter(x):\n    found = variance(x)\n    return found\nprint('done')",
            "why": ESSAY,
        },
        {"scatter": "def scatter(x):\n    found = variance(x)\n    return found + x[0]"},
        4,
    ),
}


@pytest.fixture(scope="module")
def launcher():
    with contextlib.closing(open_launcher(Sandbox(Limits(cell_seconds=30)))) as opened:
        yield opened


@pytest.mark.parametrize("name", TEMPLATES)
def test_damaged_work_gets_its_score_or_review(tmp_path, launcher, name):
    cells, right, wrong, cost = TEMPLATES[name]
    write_judged_source(tmp_path, cells())
    course = open_course(tmp_path)
    grader = Grader(prepare_plan(course, load_assignment(course, "ps1")), launcher)
    (template,) = grader.plan.templates
    full = sum(cell.points for cell in template.released if cell.is_test)
    unreviewed, misgraded = 0, []
    for seed in SEEDS:
        is_right = seed % 4 > 0
        files, accidents = damaged(template, right if is_right else right | wrong, seed)
        result = grader.grade(files)
        if not result.record.doubts:
            unreviewed += 1
            has_essay = ESSAY.encode() in result.autograded["ps1.ipynb"]
            if (result.record.score, has_essay) != (full if is_right else full - cost, True):
                misgraded.append((seed, result.record.score, accidents))
    assert not misgraded, str(misgraded)
    assert unreviewed > 0.7 * len(SEEDS)
