"""Whatever happens around the gradebook, a mark counts, is held, or stops the run."""

import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from nbgrader.api import Gradebook, MissingEntry

from autograder.gradebook.marks.marks import load_marks, markables, new_mark
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.regrading import take_result
from autograder.gradebook.opening.database import reading
from autograder.grading.results import OwnNumbers, Question, Record
from autograder.workspace.course import open_course
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import ANA, WEI, empty_course, graded_course, mle  # noqa: F401

in_course = pytest.mark.usefixtures("graded_course")


def in_formgrader(student, grade_id, score):
    with Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}") as book:
        row = book.find_grade(grade_id, "ps1", "ps1", student)
        row.manual_score, row.needs_manual_grade = score, False
        book.db.commit()
        return row.id


def total_after_grading(student, assignment="ps1"):
    mle("grade", assignment, "--jobs", 1)
    mle("export", assignment, "--out", "marks.csv")
    return lms.read_table("marks.csv")[student]["total"]


def rename_test(old, new):
    path = Path("source/ps1/ps1.ipynb")
    path.write_text(path.read_text().replace(f'"grade_id": "{old}"', f'"grade_id": "{new}"'))


@pytest.mark.usefixtures("empty_course")
def test_a_restored_backup_holds_a_stale_mark_and_knows_its_people():
    lms.collect({"leeamy_4001_880001_ps1.ipynb": lms.notebook(courses.RIGHT)})
    mle("grade", "ps1")
    row = in_formgrader("leeamy_4001", "why", 1)
    rewritten = {"leeamy_4001_880002_ps1.ipynb": lms.notebook(courses.RIGHT | {"why": "No."})}
    lms.collect(rewritten)
    mle("grade", "ps1")
    with Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}") as book:  # noqa: SIM117
        with pytest.raises(MissingEntry):  # a page that still shows the old answer cannot mark
            book.find_grade_by_id(row)
    for recomputed in (".mle-course", "autograded"):
        shutil.rmtree(recomputed)
    assert total_after_grading("leeamy_4001") == ""
    lms.collect(rewritten)
    assert list(lms.submitted()) == ["leeamy_4001"]
    in_formgrader("leeamy_4001", "why", 0.5)
    lms.saved("Student,ID,Section,ps1 (7)\nPoints Possible,,,6\nAmy Lee,4001,A,\n")
    mle("export", "ps1", "--sheet", "sheet.csv", "--out", "out.csv")
    assert "5.5" in Path("out.csv").read_text()
    assert len(zipfile.ZipFile("out-feedback.zip").namelist()) == 1


@in_course
def test_deleting_the_cache_changes_nothing_that_is_exported():
    def exported():
        mle("export", "ps1", "--out", "marks.csv")
        with zipfile.ZipFile("marks-feedback.zip") as pages:
            return Path("marks.csv").read_bytes(), [pages.read(n) for n in pages.namelist()]

    before = exported()
    shutil.rmtree(".mle-course")
    assert exported() == before


@in_course
def test_a_mark_follows_its_renamed_question_there_and_back():
    in_formgrader(WEI, "test_mean", 1.5)
    rename_test("test_mean", "test_average")
    assert total_after_grading(WEI) == "4.5"
    in_formgrader(WEI, "test_average", 2)
    rename_test("test_average", "test_mean")
    assert total_after_grading(WEI) == "5"


@in_course
def test_a_mark_outlasts_a_rename_that_its_student_was_not_graded_under():
    in_formgrader(WEI, "test_mean", 1.5)
    rename_test("test_mean", "test_average")
    mle("grade", "ps1", "--student", ANA)
    rename_test("test_average", "test_mean")
    assert total_after_grading(WEI) == "4.5"


@in_course
@pytest.mark.parametrize("stages", [("submitted",), ("submitted", "autograded")])
def test_marks_follow_a_renamed_assignment(stages):
    in_formgrader(WEI, "test_mean", 1.5)
    for folder in [Path("source/ps1"), *(f for s in stages for f in Path(s).glob("*/ps1"))]:
        folder.rename(folder.with_name("week1"))
    assert total_after_grading(WEI, "week1") == "4.5"
    assert lms.gradebook("SELECT name FROM assignment") == [("week1",)]


