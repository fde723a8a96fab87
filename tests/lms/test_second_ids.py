"""Work that lies under another id than its author's must not become their 0 for the term."""

from pathlib import Path

import pytest

from autograder.gradebook.students.identity import identity, match
from autograder.lms.groups import unlisted_group_work
from autograder.lms.handin import Handin
from autograder.lms.members import members
from autograder.lms.sheets import Row
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import empty_course, mle, saved  # noqa: F401


@pytest.mark.usefixtures("empty_course")
def test_missing_work_is_no_zero_while_a_strangers_may_be_it():
    roster = saved("Name,Username,ps1\nJo Doe,jdoe,\nSam Roe,sroe,\n")
    lms.collect({"sroe.ipynb": lms.notebook(lms.HALF)}, "--roster", roster)
    folder = courses.submit(Path.cwd(), "hub17", courses.RIGHT).parent
    saved("[assignments.ps1]\ndue = 2026-03-02", "course.toml")
    mle("grade", "ps1", "--jobs", 1)
    assert "jdoe, ps1: The work of hub17 may be theirs" in mle("export", "--out", "term.csv")
    assert lms.read_table("term.csv")["jdoe"]["total"] == ""
    assert "No total yet" in mle("explain", "jdoe")

    lms.collect(
        {"hub17.ipynb": (folder / "ps1.ipynb").read_text()},
        "--roster",
        saved("Name,Username,ps1\nJo Doe,jdoe,\nSam Roe,sroe,\nAl Poe,hub17,\n"),
    )
    mle("export", "--out", "term.csv")
    assert lms.read_table("term.csv")["jdoe"]["total"] == "0"


def test_a_hubs_name_matches_a_username_that_is_an_address():
    assert match([identity(folder="jupyter-jdoe")], [identity(login="jdoe@example.edu")]) == {0: 0}


@pytest.mark.parametrize("senders", [["703"], ["710"], ["710", "703"]])
def test_a_namesake_who_joins_late_is_told_from_the_first(senders):
    known = [identity("Li Wei", login="lwei", brightspace="703")]
    roster = [Row(identity("Li Wei", login=login)) for login in ("lwei", "lwei2")]
    handins = [Handin(identity("Li Wei", brightspace=number)) for number in senders]
    owners = {
        min(handin.who.values("brightspace")): member.who.login
        for member in members(handins, roster, known)
        for handin in member.handins
    }
    assert owners == {number: {"703": "lwei", "710": "lwei2"}[number] for number in senders}


@pytest.mark.parametrize(
    ("labels", "groups", "unlisted"),
    [
        (["teama", "teamb", "foxdi"], ["", "", ""], ["teama", "teamb"]),
        (["teama", "teamb", "foxdi"], ["Team A", "Team B", ""], []),
        (["teama", "raybob", "foxdi"], ["", "Team A", ""], ["teama"]),
        (["bleep", "raybob", "foxdi"], ["", "", ""], ["bleep"]),
        (["leeann", "", "foxdiana"], ["", "", ""], []),
    ],
)
def test_canvas_group_work_needs_its_group(labels, groups, unlisted):
    names = ["Lee, Ann", "Ray, Bob", "Fox, Di"]
    roster = [Row(identity(name, canvas=str(n)), group=groups[n]) for n, name in enumerate(names)]
    handins = [
        Handin(identity(label, canvas=str(n)), label=label, has_members_id=True)
        for n, label in enumerate(labels)
    ]
    assert unlisted_group_work(members(handins, roster)) == unlisted
