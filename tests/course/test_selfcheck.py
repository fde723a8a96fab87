"""What a student sees while they check their work, in a real Jupyter kernel."""

import os
import shutil

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbgrader.validator import Validator

from tests.courses import REPO

NAME = "01_bernoulli"
RIGHT = "def bernoulli_mle(x):\n    return np.mean(x)"
STUB = "def bernoulli_mle(x):\n    raise NotImplementedError()"
CHECK = 'selfcheck("bernoulli_mle")'
SYMBOLS = 'n, k, theta = sp.symbols("n k theta", positive=True)\n'
MATRICES = 'X, y = sp.MatrixSymbol("X", n, k), sp.MatrixSymbol("y", n, 1)\n'
SETUP = "import math\nimport numpy as np\nimport sympy as sp\nfrom selfcheck import selfcheck"


class Kernel:
    def __init__(self, folder):
        self.folder = folder
        self.manager, self.client = start_new_kernel(cwd=str(folder))
        self.run(SETUP)
        self.run("import sys\nsession = sys.modules['selfcheck.notebook.live']")

    def allow_seconds(self, seconds):
        self.run(f"sys.modules['selfcheck.notebook.limits'].packed_text = lambda _: {seconds}")

    def run(self, source, cell_id=None, on_output=lambda: None):
        """All that the cell shows, as text. Its id is sent as JupyterLab sends it."""
        content = {"code": source, "silent": False, "store_history": True}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        self.client.shell_channel.send(request)
        shown, self.html = [], ""
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                break
            if "text" in content:
                on_output()
            shown += [content.get("text", ""), content.get("ename", "")]
            shown.append(content.get("data", {}).get("text/plain", ""))
            self.html += content.get("data", {}).get("text/html", "")
        reply = self.client.get_shell_msg(timeout=120)
        while reply["parent_header"]["msg_id"] != request["msg_id"]:  # left over from start-up
            reply = self.client.get_shell_msg(timeout=120)
        self.status = reply["content"]["status"]
        return " ".join(" ".join(shown).split())


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    kit = tmp_path_factory.mktemp("kit")
    folder = shutil.copytree(REPO / "release" / NAME, kit / "assignments" / NAME)
    kernel = Kernel(folder)
    yield kernel
    kernel.client.stop_channels()
    kernel.manager.shutdown_kernel(now=True)


@pytest.fixture
def kernel(running):
    """One kernel serves every test, since starting it is the slow part."""
    running.allow_seconds(100)
    running.run("session._history.runs.clear()\n%reset_selective -f ^(bern|poisson|rate|ell)")
    return running


def test_the_section_is_a_link_only_if_the_lecture_is_there(kernel):
    kernel.run("def bernoulli_mle(x):\n    return x.sum()")
    assert "number of successes" in kernel.run(CHECK)
    assert "See lecture 1, The maximum likelihood estimate." in kernel.html
    lectures = kernel.folder.parents[1] / "lectures"
    lectures.mkdir()
    (lectures / f"{NAME}.ipynb").touch()
    kernel.run(CHECK)
    assert f'href="../../lectures/{NAME}.ipynb#The-maximum-likelihood-estimate"' in kernel.html
    assert kernel.status == "ok"


@pytest.mark.parametrize("before", [STUB, RIGHT, "pass"])
def test_a_misspelt_name_is_pointed_out(kernel, before):
    kernel.run(before, "answer")
    kernel.run(RIGHT.replace("bernoulli", "bernouli"), "answer")
    shown = kernel.run(CHECK)
    assert "There is a `bernouli_mle`" in shown
    assert "is right" not in shown


def test_data_with_a_similar_name_is_not_taken_for_a_function(kernel):
    kernel.run(f"{STUB}\nbernoulli_mles = [0.5]")
    assert "is not answered yet" in kernel.run(CHECK)


@pytest.mark.parametrize(
    "edited",
    [
        "def bernoulli_mle(x)\n    return 1",
        "def bernoulli_mle(x):\nreturn 1",
        "def bernoulli_mle(x):\n    return (1",
        "import nothing_of_the_kind\n" + RIGHT,
    ],
)
@pytest.mark.parametrize("cell_id", ["answer", None])
def test_an_old_definition_is_not_judged_after_its_cell_fails(kernel, edited, cell_id):
    kernel.run(RIGHT, cell_id)
    assert "is right" in kernel.run(CHECK)
    assert "Error" in kernel.run(edited, cell_id)
    assert kernel.status == "ok"  # Otherwise Run All would end here.
    assert "its cell stopped with an error" in kernel.run(CHECK)
    kernel.run(RIGHT, cell_id)
    assert "is right" in kernel.run(CHECK)


def test_an_error_below_the_definition_is_only_mentioned(kernel):
    kernel.run(f"\n\n{RIGHT}\n1 / 0", "answer")
    shown = kernel.run(CHECK)
    assert "is right" in shown
    assert "goes on to raise `ZeroDivisionError`" in shown


