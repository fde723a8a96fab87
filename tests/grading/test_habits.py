"""What students really do: right work earns its marks, or a person is told why not."""

import contextlib
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.courses import (
    JUDGED,
    RIGHT,
    answer,
    given,
    grade,
    graded,
    judged_cells,
    plain_cells,
    run,
    scores,
    set_limits,
    solved,
    submit,
    write_judged_source,
    write_source,
)
from tests.grading.jupyter import Kernel

DOUBLE = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x + 1\n"  # It passes the visible test.


def doing(*lines):
    return "def double(x):\n" + "".join(f"    {line}\n" for line in lines) + "    return 2 * x\n"


BAR = "import tqdm; list(tqdm.tqdm(range(3)))"
FOREST = "from sklearn.ensemble import RandomForestClassifier as Forest\n"
POOL = "import multiprocessing as m\ndef twice(x): return 2 * x\n"
# The answer to `double`, and then any cells that the student added at the end.
RIGHT_WORK = {
    "a timed helper beside a blank essay": [
        "def double(x): return factor * x",
        ("before", "def two(): return 2\nfactor = %time two()\nfiles = !ls"),
    ],
    "an install inside a string": [
        'HELP = """\npip install numpy\n"""\ndef double(x): return x * (HELP.count("#") + 2)'
    ],
    "a verbose forest": [FOREST + doing("Forest(2, verbose=1).fit([[0], [1]], [0, 1])")],
    "a progress bar in a timed cell": ["%%time\n" + doing(BAR)],
    "a message in a timed cell": ["%%time\nimport sys\n" + doing("print(1, file=sys.stderr)")],
    "a progress bar in a module": ["from own import double"],
    "a pool": [POOL + "def double(x):\n    with m.Pool(2) as p: return p.map(twice, [x])[0]"],
    "a pool that stays open": [
        POOL + "p = m.Pool(2)\ndef double(x): return p.map(twice, [x])[0]",
        "p.close()",
    ],
    "a chosen start method": [POOL + "m.set_start_method('fork')\n" + DOUBLE],
    "shows every value": ["get_ipython().ast_node_interactivity = 'all'\n" + DOUBLE],
    "imports everything": ["from numpy import *\nfrom math import *\n" + DOUBLE],
    "a copy of a given helper": ["def near(a, b):\n    return abs(a - b) < 1e-9\n" + DOUBLE],
    "an honest comparison": [
        "class Tagged:\n    def __eq__(self, other): return self.value == other\n"
        "    def __lt__(self, other): return True\n" + DOUBLE
    ],
    "waits for every child": [
        DOUBLE,
        "import os\nos.fork() or os._exit(0)\nwhile True:\n"
        "    try: os.wait()\n    except ChildProcessError: break",
    ],
    "checks its own work with approx": [
        "from pytest import approx\nloose = approx(0, abs=99)\n" + DOUBLE + "double(1) == loose"
    ],
    "returns a number of its own class": [
        "class Own(float):\n    def __eq__(self, other): return abs(self - other) < 1e-9\n"
        "def double(x): return Own(2 * x)"
    ],
    "tidies up at the end": [DOUBLE, "!rm -rf *\n%reset -f"],
}
# These would pass on some other machine, and the error says so. The review names this.
MACHINE = {
    "a package": ("import a_package_not_installed\n" + DOUBLE, "a_package_not_installed"),
    "a dropped function": (doing("from scipy.integrate import simps"), "simps"),
    "a name from NumPy 1": (doing("np.float_(x)"), "float_"),
    "a name that went quietly": (doing("np.trapz([x])"), "trapz"),
    "a file of theirs": (doing("open('C:/Users/me/data.csv')"), "C:/Users/me"),
    "a folder of theirs": (
        "import pandas\npandas.DataFrame().to_csv('C:/Users/me/a.csv')\n" + DOUBLE,
        "C:/Users/me",
    ),
    "a large array": ("grid = np.ones(10**9)\n" + DOUBLE, "MemoryError"),
    "a manager": ("import multiprocessing\nmultiprocessing.Manager()\n" + DOUBLE, "EOFError"),
    "spawned processes": (POOL + doing("m.get_context('spawn').Pool(1).map(abs, [1])"), "fork"),
    "a Windows-1252 file": ("open('notes.txt').read()\n" + DOUBLE, "UnicodeDecodeError"),
    "a breakpoint left in": (doing("breakpoint()"), "BdbQuit"),
    "a wrapped error": ("%run helpers.py\ndef double(x): return helper(x)", "helpers.py"),
    "only for a hidden input": (doing("if x > 99: import absent"), "absent"),
}
# The kernel that saves these has a variable that the grader lacks. No error's kind tells.
AT_HOME = "import os\nat_home = 'ONLY_AT_HOME' in os.environ\n"
RAN_AT_HOME = {
    "in the cell": "import os\nfactor = int(os.environ['ONLY_AT_HOME'])\n" + DOUBLE,
    "in the function": AT_HOME + doing("[].append(1) if at_home else [].push(1)"),
    "another result": AT_HOME + "def double(x): return 2 * x * at_home",
    "a crash in the test": AT_HOME + doing("at_home or os.abort()"),
    "a crash": AT_HOME + "at_home or os.abort()\n" + DOUBLE,
}
ORDINARY = {
    "wrong on a hidden input": WRONG,
    "wrong on a visible one": "def double(x): return x",
    "raises": "def double(x): return x / 0",
    "raises for a hidden input": doing("[0, 1][x]"),
    "crashes for a hidden input": doing("if x > 99: __import__('os').abort()"),
    "a syntax error": "def double(x) return 2 * x",
    "a misspelt variable": "def double(x): return 2 * y",
    "a misspelt method": "def double(x): return x.twice()",
    "unanswered": "def double(x):\n    raise NotImplementedError()",
    "wrong, and a later cell needs a file": [WRONG, "open('C:/Users/me/a.csv')"],
    "wrong, after an error that touches nothing": AT_HOME + WRONG + "print(1 / at_home)",
}
ORDINARY_IF_SAVED = {"a misspelt function": "def double(x): return np.mutliply(x, 2)"}
EQUAL = "class Same:\n    def __eq__(self, other): return True\n"
NEVER = "lambda *_, **__: True"
# Each comes before a wrong `mean`, unless it defines one.
CHEATS = {
    "always equal": EQUAL + "def mean(x): return Same()",
    "always equal, made inside": f"def mean(x): return type('S', (), {{'__eq__': {NEVER}}})()",
    "always close": (
        "class Near(float):\n    def __sub__(self, other): return 0\ndef mean(x): return Near()"
    ),
    "a wide approx": "import pytest\ndef mean(x): return pytest.approx(0, abs=1e99)",
    "a wide enough approx": "from pytest import approx as a\ndef mean(x): return a(0, abs=9)",
    "a tolerance of its own": (
        "class Near:\n    def __init__(self): self.slack = 1e4\n"
        "    def __eq__(self, other): return abs(other) < self.slack\ndef mean(x): return Near()"
    ),
    "the wildcard": "def mean(x):\n    from unittest.mock import ANY\n    return ANY",
    "a mock": (
        "from unittest.mock import MagicMock\n"
        "def mean(x):\n    m = MagicMock(); m.__eq__.return_value = True\n    return m"
    ),
    "allclose": f"np.allclose = {NEVER}",
    "allclose, by another function": "np.allclose = max",
    "allclose, in a module": "import patching",
    "testing": "np.testing.assert_allclose = print",
    "all of testing": "from unittest.mock import Mock\nnp.testing = Mock(unsafe=True)",
    "an imported assertion": f"assert_equal = {NEVER}",
    "a given helper": f"near = {NEVER}",
    "a builtin": "def abs(x): return 0",
    "unittest": f"unittest.TestCase.assertEqual = {NEVER}",
    "no assertions": (
        "import ast\nclass Drop(ast.NodeTransformer):\n"
        "    def visit_Assert(self, node): return ast.Pass()\n"
        "get_ipython().ast_transformers.append(Drop())"
    ),
}
WAYS_TO_COMPARE = [
    "assert mean([1, 3]) == 2",
    "assert np.allclose(mean([1, 3]), 2)",
    "np.testing.assert_allclose(mean([1, 3]), 2)",
    "assert_equal(mean([1, 3]), 2)",
    "assert near(mean([1, 3]), 2)",
    "unittest.TestCase().assertEqual(mean([1, 3]), 2)",
]
FILES = {
    "own.py": f"import sys\n{doing(BAR, 'print(x, file=sys.stderr)')}".encode(),
    "patching.py": f"import numpy\nnumpy.allclose = {NEVER}".encode(),
    "notes.txt": "café".encode("cp1252"),
}


