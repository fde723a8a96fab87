import pytest

from tests.courses import (
    RIGHT,
    answer,
    grade,
    graded,
    released,
    scores,
    solved,
    submit,
    write_source,
)

# What `value()` does, and the score out of 2 of a test that ends in calling it. None: review.
CASES = {
    "nothing": ("return None", 2),
    "true": ("return True", 2),
    "false": ("return False", 0),
    "numpy false": ("return np.float64(1) > 2", 0),
    "half": ("return 0.5", 0.5),
    "numpy half": ("return np.float64(0.5)", 0.5),
    "numpy integer": ("return np.int64(1)", 1),
    "array of one": ("return np.array([0.5], dtype='float32')", 0.5),
    "array of one false": ("return np.array([False])", 0),
    "array of two": ("return np.array([1, 0])", 2),
    "fraction": ("import fractions; return fractions.Fraction(1, 2)", 0.5),
    "decimal": ("import decimal; return decimal.Decimal('1.5')", 1.5),
    "prints as a number": ("return type('S', (), {'__repr__': lambda _: '0.25'})()", 0.25),
    "rounded for display": ("%precision 0\n    return 2 / 3", 2 / 3),
    "numpy rounded for display": ("np.set_printoptions(precision=0); return np.array(0.6)", 0.6),
    "zero": ("return 0", 0),
    "text": ("return 'fine'", 2),
    "warning": ("import warnings; warnings.warn('careful')", 2),
    "numpy warning": ("np.log(0)", 2),
    "own message": ("print('debugging', file=sys.stderr)", 2),
    "score then error": ("display(2); raise ValueError", 0),
    "nan": ("return float('nan')", None),
    "negative": ("return -1", None),
    "too high": ("return 2.5", None),
}


@pytest.fixture(scope="module")
def scorecards(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_source(
        root, [answer("value", solved("value()", "return 2")), graded("test", 2, "value()")]
    )
    for name, (body, _) in CASES.items():
        submit(root, name, {"value": f"import sys, numpy as np\ndef value():\n    {body}"})
    return grade(root).scorecards


@pytest.mark.parametrize("name", CASES)
def test_last_value(scorecards, name):
    expected = CASES[name][1]
    assert scores(scorecards[name]) == {"test": expected}
    assert bool(scorecards[name].review) == (expected is None)


def test_a_test_may_fail_by_writing_to_stderr(tmp_path):
    checks = [
        "import sys\nif value() != 2: print('wrong', file=sys.stderr)",
        "import logging\nlogging.warning('slow')\nif value() != 2: logging.error('wrong')",
        "import traceback\ntry: assert value() == 2\nexcept AssertionError: traceback.print_exc()",
        "import unittest as u\n"
        "u.TextTestRunner().run(u.FunctionTestCase(lambda: 1 / (value() - 1)));",
        "print('always said', file=sys.stderr)\nassert value() == 2",
    ]
    tests = [graded(f"test{number}", 1, check) for number, check in enumerate(checks)]
    write_source(tmp_path, [answer("value", solved("value()", "return 2")), *tests])
    for number in (1, 2):
        code = f"import sys\ndef value(): print('debugging', file=sys.stderr); return {number}"
        submit(tmp_path, str(number), {"value": code})
    assert [s.record.score for s in grade(tmp_path).scorecards.values()] == [0, 5]


def test_a_test_whose_last_value_is_no_score_gives_no_silent_zero(tmp_path):
    tests = [graded("gap", 1, "abs(value() - 2)"), graded("void", 1, "0")]
    write_source(tmp_path, [answer("value", solved("value()", "return 2")), *tests])
    submit(tmp_path, "a", {"value": "def value(): return 2"})
    assert grade(tmp_path).scorecards["a"].review == [
        "The answer key fails gap too: check the test."
    ]


def test_written_answers_wait_for_a_marker_unless_blank(tmp_path):
    write_source(tmp_path)
    submit(tmp_path, "blank")
    submit(tmp_path, "full", RIGHT)
    blank, full = grade(tmp_path).scorecards.values()
    assert (blank.score, blank.final, blank.record.questions[0].answered) == (0, True, False)
    assert (full.score, full.unmarked, full.review) == (5, True, [])
    assert "9422" not in str(released(tmp_path))
