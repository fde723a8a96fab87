"""One assignment of an instructor's copy, from release to fetched feedback, through nbgrader.

The tests are the stages of one story. Each stage is a fixture, so any test can run alone.
"""

import csv
import getpass
import json
import os
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import nbformat
import pytest
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from autograder.gradebook.term.totals import totals
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests import active_content
from tests.browser import chromium, visit
from tests.courses import run, submit

pytestmark = pytest.mark.slow

NAME = "02_gaussian"
STUDENT = getpass.getuser()  # the exchange names a submission after its account
ANSWERS = {
    "variance_mle": "def variance_mle(x):\n    return np.var(x, ddof=1)",
    "best_divisor": r"The bias is $-\sigma^2/n$ when $a<b$.",
}
MISCHIEF = {
    "variance_mle": (
        "from IPython.display import display\n"
        f"for output in {active_content.OUTPUTS!r}:\n"
        "    if 'data' in output:\n"
        "        display(output['data'], metadata=output['metadata'], raw=True)\n"
    ),
    "best_divisor": "\n\n".join(active_content.MARKDOWN),
}
NEEDS_REVIEW = {"variance_mle": "import a_package_that_the_grader_lacks"}


@pytest.fixture(scope="module")
def positions(tmp_path_factory):
    top = tmp_path_factory.mktemp("round_trip")
    course, home = top / "course", top / "home"
    run(top, "init", course)
    shutil.rmtree(course / "release", ignore_errors=True)
    for other in set((course / "source").iterdir()) - {course / "source" / NAME}:
        shutil.rmtree(other)
    home.mkdir()
    (home / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'mle'\nc.Exchange.root = {str(course / 'exchange')!r}\n"
    )
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | {name: str(top / name.lower()) for name in folders}
    return SimpleNamespace(top=top, course=course, home=home, env=env)


def nbgrader(positions, where, *arguments, **options):
    return run(where, *arguments, module="nbgrader", env=positions.env, **options)


@pytest.fixture(scope="module")
def formgrader(positions):
    """A TA's browser on a real Jupyter server."""
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", "--port=0", "--allow-root"]
    with (
        (positions.top / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=positions.course, env=positions.env, stderr=log) as server,
    ):
        try:
            address, token = _wait_for(server, positions.top / "jupyter_runtime_dir")
            with chromium() as browser, visit(browser, f"{address}?token={token}") as seen:
                seen.page.set_default_timeout(120_000)
                seen.open = lambda path: seen.go(f"{address}/{path}")
                seen.browser = browser
                yield seen
        finally:
            server.terminate()


def _wait_for(server, runtime):
    while server.poll() is None:
        for file in runtime.glob("jpserver-*.json"):
            if text := file.read_text():
                info = json.loads(text)
                return f"http://127.0.0.1:{info['port']}/formgrader", info["token"]
        time.sleep(0.1)
    raise AssertionError((runtime.parent / "server.log").read_text())


def press(formgrader, path, button, row=NAME):
    """Click a button in a table's row, and return the log that formgrader shows."""
    formgrader.open(path)
    formgrader.page.locator("tr", has_text=row).locator(f"td.{button} a").click()
    dialog = formgrader.page.locator("#success-modal, #error-modal")
    assert dialog.get_attribute("id") == "success-modal", dialog.text_content()
    return dialog.text_content()


def open_submission(formgrader, student):
    formgrader.open(f"manage_students/{student}/{NAME}")
    link = formgrader.page.locator("td.name a").get_attribute("href")
    formgrader.page.wait_for_load_state("networkidle")
    for recorded in (formgrader.failed, formgrader.errors):
        recorded.clear()
    formgrader.open(link.split("/formgrader/")[1])
    formgrader.page.wait_for_function("formgrader.grades.loaded && formgrader.comments.loaded")
    return formgrader.page


def saving(page):
    return page.expect_response(lambda reply: reply.request.method == "PUT" and reply.ok)


@pytest.fixture(scope="module")
def fetched(positions, formgrader):
    log = press(formgrader, "manage_assignments", "assign")
    press(formgrader, "manage_assignments", "release")
    nbgrader(positions, positions.home, "fetch_assignment", NAME)
    path = positions.home / NAME / f"{NAME}.ipynb"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = ANSWERS.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    nbformat.write(notebook, path)
    return SimpleNamespace(path=path, log=log)


