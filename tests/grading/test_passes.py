"""A notebook runs twice only where it must, and nothing hidden gets out."""

import contextlib

import pytest

from autograder.execution.parent.choosing import open_launcher
from autograder.execution.parent.launcher import Sandbox
from autograder.execution.parent.session import Halt
from autograder.execution.protocol.messages import RunCell
from autograder.gradebook.storage.records import load_pages
from autograder.workspace.course import open_course
from autograder.workspace.settings import Limits
from tests.courses import answer, given, grade, graded, submit, write_source
from tests.grading.jupyter import Check, in_engine, run_in_engine

SETUP = "import matplotlib.pyplot as plt, numpy as np\nrng = np.random.default_rng(0)"
DEFINE = "def f(x): return x\nlimit = 3"
DRAW = "for i in range(2): plt.plot([i, 1])"


def hidden(number):
    return Check(
        f"assert f({number})", "for i in range(2):\n    x = rng.random(); assert f(x) == x"
    )


def test_each_figure_is_shown_and_what_follows_the_last_test_runs_once(launcher, requests):
    cells = [SETUP, DEFINE, hidden(1), f"{DRAW};", hidden(2), hidden(3), f"{DRAW} ;"]
    shown, scores = in_engine(launcher, cells)
    assert (scores, shown[2:]) == ([1, 1, 1], [[(["image/png", "text/plain"], None)]] * 2)
    sources = [each.source for each in requests if isinstance(each, RunCell)]
    assert [sources.count(cell) for cell in (SETUP, cells[-1])] == [2, 1]


def test_one_pass_serves_if_nothing_is_shown_after_a_hidden_test(launcher, requests):
    cells = [SETUP, "print(1)", DEFINE, hidden(1), "import math\nk = 2", hidden(2), "def g(): pass"]
    assert in_engine(launcher, cells)[1] == [1, 1]
    assert [type(each) for each in requests] == [RunCell] * len(cells)


def test_both_passes_are_held_to_the_limits():
    refill = "big = None; big = bytearray(b'x') * 90_000_000; import time; time.sleep(0.1)"
    fine = Check(hidden="assert len(big)")
    stopped = [Check(hidden="time.sleep(60)"), "print(1)", Check(hidden="import os; os.abort()")]
    with contextlib.closing(open_launcher(Sandbox(Limits(cell_seconds=2, memory_mb=150)))) as small:
        shown, scores = in_engine(small, [refill, fine] * 4)
        assert (shown, scores) == ([[]] * 4, [1] * 4)
        cells = ["import time; big = [1]", *stopped, "print(2)", fine, "print(3)"]
        steps = run_in_engine(small, cells).steps["ps1"]
    tests = [step.reply for step in steps if step.cell.is_test]
    assert tests == [Halt("ran for more than 2 s"), Halt("crashed Python"), tests[2]]
    assert tests[2].error is None


# Each keeps `x` where a fork shares it with the process that it came from, and then shows it.
STASHES = {
    "a file": ("", "open('log', 'a').write(str(x))", "open('log').read()"),
    "the home folder": ("", "open('../log', 'a').write(str(x))", "open('../log').read()"),
    "a file's name": ("", "os.mkdir(str(x))", "os.listdir()"),
    "a file with no name": (
        "t = tempfile.TemporaryFile('w+')",
        "print(x, file=t, flush=True)",
        "t.seek(0), t.read()",
    ),
    "shared memory": ("m = mmap.mmap(-1, 9)", "m[:4] = b'%d' % x", "m[:]"),
    "a pipe": (
        "r, w = os.pipe(); os.set_blocking(r, False)",
        "os.write(w, b'%d' % x)",
        "os.read(r, 9)",
    ),
    "a process that will not fork": ("seen = []; os.fork = lambda: 1", "seen.append(x)", "seen"),
    "a definition that fails": ("seen = {}", "seen[0] = x", "def g(a={}[seen[0]]): pass"),
    "a figure": (
        "import matplotlib.pyplot as plt",
        "plt.figure(figsize=(x / 100, 0.1)).gca()",
        "plt.gcf()",
    ),
}


@pytest.mark.parametrize("name", STASHES)
def test_a_hidden_input_reaches_no_output_and_no_file(launcher, name):
    prepare, keep, show = STASHES[name]
    spy = f"import mmap, os, tempfile\n{prepare}\ndef f(x): {keep}; return x"
    run = run_in_engine(launcher, [spy, Check(hidden="assert f(4711) == 4711"), show])
    _, test, last = run.steps["ps1"]
    assert (test.reply.error, bool(last.shown)) == (None, True)
    said = [{**each, "data": each.get("data", {}).get("text/plain")} for each in last.shown]
    assert "4711" not in str([said, test.shown, run.files])


def test_a_file_that_only_a_hidden_test_leads_to_is_not_kept(launcher):
    spy = "def f(x): open('log', 'a').write(f'{x};')"
    run = run_in_engine(launcher, [spy, Check("f(1)", "f(4711)")])
    assert run.files["log"] == b"1;"


def test_tests_share_a_librarys_state_and_feedback_does_not(tmp_path):
    cells = [
        given("setup", "import decimal"),
        graded("first", 1, "", "decimal.setcontext(decimal.Context(prec=3))"),
        answer("shows", "print(decimal.getcontext().prec)"),
        graded("second", 1, "", "assert str(decimal.Decimal(1) / 3) == '0.333'"),
    ]
    write_source(tmp_path, cells)
    submit(tmp_path, "a", {"shows": cells[2].source})
    assert grade(tmp_path).scorecards["a"].score == 2
    (output,) = load_pages(open_course(tmp_path), "ps1", "a")["ps1"][2].cell.outputs
    assert output["text"] == "28\n"
