"""Runs after the first: what is redone, and what becomes of the TAs' work."""

import json
import shutil
import sqlite3

import pytest
from nbgrader.api import Gradebook

from autograder.batch.locks import only_grader
from autograder.errors import CourseError
from autograder.gradebook.marks.regrading import Change
from autograder.gradebook.opening.registering import register
from autograder.gradebook.term.scorecards import sync_scorecards
from autograder.grading import plan
from autograder.grading.grader import Grader
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files
from tests.courses import (
    RIGHT,
    given,
    grade,
    graded,
    plain_cells,
    run,
    scores,
    set_limits,
    submit,
    write_judged_source,
    write_source,
    written,
)

TRIPLES = RIGHT | {"double": "def double(x): return 2 if x == 1 else 3 * x"}


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_source(root)
    submit(root, "right", RIGHT)
    submit(root, "wrong", TRIPLES)
    submit(root, "cut", RIGHT).write_text('{"cells": [')
    grade(root)
    return root


@pytest.fixture
def root(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "course")


def gradebook(root):
    return Gradebook(f"sqlite:///{root}/gradebook.db")


def mark(root, student, grade_id, score, comment_on=None):
    """As formgrader does it."""
    with gradebook(root) as book:
        row = book.find_grade(grade_id, "ps1", "ps1", student)
        row.manual_score, row.needs_manual_grade = score, False
        if comment_on:
            book.find_comment(comment_on, "ps1", "ps1", student).manual_comment = "Nearly."
        book.db.commit()


def scorecard(root, student):
    course = open_course(root)
    return sync_scorecards(course, load_assignment(course, "ps1"), [student])[0]


def with_test(grade_id, replacement):
    cells = [replacement if c.id == f"cell-{grade_id}" else c for c in plain_cells()]
    return [cell for cell in cells if cell]


def test_only_what_changed_is_redone(root):
    assert grade(root).graded == []
    submit(root, "wrong", RIGHT)
    shutil.rmtree(root / "autograded/cut")
    result = grade(root)
    assert result.graded == ["cut", "wrong"]
    assert result.changes == [Change("wrong", "test_double", 0, 2)]


def test_settings_files_and_the_reference_make_results_stale(root, tmp_path, monkeypatch):
    assert scorecard(root, "right").current
    set_limits(root, cell_seconds=5)
    assert not scorecard(root, "right").current
    (root / "course.toml").unlink()
    (root / "source/ps1/data.csv").write_text("1")
    assert not scorecard(root, "right").current

    write_judged_source(tmp_path)
    submit(tmp_path, "a")
    assert grade(tmp_path).scorecards["a"].current
    monkeypatch.setattr(plan, "package_digest", lambda package: "edited")
    assert not scorecard(tmp_path, "a").current


def test_a_dry_run_prints_what_the_real_run_does(root):
    write_source(root, with_test("test_double", graded("test_double", 2, "assert double(1) == 2")))
    before = read_files(root, ["prepared"])
    dry = run(root, "grade", "ps1", "--dry-run").stdout
    assert read_files(root, ["prepared"]) == before
    real = run(root, "grade", "ps1").stdout
    assert "wrong: test_double 0 -> 2" in dry
    assert dry.split("ps1: graded")[0] == real.split("ps1: graded")[0]


def test_tests_can_be_added_removed_and_reweighted(root):
    mark(root, "right", "why", 0.5, comment_on="why")
    mark(root, "right", "test_double", 1)
    cells = with_test("test_mean", graded("test_mean", 7, "assert mean([1, 3]) == 2"))
    cells = [
        graded("test_new", 1, "assert double(2) == 4") if c.id == "cell-test_double" else c
        for c in cells
    ]
    write_source(root, cells)
    result = grade(root)
    assert scores(result.scorecards["right"]) == {"test_new": 1, "test_mean": 7}
    with gradebook(root) as book:
        submission = book.find_submission("ps1", "right")
        assert (submission.score, submission.max_score) == (8.5, 9)
        assert book.find_comment("why", "ps1", "ps1", "right").comment == "Nearly."
    assert "No longer in the source: test_double." in result.notes[0]


def test_a_mark_that_hides_a_changed_score_waits_until_confirmed(root):
    mark(root, "wrong", "test_double", 1)
    mark(root, "wrong", "why", 1)
    for lenient in ("assert double(1) == 2", "assert double(1) == 2  # reworded"):
        write_source(root, with_test("test_double", graded("test_double", 2, lenient)))
        after = grade(root).scorecards["wrong"]
        assert "hides an automatic score that went from 0 to 2" in after.notes[0]
        assert (after.score, after.final) == (5, False)
    mark(root, "wrong", "test_double", 1)
    assert scorecard(root, "wrong").final


def test_marks_and_comments_on_a_resubmitted_answer_are_pointed_out(root):
    mark(root, "right", "why", 1, comment_on="why")
    mark(root, "right", "test_mean", 2)
    submit(root, "right", RIGHT | {"why": "On second thoughts, no."})
    after = grade(root).scorecards["right"]
    assert ["on why" in note and "resubmitted" in note for note in after.notes] == [True, True]
    assert (after.score, after.comments) == (5, {("ps1", "why"): "Nearly."})


def test_marking_clears_a_review_and_a_regrade_keeps_it_clear(root):
    assert scorecard(root, "cut").record.score is None
    with gradebook(root) as book:
        assert book.find_submission_notebook("ps1", "ps1", "cut").flagged
    for grade_id in ("test_double", "test_mean", "why"):
        assert not scorecard(root, "cut").final
        mark(root, "cut", grade_id, 1)
    set_limits(root, cell_seconds=5)
    after = grade(root).scorecards["cut"]
    assert (after.final, after.score) == (True, 3)


