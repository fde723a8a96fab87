"""The two quizzes. `python -m tests.benchmarks.quiz` takes a class of 300 the same way."""

import json
import shutil
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.lms.bundle.entry_point import grade_submission
from autograder.publishing.setup.starter import create_course, start_new_term
from autograder.releasing.audited_release import is_current, release_assignments
from autograder.releasing.model_answers import write_solutions
from autograder.reporting.borrowed_values import borrowed_values
from autograder.workspace.course import open_course
from tests import courses
from tests.course import quiz_class
from tests.course.quiz_class import QUIZ, Paper, by_hand
from tests.marking.desks import desk_in_thread
from tests.shipped import QUIZZES, copy_bare


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return quiz_class.make_course(tmp_path_factory.mktemp("quiz"))


@pytest.fixture(scope="module")
def students(root):
    students = quiz_class.sit(root, 12)
    courses.run(root, "collect", QUIZ, "download.zip")
    return students


@pytest.fixture(scope="module")
def records(root, students):
    return {s: card.record for s, card in courses.grade(root, QUIZ).scorecards.items()}


def test_both_pass_the_audit_and_their_releases_are_current(tmp_path):
    results = release_assignments(open_course(copy_bare(tmp_path, QUIZZES)), QUIZZES)
    assert [list(each.faults) for each in results] == [[], []]
    assert all(is_current(open_course(courses.REPO), name) for name in QUIZZES)


def test_a_class_gets_the_totals_that_were_worked_out_by_hand(root, students, records):
    assert {student.role for student in students} == set(quiz_class.ROLES)
    assert quiz_class.mark(root, students) == 2
    assert quiz_class.exported_totals(root) == {each.login: each.total for each in students}


def test_the_report_names_the_copier_and_their_source(students, records):
    (copier,) = (student for student in students if student.role == "copier")
    (found,) = borrowed_values(list(records.values()))
    assert (found.student, found.classmates) == (copier.login, [copier.source])


def test_the_desk_shows_the_students_numbers_and_not_their_id(root, students, records):
    copier = next(student.login for student in students if student.role == "copier")
    given = Paper(root).numbers(copier)
    with desk_in_thread(root, ["marker"], QUIZ) as (marker,):
        shown = marker.open(f"{QUIZ}/test_theta_hat", copier)
    assert f"<b>{given.packets / given.tries:g}</b>" in str(shown)
    assert "my_id" not in str(shown)


def test_the_bundle_grades_alike_and_shows_no_score(root, students, records, tmp_path):
    courses.run(root, "bundle", QUIZ, "--out", tmp_path / "bundle.zip")
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "source")
    slipped = next(student.login for student in students if student.role == "slipped")
    shutil.copytree(root / "submitted" / slipped / QUIZ, tmp_path / "submission")
    assert grade_submission(tmp_path).questions == records[slipped].questions
    receipt, *others = json.loads((tmp_path / "results/results.json").read_text())["tests"]
    assert "score" not in receipt
    assert {each["visibility"] for each in others} == {"after_published"}
    assert sum(each["score"] for each in others) == 15


def test_the_practice_notebook_works_alone(root, tmp_path):
    folder = write_solutions(open_course(root), QUIZ)
    notebook = nbformat.read(folder / f"{QUIZ}_practice.ipynb", 4)
    typed = by_hand(Paper(root).numbers("new")) | {"my_id": "new"}
    typed["variance_hat"] *= 5 / 4
    for cell in notebook.cells:
        if cell.id in typed:
            cell.source = f"{cell.id} = {typed[cell.id]!r}"
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    shown = {cell.id: str(cell.get("outputs")) for cell in notebook.cells}
    assert "interval is right" in shown["test_interval"]
    assert "the unbiased estimate" in shown["test_variance_hat"]


def test_a_new_course_or_term_gets_no_release_with_the_old_numbers(tmp_path):
    create_course(tmp_path / "new")
    assert not list(tmp_path.glob("new/release/quiz*"))
    shutil.copytree(courses.REPO / "release" / QUIZ, tmp_path / "new/release" / QUIZ)
    start_new_term(tmp_path / "next", open_course(tmp_path / "new"))
    assert not list(tmp_path.glob("next/release/quiz*"))
    assert (tmp_path / "next/release/01_bernoulli").is_dir()