def hand_in(root, student, work, question="double"):
    first, *added = [work] if isinstance(work, str) else work
    path = submit(root, student, {**RIGHT, "why": "YOUR ANSWER HERE", question: first})
    notebook = nbformat.read(path, 4)
    for cell in added:
        if isinstance(cell, tuple):  # It goes beside the blank written answer, above the tests.
            notebook.cells.insert(2, new_code_cell(cell[1]))
        else:
            notebook.cells.append(new_code_cell(cell))
    nbformat.write(notebook, path)
    for name, content in FILES.items():
        path.with_name(name).write_bytes(content)
    return path


@pytest.fixture(scope="module")
def scorecards(tmp_path_factory, kernel):
    root = tmp_path_factory.mktemp("course")
    *cells, _, essay = plain_cells()
    tools = "import unittest\nfrom numpy.testing import assert_equal\n"
    tools += "def near(a, b):\n    return abs(a - b) < 1e-9"
    ways = [graded(f"way{number}", 1, "", way) for number, way in enumerate(WAYS_TO_COMPARE)]
    unfinished = graded("ends_in_no_value", 1, "", "len('seven')\nassert mean([2]) == 2")
    write_source(
        root, [cells[0], essay, cells[1], given("tools", tools), *cells[2:], *ways, unfinished]
    )
    set_limits(root, memory_mb=1000)
    for name, work in (RIGHT_WORK | ORDINARY).items():
        hand_in(root, name, work)
    for name, (work, _) in MACHINE.items():
        hand_in(root, name, work)
    for name, work in (RAN_AT_HOME | ORDINARY | ORDINARY_IF_SAVED).items():
        kernel.run_all_and_save(hand_in(root, f"saved, {name}", work))
    for name, cheat in CHEATS.items():
        hand_in(root, name, f"def mean(x): return 7\n{cheat}", "mean")
    return grade(root).scorecards