def test_a_cell_that_was_saved_but_not_run_is_noticed(kernel):
    kernel.run(RIGHT, "bernoulli_mle")
    path = kernel.folder / f"{NAME}.ipynb"
    untouched = path.stat()
    os.utime(path, (4e9, 4e9))  # The file, saved later, holds the stub.
    shown = kernel.run(CHECK)
    os.utime(path, (untouched.st_atime, untouched.st_mtime))
    assert "edited since it was run" in shown
    assert "is right" in kernel.run(CHECK)


def test_an_error_gets_its_line_and_no_section(kernel):
    kernel.run("def bernoulli_mle(x):\n    k = x.sum()\n    return np.reshape(k, 9)")
    shown = kernel.run(CHECK)
    assert "line 3 of its cell, in bernoulli_mle: return np.reshape(k, 9)" in shown
    assert "lecture" not in shown


def test_an_endless_loop_is_stopped_in_the_check_and_in_a_cell_that_uses_it(kernel):
    kernel.allow_seconds(0.5)
    kernel.run("def bernoulli_mle(x):\n    while True: print('again')")
    shown = kernel.run(CHECK)
    assert "stopped after 0.5 seconds" in shown
    assert "line 2 of its cell" in shown
    assert len(shown) < 5000
    kernel.run("def bernoulli_mle(x):\n    while True: pass")
    kernel.run(CHECK)
    assert "does not finish" in kernel.run("bernoulli_mle([1])")
    assert kernel.status == "ok"
    assert kernel.run("import time\ntime.sleep(0.7)\nprint('done')") == "done"


def test_the_stop_button_still_ends_the_run(kernel):
    endless = "print('begun', flush=True)\nwhile True: pass"
    assert "KeyboardInterrupt" in kernel.run(endless, on_output=kernel.manager.interrupt_kernel)
    assert kernel.status == "error"


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("poisson_slope = sp.diff(k * np.log(theta) - n * theta, theta)", "Write `sp.log`"),
        ("poisson_slope = sp.diff(k * math.log(theta) - n * theta, theta)", "Write `sp.log`"),
        ("poisson_slope = k * log(theta)", "Write `sp.log`"),
        ("poisson_slope = k * theta^-1 - n", "Write `**`"),
        ("poisson_slope = theta^k", "Write `**`"),
        (MATRICES + "poisson_slope = X^T * y", "`X.T`"),
        (MATRICES + "poisson_slope = np.dot(X.T, y)", "`A * B`"),
        ("def poisson_slope(n, k, theta):\n    return k / theta - n", "not a function"),
        (
            'ell = k * sp.log(theta) - n * theta\npoisson_slope = ell.diff(sp.Symbol("theta"))',
            "two different symbols called `theta`",
        ),
        ("raise NotImplementedError()\npoisson_slope = k / theta - n", "Delete the line"),
    ],
)
def test_first_steps_in_sympy_get_advice(kernel, code, advice):
    kernel.run(SYMBOLS + code, "slope")
    assert advice in kernel.run('selfcheck("poisson_slope")')


def test_advice_comes_under_the_error_and_never_to_a_right_answer(kernel):
    assert "Write `sp.log`" in kernel.run(SYMBOLS + "poisson_slope = np.log(theta)", "slope")
    own_symbol = 'theta = sp.Symbol("theta")\npoisson_slope = k / theta - n'
    kernel.run(SYMBOLS + own_symbol, "slope")
    shown = kernel.run('selfcheck("poisson_slope")')
    assert "is right" in shown
    assert "symbols" not in shown


def test_a_symbol_that_leaks_into_a_function_is_named(kernel):
    kernel.run(SYMBOLS + "def bernoulli_mle(x):\n    return x.sum() / n")
    shown = kernel.run(CHECK)
    assert "uses `n` without giving it a value" in shown
    assert "of type" not in shown


def test_an_unanswered_question_is_no_traceback_but_a_library_gap_is(kernel):
    kernel.run(STUB)
    assert kernel.run("bernoulli_mle([1])").startswith("This cell needs `bernoulli_mle`")
    assert "is not answered yet" in kernel.run(CHECK)
    assert "NotImplementedError" in kernel.run("import numbers\nnumbers.Real.__float__(1)")


def test_an_untouched_assignment_runs_to_its_table():
    folder = REPO / "release/05_normal_equations"
    notebook = nbformat.read(folder / f"{folder.name}.ipynb", 4)
    NotebookClient(notebook, timeout=120).execute(cwd=folder)  # It raises if a cell fails.
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "error" not in {output.output_type for output in outputs}
    *rows, count, _ = outputs[-1].data["text/plain"].splitlines()
    assert all(row.endswith(("not answered yet", "not written yet")) for row in rows)
    assert count.startswith("0 of 11 answers pass")


def test_validate_still_reports_each_failure(tmp_path):
    path = shutil.copytree(REPO / "release" / NAME, tmp_path / NAME) / f"{NAME}.ipynb"
    notebook = nbformat.read(path, 4)
    answers = {"bernoulli_mle": RIGHT, "rate_mle": "def rate_mle(x, t):\n    return x.mean()"}
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    nbformat.write(notebook, path)
    failed = {each["source"]: each["error"] for each in Validator().validate(str(path))["failed"]}
    assert CHECK not in failed
    assert "ignores the durations" in failed['selfcheck("rate_mle")']
    assert "not answered yet" in failed['selfcheck("poisson_slope")']
