"""A half-finished assignment, done as a student does it: in JupyterLab, in a browser."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time

import nbformat
from playwright.sync_api import expect

from tests.browser import chromium, visit
from tests.courses import REPO

NAME = "01_bernoulli"
PATIENCE = 120_000  # milliseconds; a busy machine is slow to start a server and a kernel
HALF_DONE = {
    "bernoulli_mle": "def bernoulli_mle(x):\n    return x.mean()",
    "bernoulli_log_likelihood": (
        "def bernoulli_log_likelihood(x, theta):\n    return x.sum() * np.log(theta)"
    ),
    "survey_mle": "def survey_mle(x, q):\n    return (x.mean() - q) / (1 - 2q)",
    "poisson_slope": (
        'n, k, theta = sp.symbols("n k theta", positive=True)\n'
        "poisson_slope = sp.diff(k * np.log(theta) - n * theta, theta)"
    ),
    "why_a_maximum": "The second derivative is negative.",
    "rate_mle": "def rate_mle(x, t):\n    return x.sum() / t.sum()",
    "plot_likelihoods": (
        "def plot_likelihoods(few, many, thetas):\n"
        "    for x in (few, many):\n"
        "        k, n = x.sum(), len(x)\n"
        "        plt.plot(thetas, k * np.log(thetas * n / k) - n * thetas + k)"
    ),
    "likelihood_meaning": 'likelihood_meaning = "a"',
}


@contextlib.contextmanager
def jupyterlab(kit, home):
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
        cwd=kit,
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


def half_done_kit(kit):
    (kit / "lectures").mkdir(parents=True)
    shutil.copy(REPO / "course" / f"{NAME}.ipynb", kit / "lectures")
    path = shutil.copytree(REPO / "release" / NAME, kit / "assignments" / NAME) / f"{NAME}.ipynb"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = HALF_DONE.get(cell.id, cell.source)
    nbformat.write(notebook, path)
    return kit


def test_run_all_reaches_the_table_and_a_hint_leads_to_its_section(tmp_path):
    kit = half_done_kit(tmp_path / "kit")
    with chromium() as browser, jupyterlab(kit, tmp_path) as server:
        notebook = f"lab/tree/assignments/{NAME}/{NAME}.ipynb?token={server['token']}"
        with visit(browser, server["url"] + notebook, {"width": 1280, "height": 900}) as seen:
            page = seen.page
            page.set_default_timeout(PATIENCE)
            page.get_by_text("| Idle").wait_for()
            page.get_by_role("menuitem", name="Kernel", exact=True).click()
            page.get_by_text("Restart Kernel and Run All Cells…").click()
            page.locator(".jp-Dialog .jp-mod-accept").click()

            table = page.locator(".selfcheck-table")
            table.scroll_into_view_if_needed()
            page.screenshot(path=tmp_path / "table.png")
            shown = table.inner_text()
            for row in [
                "bernoulli_mle is right",
                "bernoulli_log_likelihood is not right yet",
                "survey_mle was not checked: its cell stopped with an error",
                "poisson_estimate is not answered yet",
                "rate_mle is right",
                "plot_likelihoods is not right yet",
                "likelihood_meaning is answered, but cannot be judged here",
                "written; a person will mark it",
                "not written yet",
            ]:
                assert row in shown
            expect(page.get_by_text("This cell needs expected_frequencies")).to_have_count(1)
            page.locator(
                ".selfcheck-doubtful", has_text="Write sp.log"
            ).scroll_into_view_if_needed()
            page.screenshot(path=tmp_path / "sympy.png")

            page.locator(".selfcheck-wrong", has_text="no legend").scroll_into_view_if_needed()
            page.screenshot(path=tmp_path / "figure.png")
            expect(page.locator(".jp-OutputArea img")).to_have_count(2)  # The check shows one.

            link = page.locator(".selfcheck-wrong a").first
            link.scroll_into_view_if_needed()
            page.screenshot(path=tmp_path / "hint.png")
            link.click()
            heading = page.get_by_role("heading", name="Why we take logs")
            expect(heading).to_be_in_viewport(timeout=PATIENCE)