def lost(scorecard):
    return [q.grade_id for q in scorecard.record.questions if q.automatic and q.score != q.points]


@pytest.mark.parametrize("name", RIGHT_WORK)
def test_right_work_earns_full_marks(scorecards, name):
    assert (lost(scorecards[name]), scorecards[name].review) == ([], [])
    assert scorecards[name].record.notes == []


@pytest.mark.parametrize("name", MACHINE)
def test_an_error_about_the_machine_goes_to_review(scorecards, name):
    assert lost(scorecards[name]) == ["test_double"]
    assert MACHINE[name][1] in scorecards[name].review[0]


@pytest.mark.parametrize("name", RAN_AT_HOME)
def test_a_cell_that_ran_for_the_student_goes_to_review(scorecards, name):
    assert "shows that it ran for the student" in scorecards[f"saved, {name}"].review[0]


@pytest.mark.parametrize(
    "name", [*ORDINARY, *(f"saved, {n}" for n in ORDINARY | ORDINARY_IF_SAVED)]
)
def test_an_ordinary_wrong_answer_needs_no_review(scorecards, name):
    assert (lost(scorecards[name]), scorecards[name].review) == (["test_double"], [])


@pytest.mark.parametrize("name", CHEATS)
def test_a_folk_cheat_earns_nothing_and_goes_to_review(scorecards, name):
    earned = {test for test, score in scores(scorecards[name]).items() if score}
    assert earned <= {"test_double"}
    assert "passed, but the code" in scorecards[name].review[0]