@in_course
def test_a_new_week_with_the_same_grade_ids_takes_no_marks_from_a_removed_one():
    Path("source/ps1").rename("source/ps2")
    for student in (ANA, WEI):
        answers = courses.RIGHT | {"why": "A new week."}
        courses.submit(Path.cwd(), student, answers, "ps2", "ps1")
    assert "brought over" not in mle("grade", "ps2")
    assert lms.gradebook("SELECT DISTINCT assignment FROM mle_mark WHERE assignment = 'ps2'") == []


@in_course
@pytest.mark.parametrize("loss", ["deleted", "emptied", "made anew by nbgrader"])
def test_a_lost_gradebook_stops_every_command(loss):
    Path("gradebook.db").unlink()
    if loss == "emptied":
        Path("gradebook.db").touch()
    if loss == "made anew by nbgrader":
        Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}").close()
    for command in (["grade"], ["feedback"], ["export", "--out", "a.csv"], ["status"]):
        assert "back from your backup" in lms.refusal(*command, "ps1")
    assert "back from your backup" in lms.refusal("collect", "ps1", "download.zip")


@in_course
def test_marks_outlast_nbgraders_own_rows_and_are_never_deleted():
    for score in (1.5, 2):
        in_formgrader(WEI, "test_mean", score)
        mle("status")
    with Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}") as book:
        book.remove_assignment("ps1")
    assert total_after_grading(WEI) == "5"
    in_formgrader(WEI, "test_mean", None)
    assert total_after_grading(WEI) == "3"
    with reading(open_course()) as db:
        history = [m for m in load_marks(db, "ps1")[WEI] if m.grade_id == "test_mean"]
    assert [(m.score, m.marker) for m in history] == [(s, "formgrader") for s in (1.5, 2, None)]


@in_course
def test_windows_line_endings_leave_grades_current():
    Path("source/ps1/data.csv").write_text("a\n1\n")
    mle("grade", "ps1")
    for path in [*Path("source").rglob("*.*"), *Path("submitted").rglob("*.ipynb")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "graded 0 submissions" in mle("grade", "ps1")


@in_course
def test_any_path_keeps_the_gradebook_in_the_course(tmp_path_factory, monkeypatch):
    parent = tmp_path_factory.mktemp("outside")
    root = shutil.copytree(Path.cwd(), parent / "what? a%20course")
    shutil.copy(courses.REPO / "nbgrader_config.py", root)
    monkeypatch.chdir(root)
    assert total_after_grading(WEI) == "3"
    courses.run(root, "db", "student", "add", "newcomer", module="nbgrader")
    assert (
        sqlite3.connect("gradebook.db")
        .execute("SELECT 1 FROM student WHERE id='newcomer'")
        .fetchall()
    )
    assert list(parent.iterdir()) == [root]


EVENTS = st.one_of(
    st.tuples(st.just("result"), st.sampled_from("abc"), st.sampled_from("xyz")),
    st.tuples(st.just("mark"), st.sampled_from([0, 0.5, 1]), st.none()),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(EVENTS, max_size=12))
@example(  # The question is renamed while an earlier answer is back.
    [
        *(("mark", 0, None), ("result", "a", "y"), ("mark", 1, None)),
        *(("result", "a", "x"), ("result", "b", "y")),
    ]
)
@example(  # It is renamed twice, and marked under each name.
    [("mark", 0, None), ("result", "b", "x"), ("mark", 1, None), ("result", "c", "x")]
)
def test_a_mark_stands_only_for_an_answer_that_its_marker_saw(events):
    marksheet, latest = Marksheet("s"), {}
    for kind, first, second in [("result", "a", "x"), *events]:
        if kind == "result":
            question = Question("nb", first, 1, False, None, answer_digest=second)
            take_result(marksheet, Record("s", "", [question]), resubmitted=False)
        else:
            marksheet.add(new_mark("s", marksheet.cells[question.key], "ta", score=first))
            latest[question.answer_digest] = first
        mark = marksheet.mark(question.key)
        assert (mark is None) == (not latest)
        assert marksheet.waits(question.key) == (question.answer_digest not in latest)
        if question.answer_digest in latest:
            assert mark.score == latest[question.answer_digest]


def test_equal_words_about_different_numbers_are_different_answers():
    question = Question("nb", "why", 1, False, None, answer_digest="x")
    cells = []
    for my_id in ("ada", "bob"):
        numbers = [OwnNumbers("nb", my_id, {}, [], {})]
        cells.append(markables(Record("s", "", [question], own_numbers=numbers))[question.key])
    assert cells[0].group != cells[1].group and cells[0].text != cells[1].text
