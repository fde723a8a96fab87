"""A slip is charged once."""

import msgspec
import pytest

from autograder.gradebook.storage.records import load_pages
from autograder.workspace.course import open_course
from tests.courses import answer, given, grade, graded, scores, solved, submit, write_source


def question(name, body, options=""):
    test = (
        "from autograder.checks import Without, judge\n"
        f"judge('{name}', points=2, examples=['1.0', '2.0'], draw=lambda r: r.random(), {options})"
    )
    return [answer(name, solved(f"{name}(x)", body)), graded(f"test_{name}", 2, "", test)]


NO_MATH = "rules=[Without('math.sqrt')]"
CELLS = [
    given("setup", "import math\nimport numpy as np\nOFFSET = 7321"),
    *question("first", "return x**0.5 + OFFSET", NO_MATH),
    *question("second", "return 2 * (x**0.5 + OFFSET)", NO_MATH),
    *question("third", "return 2 * (x**0.5 + OFFSET) + x"),
]
WRONG = "def first(x): return np.sin(x)"
RIGHT = {
    "second": "def second(x): return 2 * first(x)",
    "third": "def third(x): return second(x) + x",
}
# What the student changed of RIGHT, and their scores.
CLASS = {
    "one slip": ({"first": WRONG}, [0, 2, 2]),
    "left blank": ({}, [0, 2, 2]),
    "crashes": ({"first": "import os\ndef first(x): os.abort()"}, [0, 2, 2]),
    "breaks a rule": ({"first": "def first(x): return math.sqrt(x) + OFFSET"}, [0, 2, 2]),
    "two slips": ({"first": WRONG, "second": "def second(x): return np.cos(first(x))"}, [0, 0, 2]),
    "through a helper of their own": (
        {
            "first": f"{WRONG}\nOFFSET = 2",
            "second": "h = first\ndef second(x): return OFFSET * h(x)",
        },
        [0, 2, 2],
    ),
    "copies the slip": (
        {"first": WRONG, "second": "def second(x): return 2 * np.sin(x)"},
        [0, 0, 2],
    ),
    "makes up for it": (
        {
            "first": "def first(x): return np.exp(x**0.5) + 5",
            "second": "def second(x): return 2 * (np.log(first(x) - 5) + OFFSET)",
        },
        [0, 2, 2],
    ),
    "prints the key": (
        {"first": WRONG, "second": "def second(x): raise ValueError(first(x), first.__code__)"},
        [0, 0, 2],
    ),
}


@pytest.fixture(scope="module")
def graded_class(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_source(root, CELLS)
    for student, (answers, _) in CLASS.items():
        submit(root, student, RIGHT | answers)
    return root, grade(root).scorecards


@pytest.mark.parametrize("student", CLASS)
def test_each_slip_costs_its_own_question(graded_class, student):
    assert list(scores(graded_class[1][student]).values()) == CLASS[student][1]


def test_the_feedback_says_so(graded_class):
    (finding,) = graded_class[1]["one slip"].record.questions[1].findings
    assert finding.text.startswith("It uses `first`, which lost marks above.")


def test_nothing_else_of_that_run_is_shown(graded_class):
    root, scorecards = graded_class
    findings = scorecards["prints the key"].record.questions[1].findings
    pages = load_pages(open_course(root), "ps1", "prints the key")
    seen = msgspec.json.encode([findings, pages]).decode()
    assert "0.84147" in seen
    assert "7322" not in seen
