"""One class, marked with a rubric, as its students and its instructor then see it."""

import pytest

from autograder.gradebook.intake.people import enrol
from autograder.gradebook.marks.marks import new_mark
from autograder.gradebook.marks.rubrics import first_rubric
from autograder.gradebook.marks.stored_marksheets import open_marksheets, save_marksheets
from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import Teams, save_fact
from autograder.gradebook.students.identity import identity
from autograder.reporting.feedback import write_feedback
from autograder.reporting.headings import cited_sections
from autograder.reporting.report import write_report
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests import courses
from tests.browser import PHONE, chromium, visit
from tests.courses import RIGHT, grade, submit, write_source
from tests.reporting.test_similarity import COPIED, MODEL

SCHEME = "- 0.5 points: says that $a<b$. Accept any zebra.\n- 0.5 points: names 2*a*b."
RESTS_ON = "*Rests on lecture 1, From i.i.d. data, and Prior, likelihood, and lecture 2, Bias.*"
WRONG = {"double": "double = abs", "mean": "mean = max"}
TEAMS_ANSWER = " ".join(f"team{n}" for n in range(30))
ANSWERS = {
    "ana": RIGHT | {"why": f"{COPIED} <script>alert(1)</script>"},
    "ben": RIGHT | {"why": f"Well. {COPIED}"},
    "cy": WRONG | {"why": MODEL},
    "dee": RIGHT | {"mean": "mean = max", "why": TEAMS_ANSWER},
    "eli": RIGHT | {"mean": "mean = max", "why": TEAMS_ANSWER},
    "flo": WRONG,
}
SETTINGS = """
[term]
late_days = 2
[assignments.ps1]
due = 2020-01-01
excused = ["flo", "ill"]
extensions.slow = 2999-01-01
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("reasons")
    ask = courses.prose("ask-why", f"## Why\nExplain the result.\n\n{RESTS_ON}")
    write_source(root, [*courses.plain_cells()[:-2], ask, courses.written("why", 1, MODEL)])
    for student, answers in ANSWERS.items():
        submit(root, student, answers)
    grade(root)
    (root / "course.toml").write_text(SETTINGS)
    course = open_course(root)
    absent = {name: identity(folder=name, email=f"{name}@example.edu") for name in ("ill", "slow")}
    enrol(course, absent)
    rubric = first_rubric(SCHEME, 1, is_test=False)
    with transaction(course) as db:
        save_fact(db, "ps1", Teams({"dee": "red", "eli": "red"}))
        marksheets = open_marksheets(db, "ps1", ["ana", "ben"])
        for student, marksheet in marksheets.items():
            cell = marksheet.cells["ps1", "why"]
            mark = new_mark(student, cell, "ta", score=0.5, comment="You need a<b and b>c.")
            marksheet.add(rubric.applied_to(mark, {1}))
        save_marksheets(db, "ps1", marksheets.values())
    return course


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def texts(seen, selector):
    return [" ".join(text.split()) for text in seen.page.locator(selector).all_inner_texts()]


def test_a_prompt_names_its_sections(course):
    assert cited_sections(load_assignment(course, "ps1")) == {
        ("ps1", "test_double"): [],
        ("ps1", "test_mean"): [],
        ("ps1", "why"): [
            "lecture 1, From i.i.d. data",
            "lecture 1, Prior, likelihood",
            "lecture 2, Bias",
        ],
    }


def test_the_summary_gives_the_reasons_for_a_written_mark(course, browser):
    assert "flo" not in write_feedback(course, "ps1").provisional
    path = course.root / "feedback/ana/ps1/ps1.html"
    with visit(browser, path, PHONE) as seen:
        assert seen.problems == [] and seen.overflow() == 0
        row = texts(seen, ".marks tr")[2]
        assert "Earned 0.5 says that" in row and seen.page.locator(".marks math").count() == 1
        assert row.endswith("Missed 0.5 names 2*a*b You need a<b and b>c. 0.5 / 1")
        page = texts(seen, "main")[0]
        assert "Lecture 2, Bias" in page and "You have 2 late days left." in page
    assert "zebra" not in path.read_text()
    assert "You are excused" in (course.root / "feedback/flo/ps1/ps1.html").read_text()


def test_the_report_names_people_and_shows_evidence(course, browser):
    with visit(browser, write_report(course, "ps1"), PHONE) as seen:
        assert seen.problems == [] and seen.overflow() == 0
        assert texts(seen, ".person") == [
            "cy At most, as marking is not done. 1 / 6",
            "slow slow@example.edu has until 2999-01-01 23:59 UTC",
        ]
        assert texts(seen, "tr:has-text('lecture 2, Bias') td")[-1] == "2"
        (missed,) = texts(seen, ".missed")
        assert missed.startswith("2 students names 2*a*b") and missed.endswith("ana, ben")
        assert texts(seen, ".sides b") == ["ben", "ana", "cy", "The model answer"]
        assert texts(seen, ".alike mark")[:2] == [COPIED.removesuffix(".")] * 2
    assert "<bdi>dee</bdi>" in write_report(course, "ps1", pass_percent=60).read_text()
