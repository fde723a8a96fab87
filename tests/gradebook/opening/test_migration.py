"""A course that release 0.1.0 collected, graded and marked: see format_1/write.py."""

import csv
import json
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

from autograder.gradebook.opening.database import reading
from autograder.gradebook.students.attempts import load_histories
from autograder.gradebook.term.totals import totals
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.lms import downloads as lms
from tests.lms.downloads import mle


@pytest.fixture(autouse=True)
def old_course(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("format_1") / "course.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def scorecards():
    course = open_course()
    return {s: t.scorecard for s, t in totals(course, load_assignment(course, "ps1"))[0].items()}


def marks_in(rows):
    columns = "name", "status", "handed_in", "test_double", "test_mean", "why", "total"
    return {row["student"]: [row[column] for column in columns] for row in rows}


def test_it_opens_whole_and_needs_its_old_files_no_more():
    old = marks_in(csv.DictReader(Path("exported-table.csv").read_text("utf-8-sig").splitlines()))
    assert {row[1] for row in old.values()} == {"final", "unmarked", "in review", "not submitted"}
    before = scorecards()
    assert before["wli"].comments == {("ps1", "mean"): "The idea is right."}
    assert before["leeamy_4001"].outdated_comments == {("ps1", "why")}
    shutil.rmtree(".mle-course")
    mle("grade", "ps1")
    assert marks_in(lms.exported()[0].values()) == old
    assert {s: card.notes for s, card in scorecards().items() if not card.review} == {
        s: card.notes for s, card in before.items() if not card.review
    }

    with reading(open_course()) as db:
        history = load_histories(db, "ps1")["leeamy_4001"]
    assert [(a.number, a.serial) for a in history.attempts] == [(1, 880001), (2, 880099)]
    assert "Because it is." in Path("attempts/ps1/leeamy_4001/1/ps1.ipynb").read_text()
    assert "0 new, 0 replaced, 1 as before" in mle("collect", "ps1", "download.zip")
    mle("export", "ps1", "--sheet", "sheet.csv", "--out", "for-canvas.csv")
    assert len(zipfile.ZipFile("for-canvas-feedback.zip").namelist()) == 3


def test_a_dated_backup_comes_first():
    original = list(sqlite3.connect("gradebook.db").iterdump())
    mle("status")
    (backup,) = Path("backups").glob("gradebook-2*.db")
    assert list(sqlite3.connect(backup).iterdump()) == original
    assert list(Path("backups").glob("format-1-*/records.db"))
    mle("status")
    assert len(list(Path("backups").iterdir())) == 2


def test_an_interrupted_migration_is_simply_run_again(monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr("autograder.gradebook.opening.format_1.adopt_edits", lambda *_: 1 / 0)
        scorecards()
    assert scorecards()["wli"].score == 4.75


def test_its_old_backup_keeps_held_marks_held_and_people_apart():
    shutil.rmtree(".mle-course")
    mle("collect", "ps1", "download.zip")
    mle("grade", "ps1")
    rows, _ = lms.exported()
    assert [student for student in rows if "lee" in student] == ["leeamy_4001"]
    assert (rows["leeamy_4001"]["status"], rows["a.nunez"]["score"]) == ("unmarked", "6")
    assert rows["a.nunez"]["status"] == "time unknown"  # That went with the ledger.


def test_it_is_refused_without_its_gradebook():
    Path("gradebook.db").unlink()
    assert "from your backup" in lms.refusal("grade", "ps1")
    assert not Path("gradebook.db").exists()


def test_a_moodle_team_members_own_number_is_not_used_for_feedback():
    path = Path(".mle-course/collected/ps1/ledger.json")
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"lms": "Moodle", "roster": {"wli": "Red"}})
    )
    with reading(open_course()) as db:
        histories = load_histories(db, "ps1")
    assert [s for s, history in histories.items() if not history.current.address] == ["wli"]
