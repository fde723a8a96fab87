"""A half-finished assignment, done as a student does it: from one file, in JupyterLab."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from autograder.notebooks.reading import parse_course_notebook
from autograder.publishing.kit.standalone import with_files
from autograder.workspace.files import read_files
from tests.browser import chromium, visit
from tests.courses import REPO, grade, scores, submit
from tests.shipped import copy_bare

pytestmark = pytest.mark.slow

NAME = "01_bernoulli"
PATIENCE = 120_000  # milliseconds; a busy machine is slow to start a server and a kernel
MEAN = "def bernoulli_mle(x):\n    return x.mean()"
HALF_DONE = {
    "bernoulli_mle": MEAN,
    "bernoulli_log_likelihood": (
        "def bernoulli_log_likelihood(x, theta):\n    return x.sum() * np.log(theta)"
    ),
    "survey_mle": (
        "def survey_mle(x, q):\n"
        "    return np.clip((rate_mle(x, np.ones(len(x))) - q) / (1 - 2 * q), 0, 1)"
    ),
    "poisson_slope": (
        'n, k, theta = sp.symbols("n k theta", positive=True)\n'
        "poisson_slope = sp.diff(k * np.log(theta) - n * theta, theta)"
    ),
    "poisson_estimate": "poisson_estimate = sp.solve(k / theta - n == 0, theta)[0]",
    "why_a_maximum": "The second derivative is negative.",
    "poisson_log_likelihood": (
        "def poisson_log_likelihood(x, theta):\n"
        "    return sum(special.xlogy(k, theta) - theta - math.lgamma(k + 1) for k in x)"
    ),
    "rate_mle": "def rate_mle(x, t):\n    return x.sum() / t.sum()",
    "expected_frequencies": (
        "import math\ndef expected_frequencies(x, theta):\n    raise NotImplementedError()"
    ),
    "plot_likelihoods": (
        "def plot_likelihoods(few, many, thetas):\n"
        "    for x in (few, many):\n"
        "        k, n = x.sum(), len(x)\n"
        "        plt.plot(thetas, k * np.log(thetas * n / k) - n * thetas + k)"
    ),
    "likelihood_meaning": "likelihood_meaning = a",
}
# What the closing table says of each answer.
ROWS = {
    "bernoulli_mle": "is right",
    "bernoulli_log_likelihood": "is not right yet",
    "survey_mle": "rate_mle is defined only further down, under “7. Counts over unequal times",
    "poisson_slope": "its cell stopped with an error",
    "poisson_log_likelihood": "move this above your answer, or copy it there:import math",
    "rate_mle": "is right",
    "expected_frequencies": "is not answered yet",
    "plot_likelihoods": "is not right yet",
    "likelihood_meaning": "its cell stopped with an error",
}


@contextlib.contextmanager
def jupyterlab(folder, home):
    """The address of a server of this test's own, which ignores the user's settings."""
    settings = home / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # Every cell is then in the page.
    places = {
        "JUPYTER_RUNTIME_DIR": home / "runtime",
        "JUPYTER_CONFIG_DIR": home / "config",
        "JUPYTER_DATA_DIR": home / "data",
        "JUPYTERLAB_SETTINGS_DIR": home / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": home / "workspaces",
    }
    options = ["--no-browser", "--ip=127.0.0.1", "--port=0", "--allow-root", "--core-mode"]
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options, *offline],
        cwd=folder,
        env=os.environ | {name: str(path) for name, path in places.items()},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        yield _wait_for_address(server, home / f"runtime/jpserver-{server.pid}.json")
    finally:
        server.terminate()
        server.wait()


def _wait_for_address(server, file):
    for _ in range(PATIENCE // 200):
        assert server.poll() is None, "JupyterLab did not start"
        with contextlib.suppress(OSError, ValueError):
            return json.loads(file.read_text())
        time.sleep(0.2)
    raise TimeoutError("JupyterLab did not start")


def download_half_done(folder):
    """The standalone notebook with some answers typed in, alone in a new folder."""
    files = dict(read_files(REPO / "release" / NAME))
    released = parse_course_notebook(f"{NAME}.ipynb", files.pop(f"{NAME}.ipynb"))
    notebook = nbformat.reads(with_files(released, files, {"selfcheck.py", "selfcheck.zip"}), 4)
    for cell in notebook.cells:
        cell.source = HALF_DONE.get(cell.id, cell.source)
    folder.mkdir()
    nbformat.write(notebook, folder / f"{NAME}.ipynb")
    return folder / f"{NAME}.ipynb"


class Lab:
    """The open notebook. Each screen that a test looks at is kept as a picture."""

    def __init__(self, page, path):
        self.page, self.path = page, path
        self.ids = [cell.id for cell in nbformat.read(path, 4).cells]

    def cell(self, cell_id):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(self.ids.index(cell_id))

    def type_in(self, cell_id, source):
        self.cell(cell_id).locator(".cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(source)

    def run(self, cell_id):
        self.cell(cell_id).locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")

    def shows(self, cell_id, text, picture):
        expect(self.cell(cell_id)).to_contain_text(text, timeout=PATIENCE)
        self.cell(cell_id).evaluate("cell => cell.scrollIntoView({block: 'center'})")
        self.page.screenshot(path=self.path.parent.parent / f"{picture}.png")

    def save(self):
        self.page.keyboard.press("Control+s")
        self.page.get_by_text("Saving completed").wait_for()


def run_all(lab):
    page = lab.page
    page.get_by_text("| Idle").wait_for()
    lab.shows("standalone-set-up", "Set-up: run this cell first", "opened")
    expect(page.get_by_text("b64decode")).to_have_count(0)  # It is folded.
    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.get_by_text("Restart Kernel and Run All Cells…").click()
    page.locator(".jp-Dialog .jp-mod-accept").click()

    lab.shows("closing_table", "Right on the public examples: 2 of 11 answers (3 points)", "table")
    for name, finding in ROWS.items():
        row = page.locator(f".selfcheck-table tr:has(td > code:first-child:text-is('{name}'))")
        expect(row).to_contain_text(finding)
    expect(lab.cell("closing_table")).to_contain_text("answers that are blank: 1 (2 points)")
    expect(lab.cell("closing_table")).not_to_contain_text("restart the kernel")
    lab.shows("poisson_slope", "Write sp.log", "sympy")
    lab.shows("poisson_estimate", "sp.solve(slope, theta)", "solve")
    lab.shows("horse_kicks", "This cell needs expected_frequencies", "unanswered")
    lab.shows("likelihood_meaning", 'in quotes, as "a"', "choice")
    lab.shows("test_plot_likelihoods", "legend", "figure")
    expect(lab.cell("test_plot_likelihoods").locator(".selfcheck img")).to_have_count(1)


def check_again_and_edit(lab):
    lab.run("test_poisson_log_likelihood")  # By now the kernel has `math`.
    lab.shows("test_poisson_log_likelihood", "has not been run since", "again")
    expect(lab.cell("test_poisson_log_likelihood")).to_contain_text("move this above")

    answer, check = "bernoulli_mle", "test_bernoulli_mle"
    lab.type_in(answer, MEAN.replace("mean", "sum"))
    lab.run(check)
    lab.shows(check, "has not been run since the last check", "edited")
    expect(lab.cell(check).locator("details[open] pre")).to_have_text(MEAN)
    expect(lab.cell(check)).not_to_contain_text("✓")

    leftover = MEAN.replace("return", "raise NotImplementedError()\n    return")
    for source, said, picture in [
        (leftover.replace("bernoulli", "bernouli"), "There is a bernouli_mle", "misspelt"),
        (leftover, "Delete the line raise NotImplementedError()", "mended"),
    ]:
        lab.type_in(answer, source)
        lab.run(answer)
        lab.run(check)
        lab.shows(check, said, picture)

    endless = "import time\ndef bernoulli_mle(x):\n    while True: time.sleep(0.1)\n"
    lab.type_in(answer, f"{endless}bernoulli_mle([1])")
    lab.run(answer)
    lab.shows(answer, "This cell was stopped after 10 seconds", "endless")
    lab.run("closing_table")
    lab.shows("closing_table", "restart the kernel", "table again")


def follow_a_hint(lab):
    shutil.copy(REPO / "course" / f"{NAME}.ipynb", lab.path.with_name(f"{NAME}_lecture.ipynb"))
    lab.run("test_bernoulli_log_likelihood")
    lab.cell("test_bernoulli_log_likelihood").locator(".selfcheck a").first.click()
    heading = lab.page.get_by_role("heading", name="Why we take logs")
    expect(heading).to_be_in_viewport(timeout=PATIENCE)


def test_one_file_is_worked_on_and_then_graded_as_its_table_said(tmp_path):
    path = download_half_done(tmp_path / "downloads")
    course = copy_bare(tmp_path / "course", [NAME])
    with chromium() as browser, jupyterlab(path.parent, tmp_path) as server:
        address = f"{server['url']}lab/tree/{path.name}?token={server['token']}"
        with visit(browser, address, {"width": 1280, "height": 1000}) as seen:
            seen.page.set_default_timeout(PATIENCE)
            lab = Lab(seen.page, path)
            run_all(lab)
            lab.save()
            shutil.copy(path, submit(course, "student", assignment=NAME))
            check_again_and_edit(lab)
            follow_a_hint(lab)

    scorecard = grade(course, NAME).scorecards["student"]
    points = {question.grade_id: question.points for question in scorecard.record.questions}
    right = {test for test, score in scores(scorecard).items() if score == points[test]}
    assert right == {"test_bernoulli_mle", "test_rate_mle"}
    assert "`math` and `rate_mle`, which the notebook defines only further down" in " ".join(
        scorecard.review
    )
    assert scorecard.record.repairs == []
