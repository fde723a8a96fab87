import shutil
import subprocess
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from autograder.errors import CourseError
from autograder.reporting.feedback import write_feedback
from autograder.workspace.course import open_course
from tests import active_content, courses
from tests.browser import PHONE, chromium, visit, wcag_violations
from tests.courses import RIGHT, grade, run, submit, write_source

SCHEME = "=== BEGIN MARK SCHEME ===\nA point for the word zebra.\n=== END MARK SCHEME ==="
LONG_FORMULA = " + ".join(f"x_{{{n}}}" for n in range(60))
ANSWERS = {
    "right": {
        **RIGHT,
        "why": rf"Since $a<b$ and ${LONG_FORMULA}$: $$\left(\frac{{1}}{{2}}\right)$$",
    },
    "prying": {
        "double": "def double(x):\n    print('saw', x)\n    return 2 if x == 1 else 0",
        "mean": "def mean(x):\n    if x != [1, 3]:\n        raise ValueError(x)\n    return 2",
    },
    "drawing": {
        **RIGHT,
        "double": RIGHT["double"] + "\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    },
    "mischief <b>": {
        "double": "from IPython.display import display\n"
        f"for output in {active_content.OUTPUTS!r}:\n"
        "    display(output.get('data', {}), metadata=output.get('metadata'), raw=True)",
        "why": "\n\n".join(active_content.MARKDOWN),
    },
    "cut off": RIGHT,
}


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    model = f"=== BEGIN SOLUTION ===\nThe model answer.\n{SCHEME}\n=== END SOLUTION ==="
    write_source(root, [*courses.plain_cells()[:-1], courses.written("why", 1, model)])
    (root / "source/ps1/data.csv").write_text("1,2")
    paths = {student: submit(root, student, answers) for student, answers in ANSWERS.items()}
    paths["cut off"].write_text('{"cells": [')
    notebook = nbformat.read(paths["drawing"], 4)
    del notebook.cells[1]  # the set-up
    nbformat.write(notebook, paths["drawing"])
    paths["right"].with_name("timestamp.txt").write_text("2027-01-19 12:00:00.000000 UTC")
    paths["right"].with_name("submission_secret.txt").write_text("0123abcd")
    paths["right"].with_name("notes.html").write_text("<p>Mine.</p>")
    grade(root)
    return root


@pytest.fixture
def root(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "course")


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def page_of(root, student):
    write_feedback(open_course(root), "ps1")
    return root / "feedback" / student / "ps1" / "ps1.html"


def read(browser, root, student):
    with visit(browser, page_of(root, student)) as seen:
        assert seen.problems == []
        return " ".join(seen.page.inner_text("body").split())


def mark(root, student, cell, score, comment=None):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        row = gradebook.find_grade(cell, "ps1", "ps1", student)
        row.manual_score, row.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(cell, "ps1", "ps1", student).manual_comment = comment
        gradebook.db.commit()


def test_marks_are_provisional_until_a_person_has_marked(browser, root):
    text = read(browser, root, "right")
    assert "5 / 6 provisional" in text and "yet to mark 1 answer, worth 1 of the 6" in text
    assert "Doubling 2 / 2 The mean 3 / 3 Why ? / 1" in text
    mark(root, "right", "why", 0.5, "Half right: x<y and y>0 is <script>not shown.")
    text = read(browser, root, "right")
    assert "5.5 / 6" in text and "provisional" not in text
    assert "Half right: x<y and y>0 is <script>not shown." in text


def test_a_finding_goes_when_a_person_gives_full_marks(browser, root):
    assert "Your answer fails a hidden test." in read(browser, root, "prying")
    mark(root, "prying", "test_double", 2)
    assert "Your answer fails" not in read(browser, root, "prying")


def test_work_that_could_not_be_graded_shows_no_score_and_no_staff_note(browser, root):
    text = read(browser, root, "cut off")
    assert "Not marked yet" in text and "yet to check your submission" in text
    assert "could not use what you handed in" in text
    assert "0 /" not in text and "ipynb" not in text
    mark(root, "cut off", "why", 1, "Marked from your e-mail.")
    assert "Marked from your e-mail." in read(browser, root, "cut off")


def test_nothing_hidden_is_given_away(root):
    html = page_of(root, "prying").read_text()
    assert "ValueError(x)" in html and "a hidden test" in html
    body = html.partition("</style>")[2]
    for secret in ("4711", "9422", "8080", "4041", "zebra", "model answer", "2 * x"):
        assert secret not in body


def test_figures_and_repairs_are_shown(browser, root):
    with visit(browser, page_of(root, "drawing")) as seen:
        assert seen.page.locator("img:visible").evaluate("img => img.naturalWidth") > 100
        assert "repaired" in seen.page.inner_text("body")


def test_a_late_penalty_shows_without_grading_again(browser, root):
    rule = "[late]\npercent_per_day = 10\n[assignments.ps1]\ndue = 2027-01-18"
    (root / "course.toml").write_text(f'timezone = "Europe/Berlin"\n{rule}')
    text = read(browser, root, "right")
    assert "4.5 / 6" in text and "earned 5, and 4.5 is left" in text
    assert "19 January 2027, 13:00 CET" in text


def test_maths_shows_on_a_phone_offline_with_no_script(browser, root):
    with visit(browser, page_of(root, "right"), PHONE) as seen:
        assert seen.page.locator("script").count() == 0
        assert seen.page.evaluate("document.fonts.ready.then(f => [...f][0].status)") == "loaded"
        bracket, numerator = (
            seen.page.locator(f"math[display=block] {part}").first.bounding_box()["height"]
            for part in ("mo", "mn")
        )
        assert bracket > 2 * numerator
        seen.page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert seen.overflow() == 0 and seen.problems == []


@pytest.mark.parametrize(("student", "scheme"), [("right", "light"), ("mischief <b>", "dark")])
def test_a_page_meets_wcag(browser, root, student, scheme):
    with visit(browser, page_of(root, student), PHONE, color_scheme=scheme) as seen:
        seen.page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert wcag_violations(seen.page) == []


def test_each_row_of_marks_leads_to_its_question(browser, root):
    with visit(browser, page_of(root, "right"), PHONE) as seen:
        answer = seen.page.get_by_text("sum(x) / len(x)")
        assert not answer.is_visible()  # full marks are folded away
        seen.page.get_by_role("link", name="The mean").click()
        answer.wait_for(state="visible", timeout=10_000)


def test_nothing_of_a_students_runs(browser, root):
    path = page_of(root, "mischief <b>")
    assert active_content.active_parts(path.read_text().partition("</head>")[2]) == []
    with visit(browser, path, PHONE) as seen:
        assert seen.page.locator("main > details").count() == 4
        assert "mischief <b>" in seen.page.inner_text("header")
        assert seen.overflow() == 0 and seen.problems == []


def test_the_policy_would_stop_a_script_that_got_through(browser, root):
    path = page_of(root, "right")
    path.write_text(path.read_text().replace("<main>", "<main><script>alert(1)</script>"))
    with visit(browser, path) as seen:
        assert seen.dialogs == [] and "Content Security Policy" in seen.errors[0]


def test_only_the_page_and_the_exchanges_receipts_are_written(root):
    folder = page_of(root, "right").parent
    names = {path.name for path in folder.iterdir()}
    assert names == {"ps1.html", "timestamp.txt", "submission_secret.txt"}
    assert (folder / "submission_secret.txt").read_text() == "0123abcd"


def test_an_out_of_date_page_is_removed_but_not_a_tas_file(root):
    path = page_of(root, "right")
    path.with_name("annotated.pdf").write_text("By the TA.")
    submit(root, "right", {})
    shutil.rmtree(root / "submitted/prying")
    done = run(root, "feedback", "ps1", check=False)
    assert done.returncode == 1
    assert "No page for right" in done.stderr and "mle-course grade ps1" in done.stderr
    assert [each.name for each in path.parent.iterdir()] == ["annotated.pdf"]
    assert not (root / "feedback/prying/ps1").exists()
    assert (root / "feedback/drawing/ps1/ps1.html").exists()


def test_one_student_alone(root):
    assert write_feedback(open_course(root), "ps1", "right").written == ["right"]
    assert [path.name for path in (root / "feedback").iterdir()] == ["right"]
    with pytest.raises(CourseError, match=r"'rihgt' has not submitted ps1\. Did you mean right"):
        write_feedback(open_course(root), "ps1", "rihgt")


def test_each_notebook_gets_a_page_with_all_the_marks(browser, tmp_path):
    for notebook in ("one", "two"):
        write_source(tmp_path, notebook=notebook)
    submit(tmp_path, "s1", RIGHT, notebook="one")
    submit(tmp_path, "s1", {"double": "double = abs"}, notebook="two")
    grade(tmp_path)
    write_feedback(open_course(tmp_path), "ps1")
    with visit(browser, tmp_path / "feedback/s1/ps1/one.html") as seen:
        assert "5 / 12" in seen.page.inner_text("header")
        seen.page.get_by_role("link", name="two: Doubling").click()
        seen.page.get_by_text("double = abs").wait_for(timeout=10_000)


@pytest.mark.parametrize("command", ["feedback", "report"])
def test_the_command_does_not_wait_for_nbgrader_to_load(root, command):
    run(root, command, "ps1")
    timed = [sys.executable, "-X", "importtime", "-m", "autograder", command, "ps1"]
    imports = subprocess.run(timed, cwd=root, capture_output=True, text=True, check=True).stderr
    assert "jinja2" in imports
    assert not any(f" {slow}" in imports for slow in ("nbgrader", "nbformat", "nbconvert"))


def test_the_summary_gives_a_blank_answer_its_reason(browser, root):
    with visit(browser, page_of(root, "prying")) as seen:
        assert seen.page.inner_text("tr.blank .why") == "Not answered."
