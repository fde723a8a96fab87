"""Students whom a hub names otherwise than the roster or the LMS does."""

from pathlib import Path

import pytest

from autograder.gradebook.students.identity import hub_namesakes, identity, match
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import empty_course, mle, saved  # noqa: F401


@pytest.mark.parametrize(
    ("account", "row"),
    [
        ("jupyter-alice", {"login": "Alice"}),
        ("jupyter-0041", {"login": "0041"}),
        ("jupyter-alice", {"email": "alice@example.edu"}),
        ("jupyter-alice.liddell@exam-b1a57", {"email": "Alice.Liddell@example.edu"}),
    ],
)
def test_the_littlest_hubs_accounts_match_a_sheet(account, row):
    rows = [identity(login="alice2"), identity(**row)]
    assert match([identity(folder=account)], rows) == {0: 1}


def test_an_account_that_could_be_two_people_is_neither():
    people = {"ali": identity(folder="ali"), "ALI": identity(login="ALI")}
    assert hub_namesakes(people) == {"ali": "ALI"}
    assert hub_namesakes(people | {"b": identity(email="ali@example.edu")}) == {}


@pytest.mark.usefixtures("empty_course")
@pytest.mark.parametrize("account", ["jdoe1", "jupyter-jdoe1"])
def test_a_rosters_id_and_the_hubs_are_one_student(account):
    roster = saved("Name,Username,ps1\nJo Doe,JDoe1,\nSam Roe,sroe,\n")
    lms.collect({"sroe.ipynb": lms.notebook(lms.HALF)}, "--roster", roster)
    folder = courses.submit(Path.cwd(), account, courses.RIGHT).parent
    (folder / "timestamp.txt").write_text("2026-03-03 12:00:00 UTC")
    rules = "late.percent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-02\nextensions.JDoe1 = 1"
    saved(f"{rules}\nhanded_in.sroe = 2026-03-01", "course.toml")
    mle("grade", "ps1", "--jobs", 1)
    lms.mark_written()
    rows, _ = lms.exported()
    assert {student: row["total"] for student, row in rows.items()} == {account: "6", "sroe": "3"}
    assert "two rows" not in mle("export", "--out", "term.csv")
    assert lms.read_table("term.csv").keys() == rows.keys()
    mle("export", "ps1", "--sheet", roster, "--out", "filled.csv", "--no-rescale")
    assert "Jo Doe,JDoe1,6" in Path("filled.csv").read_text()

    courses.submit(Path.cwd(), "JDoe1", lms.HALF)
    assert f"JDoe1 and {account}" in mle("export", "--out", "term.csv")
