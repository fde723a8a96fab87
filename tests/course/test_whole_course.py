"""All seven assignments through the audit and through stock nbgrader, which takes minutes."""

import pytest
from nbgrader.api import Gradebook

from autograder.gradebook.opening.registering import register
from autograder.releasing.audited_release import release_assignments
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.courses import grade, run, scores, submit
from tests.shipped import NAMES, copy_bare, key_answers

pytestmark = pytest.mark.slow


def test_all_pass_the_audit(tmp_path):
    root = copy_bare(tmp_path)
    results = list(release_assignments(open_course(root), NAMES))
    assert [list(each.faults) for each in results] == [[]] * 7
    # A figure's colours and sizes may be changed freely.
    survivors = [n for each in results for n in each.notes if "full marks" in n and "plot" not in n]
    assert len(survivors) <= 25


def test_stock_nbgrader_gives_the_same_scores(tmp_path):
    """On each key, and on the demo's simulated mistakes, which earn partial credit."""
    from autograder.demo import simulated_code, simulation

    copy_bare(tmp_path)
    simulation.simulate_class(open_course(tmp_path))
    for name in NAMES:
        submit(tmp_path, "key", key_answers(tmp_path, name), name)
    ours = grade(tmp_path, simulated_code.ASSIGNMENT).scorecards
    partial = [
        student
        for student, scorecard in ours.items()
        if not scorecard.notes
        and any(0 < (q.score or 0) < q.points for q in scorecard.record.questions)
    ][:3]
    assert len(partial) == 3
    for student in ours.keys() - {"key", *partial}:
        (tmp_path / "submitted" / student).rename(tmp_path / student)
    course = open_course(tmp_path)
    for name in NAMES:
        register(course, load_assignment(course, name))
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        for student in ours:
            book.remove_student(student)
    run(tmp_path, "autograde", "*", "--force", module="nbgrader")

    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        for student in partial:
            rows = book.find_submission(simulated_code.ASSIGNMENT, student).notebooks[0].grades
            assert (
                scores(ours[student]).items() <= {row.name: row.auto_score for row in rows}.items()
            )
        for name in NAMES:
            key = book.find_submission(name, "key")
            assert key.code_score == key.max_code_score > 0
