"""What a student sees while they check their work, in a real Jupyter kernel."""

import os
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.validator import Validator

from tests.course.student_kernel import Kernel
from tests.courses import REPO

NAME = "01_bernoulli"
RIGHT = "def bernoulli_mle(x):\n    return np.mean(x)"
STUB = "def bernoulli_mle(x):\n    raise NotImplementedError()"
CHECK = 'selfcheck("bernoulli_mle")'
SYMBOLS = 'n, k, theta = sp.symbols("n k theta", positive=True)\n'
MATRICES = 'X, y = sp.MatrixSymbol("X", n, k), sp.MatrixSymbol("y", n, 1)\n'


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    kit = tmp_path_factory.mktemp("kit")
    folder = shutil.copytree(REPO / "release" / NAME, kit / "assignments" / NAME)
    kernel = Kernel(folder)
    yield kernel
    kernel.close()


@pytest.fixture
def kernel(running):
    """One kernel serves every test, since starting it is the slow part."""
    running.run("%reset_selective -f ^(bern|poisson|rate|ell|likel)")
    running.forget()
    running.allow_seconds(100)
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
    kernel.allow_seconds(100)  # Neither of these waits for that again.
    assert "`bernoulli_mle` does not finish" in kernel.run("bernoulli_mle([1])")
    assert kernel.status == "ok"
    assert "bernoulli_mle was stopped after 0.5 seconds" in kernel.run("selfcheck()")


def test_a_trial_call_is_stopped_once_and_any_other_slow_cell_only_gets_a_notice(kernel):
    kernel.allow_seconds(0.3)
    kernel.run("import time\ndef bernoulli_mle(x):\n    for _ in range(12): time.sleep(0.1)")
    trial = "bernoulli_mle([1])\nprint('done')"
    shown = kernel.run(trial)
    assert "was stopped after 0.3 seconds" in shown
    assert ("done" in shown, kernel.status) == (False, "ok")
    for cell in (trial, "time.sleep(1.2)\nprint('done')"):
        assert kernel.run(cell).endswith("press the stop button. done")


def test_a_check_says_when_it_judges_the_same_version_again(kernel):
    kernel.run(RIGHT, "answer")
    assert "not been run since" not in kernel.run(CHECK)
    assert "<details><summary>The version that was judged" in kernel.html
    assert "has not been run since the last check" in kernel.run(CHECK)
    assert "<details open>" in kernel.html
    assert RIGHT in kernel.html
    assert "✓" not in kernel.html
    kernel.run(RIGHT, "answer")
    assert "not been run since" not in kernel.run(CHECK)


@pytest.mark.parametrize("cell_id", ["answer", None])
def test_a_mended_name_is_not_blamed_for_a_leftover_raise(kernel, cell_id):
    mended = f"{STUB}\n    return np.mean(x)"
    kernel.run(mended.replace("bernoulli", "bernouli"), cell_id)
    kernel.run(mended, cell_id)
    shown = kernel.run(CHECK)
    assert "Delete the line `raise NotImplementedError()`" in shown
    assert "bernouli_mle" not in shown


def test_a_value_that_rests_on_a_later_cell_gets_no_tick(kernel):
    kernel.run("import cmath", "expected_frequencies")
    kernel.run(SYMBOLS + "poisson_estimate = k / n * int(cmath.e > 0)", "poisson_estimate")
    assert "`cmath` is defined only further down" in kernel.run('selfcheck("poisson_estimate")')
    assert kernel.run("cmath.e > 0") == "True"


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("e**x.mean()", "`np.exp(x)`"),
        ("x.mean()^2", "Write `**`"),
        ("x.sum()^1", "Write `**`"),
        ("x.mean()**2(1 + 1 / len(x))", "`2 * (1 + 1 / len(x))`"),
    ],
)
def test_mathematics_typed_as_on_paper_gets_advice(kernel, body, advice):
    kernel.run(f"def bernoulli_mle(x):\n    return {body}")
    assert advice in kernel.run(CHECK)


def test_a_choice_needs_its_quotes_and_is_not_counted_as_right(kernel):
    assert 'in quotes, as `"b"`' in kernel.run("likelihood_meaning = b", "choice")
    kernel.run("b = 3\nlikelihood_meaning = b\ndel b", "choice")
    assert 'in quotes, as `"b"`' in kernel.run('selfcheck("likelihood_meaning")')
    kernel.run('likelihood_meaning = "b"', "choice")
    kernel.run(RIGHT, "answer")
    shown = kernel.run("selfcheck()")
    assert "Right on the public examples: 1 of 11 answers (1 point)." in shown
    assert "only after you hand in: 1 (1 point)." in shown
    assert "Still to do or to mend: 9 (18 points)." in shown
    assert "Written answers that are blank: 2 (4 points)." in shown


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
        ("poisson_slope = sp.solve(k / theta - n == 0, theta)[0]", "`sp.solve(slope, theta)`"),
        ("poisson_slope = sp.solve(k / theta - n == 0, theta)", "`sp.solve(slope, theta)`"),
        ("poisson_slope = e**theta", "`sp.exp(x)`"),
        ("poisson_slope = sp.e**theta", "`sp.E`"),
        ("poisson_slope = theta**2(1 + 1 / n)", "`2 * (1 + 1 / n)`"),
        ("poisson_slope = k(1 - theta)", "`k * (1 - theta)`"),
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
    *rows, count, _, _, _ = outputs[-1].data["text/plain"].splitlines()
    assert all(row.endswith(("not answered yet", "not written yet")) for row in rows)
    assert count.startswith("Right on the public examples: 0 of 11 answers")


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