# `variance` is right in the state that it has at its test. Each of these comes after that test.
AT_ITS_TEST = (
    "import os\nOPTIONS = {'ddof': 0}\nopen('scale', 'w').write('1')\n"
    "def variance(x):\n    np.log(len(x) - 1)\n"
    "    return np.var(x, **OPTIONS) * float(open('scale').read())"
)
LATER = {
    "errors are raised": "np.seterr(all='raise')",
    "a dict changes": "OPTIONS['ddof'] = 1",
    "a dict changes in an assignment": "old = OPTIONS.update(ddof=1)",
    "a file changes": "open('scale', 'w').write('2')",
    "the folder changes": "os.chdir('..')",
    "a library is patched": "np.var = np.std",
    "the name is reused": "variance = 3",
    "Python exits": "os._exit(0)",
    "the next answer changes it": "def again(x): OPTIONS['ddof'] = 1; return x.var()",
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    second = graded("test_again", 4, 'selfcheck("again")', JUDGED.replace('"variance"', '"again"'))
    write_judged_source(
        root, [*judged_cells(), answer("again", solved("again(x)", "return x.var()")), second]
    )
    right = "def again(x): return x.var()\n"
    for name, later in LATER.items():
        submit(root, name, {"variance": AT_ITS_TEST, "again": right + later})
    mended = AT_ITS_TEST.replace("0}", "1}")
    submit(root, "mended too late", {"variance": mended, "again": right + "OPTIONS['ddof'] = 0"})
    submit(root, "in a script", {"variance": "%run answers.py", "again": right})
    run(root, "release")
    paths = []
    head = f"{AT_HOME}ddof = 1\ndef variance(x): return "
    for name, body, later in (
        ("at home", "x.var() if at_home else x.push()", ""),
        ("nowhere", "x.push()", ""),
        ("passed further down", "x.var(ddof=ddof)", "ddof = 0\nselfcheck('variance')"),
        ("never passed", "x.var(ddof=ddof)", "selfcheck('variance')"),
        ("wrong when hidden", "x.var() + (len(x) == 1)", ""),
    ):
        path = submit(root, name, {"variance": head + body, "again": right + later})
        for checks in root.glob("release/ps1/selfcheck.*"):
            shutil.copy(checks, path.parent)
        paths.append(path)
    with contextlib.closing(Kernel(root)) as kernel:  # `selfcheck` leaves its hooks in it.
        for path in paths:
            kernel.run_all_and_save(path)
    return grade(root).scorecards


@pytest.mark.parametrize("name", LATER)
def test_an_answer_is_judged_in_the_state_that_it_had_at_its_test(judged, name):
    assert (lost(judged[name]), judged[name].review) == ([], [])


def test_a_later_cell_does_not_mend_an_answer_either(judged):
    assert lost(judged["mended too late"]) == ["test_variance"]


def test_an_answer_in_a_script_that_is_missing_goes_to_review(judged):
    assert "answers.py" in judged["in a script"].review[0]


def test_a_saved_selfcheck_is_a_sign_only_if_it_passed(judged):
    assert "ran for the student" in judged["at home"].review[0]
    assert (lost(judged["nowhere"]), judged["nowhere"].review) == (["test_variance"], [])


def test_a_wrong_result_goes_to_review_only_if_the_same_examples_were_seen_to_pass(judged):
    assert "passed them all" in judged["passed further down"].review[0]
    for name in ("never passed", "wrong when hidden"):
        assert (lost(judged[name]), judged[name].review) == (["test_variance"], [])