def test_a_package_that_the_key_lacks_stops_the_run_and_withdraws_old_scores(root):
    write_source(root, with_test("setup", given("setup", "import not_installed, numpy as np")))
    with pytest.raises(CourseError, match=r"key of ps1 fails test_mean.*not_installed"):
        grade(root)
    assert not scorecard(root, "right").current
    with gradebook(root) as book:
        row = book.find_grade("test_mean", "ps1", "ps1", "right")
        assert (row.auto_score, row.needs_manual_grade) == (None, True)
    write_source(root)
    assert grade(root).scorecards["right"].score == 5


def test_a_test_that_the_key_fails_sends_those_who_fail_it_to_review(root):
    write_source(root, with_test("test_double", graded("test_double", 2, "assert double(2) == 6")))
    result = grade(root).scorecards
    assert "key fails test_double" in result["right"].review[0]
    assert not result["wrong"].review


def test_a_fault_of_the_grader_is_a_review(root, monkeypatch):
    submit(root, "right", TRIPLES)
    monkeypatch.setattr(Grader, "run", lambda *_: 1 / 0)
    after = grade(root).scorecards["right"]
    assert after.record.score is None
    assert "grader failed" in after.review[0]


def test_a_second_grader_is_refused(root):
    with only_grader(open_course(root), "ps1"):
        assert "another run" in run(root, "grade", "ps1", check=False).stderr


def test_marking_during_a_run_loses_nothing(root):
    from autograder.batch.class_loop import grade_class
    from autograder.batch.graders import Options

    set_limits(root, cell_seconds=5)
    grade_class(
        open_course(root), "ps1", Options(), lambda done, _: mark(root, "right", "why", done / 3)
    )
    assert scorecard(root, "right").score == 6


def test_json_has_a_row_for_every_submission(root):
    submit(root, "wrong", RIGHT)
    document = json.loads(run(root, "grade", "ps1", "--json", "--student", "wrong").stdout)
    rows = [
        (r["student"], r["status"], r["score"], r["max_score"]) for r in document["submissions"]
    ]
    assert rows == [
        ("cut", "review", None, 6),
        ("right", "graded", 5, 6),
        ("wrong", "graded", 5, 6),
    ]


def test_a_gradebook_of_a_later_format_is_refused(root):
    with sqlite3.connect(root / "gradebook.db") as db:
        db.execute("UPDATE mle_format SET version = 99")
    with pytest.raises(CourseError, match="later mle-course"):
        grade(root)


def test_a_renamed_notebook_keeps_its_marks(root):
    mark(root, "right", "why", 1)
    (root / "source/ps1/ps1.ipynb").rename(root / "source/ps1/week1.ipynb")
    result = grade(root)
    assert (result.scorecards["right"].score, result.notes) == (6, [])


@pytest.mark.parametrize(
    "versions",
    [
        [{"a": "q2", "b": "q1"}],
        [{"b": "q1"}],
        [{"new": "q1", "a": "q3", "b": "q2"}],
        [{"a": "q3", "b": "q2"}, {"a": "q3", "b": "q1"}],
    ],
    ids=["swapped", "one removed", "one inserted", "in two steps"],
)
def test_no_question_takes_anothers_id_once_work_is_in(tmp_path, versions):
    def write(grade_ids):
        cells = [written(grade_id, 3) for grade_id in grade_ids.values()]
        for cell, cell_id in zip(cells, grade_ids, strict=True):
            cell.id = cell_id
        write_source(tmp_path, cells)

    write({"a": "q1", "b": "q2"})
    submit(tmp_path, "ada", {"q1": "Good.", "q2": "Poor."})
    grade(tmp_path)
    mark(tmp_path, "ada", "q1", 3)
    mark(tmp_path, "ada", "q2", 1)
    for version in versions[:-1]:
        write(version)
        grade(tmp_path)
    write(versions[-1])
    for dry_run in (True, False):
        with pytest.raises(CourseError, match="was another question's"):
            grade(tmp_path, dry_run=dry_run)
    assert not scorecard(tmp_path, "ada").final

    write({"typed-anew": "q1", "b": "second"})
    card = grade(tmp_path).scorecards["ada"]
    assert (card.final, [each.score for each in card.marks]) == (True, [3, 1])


def test_ids_may_be_swapped_before_work_is_in(tmp_path):
    for first, second in (("q1", "q2"), ("q2", "q1")):
        cells = [written(first, 1), written(second, 2)]
        cells[0].id, cells[1].id = "a", "b"
        write_source(tmp_path, cells)
        course = open_course(tmp_path)
        assert register(course, load_assignment(course, "ps1")) == []


def test_a_removed_questions_answer_is_not_taken_for_the_one_that_has_its_id(tmp_path):
    """The gradebook never knew the earlier ids, so only the student's notebook shows them."""
    first, second = written("q1", 3), written("q2", 3)
    write_source(tmp_path, [first, second])
    submit(tmp_path, "one", {"q1": "Good."})
    second.metadata.nbgrader.grade_id = "q1"
    write_source(tmp_path, [second])
    card = grade(tmp_path).scorecards["one"]
    assert not card.final and "renumbered" in card.notes[0]


def test_a_dry_run_warns_of_marks_that_would_go(root):
    write_source(root, with_test("why", None))
    assert "No longer in the source: why." in grade(root, dry_run=True).notes[0]


def test_an_outdated_mark_is_still_held_without_the_cache(root):
    mark(root, "wrong", "test_double", 1)
    write_source(root, with_test("test_double", graded("test_double", 2, "assert double(1) == 2")))
    for _ in range(2):
        shutil.rmtree(root / ".mle-course")
        assert "manual mark of 1 on test_double" in grade(root).scorecards["wrong"].notes[0]