@pytest.fixture(scope="module")
def graded(positions, formgrader, fetched):
    renamed = fetched.path.rename(fetched.path.with_name("my answers.ipynb"))
    nbgrader(positions, positions.home, "submit", NAME)
    renamed.rename(fetched.path)
    press(formgrader, "manage_assignments", "collect")
    submit(positions.course, "mischief", MISCHIEF, NAME)
    submit(positions.course, "doubted", NEEDS_REVIEW, NAME)
    by_button = press(formgrader, f"manage_submissions/{NAME}", "autograde", "mischief")
    after_button = [path.name for path in (positions.course / "autograded").iterdir()]
    by_command = nbgrader(positions, positions.course, "autograde", NAME).stderr
    return SimpleNamespace(by_button=by_button, after_button=after_button, by_command=by_command)


@pytest.fixture(scope="module")
def marked(formgrader, graded):
    press(formgrader, "manage_assignments", "generate-feedback")  # which the mark then outdates
    page = open_submission(formgrader, STUDENT)
    for box, text in (("best_divisor", "1.25"), ("best_divisor-comment", "Say why $c = 6$.")):
        with saving(page):
            page.fill(f"#{box}", text)
            page.keyboard.press("Tab")


def test_generate_releases_with_the_audit(fetched):
    assert "passed the audit" in fetched.log
    assert "HIDDEN TESTS" not in fetched.path.read_text()


def test_validate_gives_the_hint_in_the_fetched_folder(positions, fetched):
    assert (
        "divides by n - 1" in nbgrader(positions, positions.home, "validate", fetched.path).stdout
    )


def test_autograde_is_our_grade(positions, formgrader, graded):
    assert "mle-course grade" in graded.by_button and "mle-course grade" in graded.by_command
    assert graded.after_button == ["mischief"]
    formgrader.open(f"manage_submissions/{NAME}")
    expect(formgrader.page.locator("td.status")).to_have_count(3, timeout=60_000)
    assert "needs autograding" not in formgrader.page.inner_text("table")


def test_a_database_named_on_the_command_line_is_refused_not_ignored(positions):
    done = nbgrader(
        positions,
        positions.course,
        "generate_assignment",
        NAME,
        "--db=sqlite:///other.db",
        check=False,
    )
    assert done.returncode == 1 and "nbgrader_config.py alone" in done.stderr


def test_formgrader_shows_maths_offline(formgrader, graded):
    page = open_submission(formgrader, STUDENT)
    answer = page.locator(".nbgrader_cell", has=page.locator("#best_divisor"))
    assert answer.locator("math").count() == 2 and "$" not in answer.inner_text()
    assert "Mistake(" not in page.inner_text("body")
    page.wait_for_function("[...document.fonts].some(f => /maths/.test(f.family))")
    page.wait_for_function("document.activeElement.matches('.tabbable')")  # the keyboard works
    assert formgrader.problems == []


def test_nothing_of_a_students_runs_in_formgrader(formgrader, graded):
    page = open_submission(formgrader, "mischief")
    work = page.locator(".rendered_html, .output_subarea").evaluate_all(
        "parts => parts.map(part => part.innerHTML).join('')"
    )
    assert "alert(4)" in work and active_content.active_parts(work) == []
    assert page.locator("input.score").count() == page.evaluate("formgrader.grades.length")
    assert formgrader.problems == []


def test_a_review_is_cleared_by_resolving_it_and_not_by_passing_over_it(
    positions, formgrader, graded
):
    def status():
        rows = json.loads(run(positions.course, "grade", NAME, "--json").stdout)["submissions"]
        return next(row["status"] for row in rows if row["student"] == "doubted")

    def flags():
        formgrader.open(f"gradebook/{NAME}/{NAME}")
        expect(formgrader.page.locator("td.flagged")).to_have_count(3, timeout=60_000)
        return formgrader.page.locator(".glyphicon-flag").count()

    flagged = flags()
    page = open_submission(formgrader, "doubted")
    doubted = page.locator(".mark-graded:visible").count()
    page.wait_for_function("MathJax.loaded")
    page.locator(".needs_manual_grade[placeholder]").first.focus()
    with page.expect_navigation():
        page.keyboard.press("Control+.")
    page = open_submission(formgrader, "doubted")
    assert page.locator(".mark-graded:visible").count() == doubted > 0
    assert status() == "review"

    while (buttons := page.locator(".mark-graded:visible")).count():
        left = buttons.count()
        buttons.first.click()
        expect(buttons).to_have_count(left - 1, timeout=60_000)
    assert flags() == flagged - 1  # before any command has run
    assert status() == "graded"


