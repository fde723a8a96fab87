import pytest

from autograder.notebooks.cells import Cell
from autograder.notebooks.hidden_tests import SplitTest, split_judged_test

TEST = {"nbgrader": {"grade": True, "grade_id": "t"}}


def hiding(code, visible="pass", metadata=TEST):
    source = f"{visible}\n### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"
    return Cell("code", source, metadata=metadata)


@pytest.mark.parametrize(
    "code",
    [
        "from autograder.checks import judge",
        "import numpy, autograder.checks as checks",
        "from autograder import checks",
        "x = 1; from  autograder.checks.judging  import judge",
        "from autograder.checks import (\n    judge,\n)\njudge(a typo",
    ],
)
def test_a_hidden_import_of_the_checks_makes_a_test_judged(code):
    assert split_judged_test(hiding(code), {}) == SplitTest("pass\n", f"{code}\n")


@pytest.mark.parametrize(
    "cell",
    [
        hiding("assert f()  # not autograder.checks"),
        hiding('"""\nfrom autograder.checks import judge\n"""'),
        hiding("import autograder.checksums"),
        hiding("%time f()"),
        hiding("assert f()", visible="import autograder.checks"),
        hiding("import autograder.checks", metadata={}),
    ],
)
def test_a_mere_mention_does_not(cell):
    assert split_judged_test(cell, {}) is None


def test_the_course_may_choose_its_own_delimiters():
    options = {"begin_test_delimeter": "HIDE", "end_test_delimeter": "SHOW"}
    cell = Cell("code", "# HIDE\nimport autograder.checks\n# SHOW\nf()", metadata=TEST)
    assert split_judged_test(cell, {}) is None
    assert split_judged_test(cell, {"ClearHiddenTests": options}).visible == "f()\n"
