"""Code that reads a cell by its number, which is another in grading."""

import pytest

from tests.courses import answer, graded, solved
from tests.repair.notebooks import checked_repair, encoded, notebook_of


@pytest.mark.parametrize(
    ("code", "is_doubted"),
    [
        ("def f(x):\n    return Out[3]", True),
        ("y = _3\ndef f(x):\n    return y", True),
        ("Out = [1]\ndef f(x):\n    return Out[0]", False),
        ("def f(x):\n    _1 = x  # Out[3]\n    return _1", False),
    ],
)
def test_it_is_a_guess_unless_the_name_is_the_students_own(make_template, code, is_doubted):
    cells = [answer("f", solved("f(x)", "return x")), graded("test_f", 1, "assert f(1) == 1")]
    template = make_template(cells)
    notebook = notebook_of(template, {"f": code})
    doubts = checked_repair({"ps1.ipynb": encoded(notebook)}, [template]).doubts
    assert len(doubts) == is_doubted
    assert all("by its number" in doubt.cause and doubt.unless_full_marks for doubt in doubts)
