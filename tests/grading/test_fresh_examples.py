import numpy as np

from autograder.grading.plan import prepare_plan
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests import courses

HIDDEN = """
from autograder.checks import judge
judge("total", points=2, examples=["[1, 2]", "[3]"], draw=lambda rng: rng.random(6))
"""
STOPS_EARLY = """
def total(x):
    return sum(x[:3])
"""


def test_an_answer_that_fails_only_hidden_inputs_is_shown_a_new_one(tmp_path):
    cells = [
        courses.given("setup", "import numpy as np\nfrom selfcheck import selfcheck"),
        courses.answer("total", courses.solved("total(x)", "return sum(x)")),
        courses.graded("test_total", 2, 'selfcheck("total")', HIDDEN),
    ]
    courses.write_source(tmp_path, cells)
    courses.submit(tmp_path, "early", {"total": STOPS_EARLY})
    (question,) = courses.grade(tmp_path).scorecards["early"].record.questions

    call, wanted, got = question.findings[0].example.splitlines()
    shown = eval(call, {"np": np, "total": lambda x: x})
    assert question.score == 0
    assert np.isclose(float(wanted.removeprefix("should give: ")), shown.sum(), rtol=1e-4)
    assert np.isclose(float(got.removeprefix("yours gives: ")), shown[:3].sum(), rtol=1e-4)
    course = open_course(tmp_path)
    (hidden,) = prepare_plan(course, load_assignment(course, "ps1")).expectations_by_test.values()
    assert not any(shown[0] in case.input.arguments()[0] for case in hidden.cases)
