"""A judged answer is tried as it stood at its test, whatever later cells do."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.checks.expansion import build_expectations
from autograder.checks.specification import Cases, Check
from autograder.execution.parent.choosing import open_launcher
from autograder.execution.parent.launcher import Sandbox
from autograder.execution.parent.session import Halt
from autograder.grading.plan import GradingPlan
from autograder.grading.running import run_submission
from autograder.grading.scoring import score_test
from autograder.notebooks.cells import Cell, Template
from autograder.repair.aligned import AlignedCell
from autograder.workspace.settings import Limits

SETUP = "import decimal, functools, os, numpy as np\nrng = np.random.default_rng(0)"
HIDDEN = 4711.0


def judged(name="f", examples=("1.0",)):
    cases = [Cases("numbers", fixed=[HIDDEN], examples=examples)]
    return build_expectations(Check(name=name, points=1, reference=float, cases=cases), 0)


def run(launcher, cells):
    """Each of `cells` is code, or the expectations of a judged test."""
    made, tests = [], {}
    for number, cell in enumerate([SETUP, *cells]):
        is_code = isinstance(cell, str)
        roles = {"solution": True} if is_code else {"grade": True, "points": 1}
        metadata = {"nbgrader": {**roles, "grade_id": f"c{number}"}}
        made.append(Cell("code", cell if is_code else "", f"c{number}", metadata))
        if not is_code:
            tests["ps1", f"c{number}"] = cell
    plan = GradingPlan("ps1", [Template("ps1", {}, made, made, made)], {}, tests)
    aligned = [AlignedCell(cell, slot) for slot, cell in enumerate(made)]
    return run_submission(plan, launcher, {"ps1": aligned}, {})


def hidden_results(launcher, cells):
    steps = run(launcher, cells).steps["ps1"]
    found = (step.hidden for step in steps if step.expectations)
    return [each if isinstance(each, Halt) else each[0].error or each[0].value for each in found]


def only_when_hidden(expression):
    """An answer whose public example gives nothing away."""
    return f"def f(x): return 0 if x == 1 else {expression}"


# An answer, a later cell that would change it, and its result on the hidden input at its test.
CHANGES = {
    "the answer itself": ("def f(x): return x", "def f(x): return 1.0", HIDDEN),
    "a deleted answer": ("def f(x): return x", "del f", HIDDEN),
    "an answer that comes too late": ("", "def f(x): return x", "undefined"),
    "a variable": (f"k = 2\n{only_when_hidden('k')}", "k = 3", 2),
    "a name that comes too late": (only_when_hidden("k"), "k = 3", "NameError"),
    "a builtin": (only_when_hidden("abs(x)"), "abs = 3", HIDDEN),
    "a helper's variable": (f"k = 2; g = lambda: k\n{only_when_hidden('g()')}", "k = 3", 2),
    "a variable of a base class's method": (
        "k = 2\nclass A:\n  def m(self): return k\nclass B(A): pass\n"
        + only_when_hidden("B().m()"),
        "k = 3",
        2,
    ),
    "a generator": (only_when_hidden("rng.integers(1000)"), "rng.random(9)", 850),
    "NumPy's generator": (only_when_hidden("np.random.randint(1000)"), "np.random.seed(5)", 684),
    "a file": (
        "open('k', 'w').write('2')\n" + only_when_hidden("int(open('k').read())"),
        "open('k', 'w').write('3')",
        2,
    ),
    "a file that comes too late": (
        only_when_hidden("int(open('k').read())"),
        "open('k', 'w').write('3')",
        "FileNotFoundError",
    ),
    "the working folder": (
        only_when_hidden("len(os.path.basename(os.getcwd()))"),
        "os.mkdir('a'); os.chdir('a')",
        len("work"),
    ),
    "a list": (f"k = [2]\n{only_when_hidden('k[0]')}", "k[0] = 3", 2),
    "an array": (f"k = np.ones(3)\n{only_when_hidden('k.sum()')}", "k *= 2", 3),
    "a default": ("def f(x, k=[2]): return k[0] * (x != 1)", "f.__defaults__[0][0] = 3", 2),
    "a class": (f"class A: k = 2\n{only_when_hidden('A.k')}", "A.k = 3", 2),
    "a name read by eval": ("k = 2\n" + only_when_hidden("eval('k')"), "k = 3", 2),
    "what cannot be pickled": (
        f"k = (i for i in (2, 3))\n{only_when_hidden('next(k)')}",
        "next(k)",
        2,
    ),
    "NumPy's errors": (only_when_hidden("np.exp(x) > 0"), "np.seterr(all='raise')", 1),
    "a library's function": ("def f(x): return np.abs(x)", "np.abs = np.negative", HIDDEN),
    "a library's setting": (
        "def f(x): return float(decimal.Decimal(x) / 8)",
        "decimal.setcontext(decimal.Context(prec=1))",
        HIDDEN / 8,
    ),
    "a variable that pandas finds by its name": (
        "import pandas as pd; limit = 3\n"
        + only_when_hidden("len(pd.DataFrame({'v': range(9)}).query('v < @limit'))"),
        "limit = 7",
        3,
    ),
    "a precision": (
        "import mpmath\n" + only_when_hidden("float(mpmath.mpf(1) / 3)"),
        "mpmath.mp.dps = 2",
        1 / 3,
    ),
    "a helper module": (
        "open('aid.py', 'w').write('k = 2\\ndef g(): return k')\nfrom aid import g\n"
        + only_when_hidden("g()"),
        "import aid; aid.k = 3",
        2,
    ),
    "a crash": ("def f(x): return x", "os.abort()", HIDDEN),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_later_cell_does_not_change_an_answer(launcher, name):
    answer, later, result = CHANGES[name]
    assert hidden_results(launcher, [answer, judged(), later]) == [result]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.sampled_from(sorted(CHANGES)), min_size=2, max_size=4))
def test_each_answer_gives_what_it_would_at_the_notebooks_end(launcher, names):
    cells = [cell for name in names for cell in (CHANGES[name][0], judged(), CHANGES[name][1])]
    alone = [hidden_results(launcher, cells[:end])[-1] for end in range(2, len(cells), 3)]
    assert hidden_results(launcher, cells) == alone


def test_what_an_answer_changes_on_hidden_inputs_reaches_the_next_as_in_a_kernel(launcher):
    sets = only_when_hidden("decimal.setcontext(decimal.Context(prec=1)) or x")
    reads = "def g(x): return float(decimal.Decimal(x) / 1)"
    assert hidden_results(launcher, [sets, reads, judged("f"), judged("g")]) == [HIDDEN, 5000]


@pytest.mark.parametrize("result", ["max(seen) + 1", "type(f'T{max(seen):.0f}', (), {})()"])
def test_a_hint_quotes_nothing_of_an_earlier_hidden_input(launcher, result):
    both = f"seen = []\ndef f(x): seen.append(x); return x\ndef g(x): return {result}"
    score = score_test(run(launcher, [both, judged("f"), judged("g")]).steps["ps1"][-1])
    assert (score.value, bool(score.findings)) == (0, True)
    assert "471" not in str(score.findings)


def test_an_answer_that_only_an_earlier_hidden_input_spoils_is_told_so(launcher):
    both = "seen = []\ndef f(x): seen.append(x); return x\ndef g(x): return max([*seen, x])"
    score = score_test(run(launcher, [both, judged("f"), judged("g")]).steps["ps1"][-1])
    assert score.value == 0
    assert "once the earlier hidden tests have run" in score.findings[0].text


@pytest.mark.parametrize("backend", ["plt.switch_backend('agg')", "%matplotlib agg"])
def test_trying_an_answer_closes_no_figure_of_the_notebooks(launcher, backend):
    draws = f"import matplotlib.pyplot as plt\n{backend}\nplt.plot([1])\ndef f(x): return x"
    counts = "def g(x): return len(plt.gca().lines)"
    assert hidden_results(launcher, [draws, judged(), counts, judged("g")]) == [HIDDEN, 1]


def test_a_module_of_the_students_may_have_the_graders_name(launcher):
    own = "open('autograder.py', 'w').write('def f(x): return x')\nfrom autograder import f"
    assert hidden_results(launcher, [own, judged()]) == [HIDDEN]


def test_an_answer_that_is_stopped_costs_only_its_own_test(requests):
    answers = "def f(x): return x if x == 1 else os.abort()\ndef g(x): return x"
    with contextlib.closing(open_launcher(Sandbox(Limits(cell_seconds=5)))) as launcher:
        found = hidden_results(launcher, [answers, judged("f"), judged("g")])
    assert found == [Halt("crashed Python"), HIDDEN]


@pytest.mark.parametrize("later", ["print(seen, open('log').read())", "seen.clear(); print(1)"])
def test_a_hidden_input_reaches_no_output_and_no_file(launcher, later):
    spy = "seen = []\ndef f(x): seen.append(x); print(x, file=open('log', 'a')); return x"
    done = run(launcher, [spy, judged(), later])
    assert done.steps["ps1"][2].hidden[0].value == HIDDEN
    assert "4711" not in str([[step.shown for step in done.steps["ps1"]], done.files])