def test_a_held_mark_is_confirmed_by_typing_it_and_not_by_passing_over_it(
    positions, formgrader, graded
):
    def move_on(typed=""):
        page = open_submission(formgrader, "mischief")
        page.wait_for_function("MathJax.loaded")
        page.locator("#best_divisor").select_text()
        page.keyboard.type(typed)
        with page.expect_navigation():
            page.keyboard.press("Control+.")
        course = open_course(positions.course)
        marks = totals(course, load_assignment(course, NAME))[0]["mischief"].scorecard.marks
        return next((m.score, m.waiting) for m in marks if m.question.grade_id == "best_divisor")

    assert move_on("1") == (1, False)
    rewritten = MISCHIEF | {"best_divisor": f"{MISCHIEF['best_divisor']} More."}
    submit(positions.course, "mischief", rewritten, NAME)
    run(positions.course, "grade", NAME, "--student", "mischief")
    assert move_on() == (1, True)
    assert move_on("1") == (1, False)


def test_a_page_overwrites_no_mark_that_it_has_not_seen(positions, formgrader, graded):
    page = open_submission(formgrader, "doubted")
    for typed in ("0.5", "1"):
        with saving(page):
            page.fill("#best_divisor", typed)
            page.keyboard.press("Tab")
    with Gradebook(f"sqlite:///{positions.course}/gradebook.db") as book:  # as another page does
        book.find_grade("best_divisor", NAME, NAME, "doubted").manual_score = 0.25
        book.find_comment("best_divisor", NAME, NAME, "doubted").manual_comment = "Theirs."
        book.db.commit()
    for box in ("best_divisor", "best_divisor-comment"):
        with page.expect_response(lambda reply: reply.status == 409):
            page.fill(f"#{box}", "0")
            page.keyboard.press("Tab")
        expect(page.locator("#statusmessage")).to_contain_text("Not saved")
    assert open_submission(formgrader, "doubted").input_value("#best_divisor") == "0.25"


def test_a_due_date_is_edited_only_where_it_counts(positions, formgrader, fetched):
    def edit(typed):
        formgrader.open("manage_assignments")
        row = formgrader.page.locator("tr", has_text=NAME)
        row.locator("td.edit a").click()
        formgrader.page.fill(".modal-duedate", typed)
        with saving(formgrader.page):
            formgrader.page.click("button.save")
        return expect(row.locator("td.duedate"))

    settings = positions.course / "course.toml"
    original = settings.read_text()
    try:
        settings.write_text("")
        edit("2999-03-05T12:00").to_have_text("2999-03-05 12:00:00 UTC", timeout=60_000)
        settings.write_text(f"[assignments.{NAME}]\ndue = 2999-03-02 10:00:00")
        kept = "2999-03-02 10:00:00 UTC (not changed: edit it in course.toml)"
        edit("2999-03-09T12:00").to_have_text(kept, timeout=60_000)
    finally:
        settings.write_text(original)


def test_a_mark_reaches_the_export(positions, marked):
    run(positions.course, "export", NAME, "--out", "marks.csv")
    with (positions.course / "marks.csv").open(encoding="utf-8-sig") as file:
        (row,) = (row for row in csv.DictReader(file) if STUDENT in row.values())
    assert row["best_divisor"] == "1.25"


def test_a_mark_reaches_the_fetched_feedback(positions, formgrader, marked):
    log = press(formgrader, "manage_assignments", "release-feedback")
    assert "for 1 student" in log and "yourself: doubted, mischief" in log
    nbgrader(positions, positions.home, "fetch_feedback", NAME)
    (path,) = (positions.home / NAME / "feedback").glob("*/*.html")
    assert path.name == "my answers.html"
    with visit(formgrader.browser, path) as seen:
        text = seen.page.inner_text("body")
        assert seen.problems == []
    assert "1.25 / 2" in text and "Say why" in text
    assert "This divides by n - 1" in text and "lecture 2, The bias of the variance" in text
    source = nbformat.read(positions.course / "source" / NAME / f"{NAME}.ipynb", 4)
    (key,) = (cell.source for cell in source.cells if cell.id == "best_divisor")
    scheme = [line[2:] for line in key.splitlines() if line.startswith("- ") and "$" not in line]
    assert scheme and not any(secret in path.read_text() for secret in [*scheme, "mle_helpers"])
