"""The two quizzes. `python -m tests.benchmarks.quiz` takes a class of 300 the same way."""

import json
import shutil
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.checks import installed_selfcheck
from autograder.lms.bundle.entry_point import grade_submission
from autograder.publishing.setup.starter import create_course, start_new_term
from autograder.releasing.audited_release import release_assignments
from autograder.releasing.folder import is_current
from autograder.releasing.model_answers import write_solutions
from autograder.reporting.borrowed_values import borrowed_values
from autograder.workspace.course import open_course
from tests import courses
from tests.course import quiz_class
from tests.course.quiz_class import QUIZ, Paper, by_hand
from tests.marking.desks import desk_in_thread
from tests.shipped import QUIZZES, copy_bare

pytestmark = pytest.mark.slow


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


def test_under_stock_nbgrader_a_hidden_test_sees_the_keys_variables(root, monkeypatch):
    """The test of `interval` reads some that the student never defines."""
    cells = nbformat.read(root / "source" / QUIZ / f"{QUIZ}.ipynb", 4).cells
    (test,) = (cell.source for cell in cells if cell.id == "test_interval")
    folder = root / "autograded/stock" / QUIZ
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    monkeypatch.setitem(sys.modules, "selfcheck", installed_selfcheck)
    right = by_hand(Paper(root).numbers("ada"))["interval"]
    for typed, points in [({"interval": right}, 2), ({"interval": (0, 1)}, 0), ({}, 0)]:
        names = {"selfcheck": installed_selfcheck.selfcheck, "my_id": "ada"} | typed
        exec(test.replace("\njudge(", "\nearned = judge("), names)
        assert (names["earned"], names.get("interval")) == (points, typed.get("interval"))
        assert "theta_hat" not in names


def test_quiz_2_carries_slips_forward_but_gives_nothing_for_zeros(tmp_path):
    """With seed 5, the id ab123 gets x = 0, 2, 3, 4, 6 and y = 34, 34, 32, 30, 22 in part A."""
    root = copy_bare(tmp_path, ["quiz_2"])
    (root / "course.toml").write_text("seed = 5")
    values = {
        "my_id": "ab123",
        "gram": [[5, 15], [15, 55]],  # The last is 65.
        "weights": [42.4, -4],
        "noise_hat": 19.8,
        "parabola": [16, 5, -1.5],  # The first is 20.
        "valid_errors": [30.5, 0.5, 1.25],
        "choice": (1, 8.5),
        "w_map": 0,
        "w_variance": 0,
        "prediction": (0, 0),
    }
    typed = {name: f"{name} = {value!r}" for name, value in values.items()}
    courses.submit(root, "ada", typed, "quiz_2")
    scores = courses.scores(courses.grade(root, "quiz_2").scorecards["ada"])
    assert list(scores.values()) == [0, 3, 2, 1, 3, 1, 0, 0, 0]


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
