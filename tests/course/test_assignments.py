"""The seven assignments, through the real graders."""

import json
import re

import nbformat
import pytest
from nbgrader.api import Gradebook

from autograder.checks.loading import load_checks
from autograder.gradebook.opening.registering import register
from autograder.releasing.audited_release import is_current, release_assignments
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.zips import unzipped
from tests.courses import REPO, grade, run, scores, submit
from tests.shipped import NAMES, copy_bare, correct_answers, key_answers


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return copy_bare(tmp_path_factory.mktemp("course"))


def test_every_lecture_has_its_assignment():
    lectures = sorted(path.stem for path in (REPO / "course").glob("*.ipynb"))
    assert lectures == ["00_primer", *NAMES]
    assert len(NAMES) == 7


def test_all_pass_the_audit(root):
    results = list(release_assignments(open_course(root), NAMES))
    assert [list(each.faults) for each in results] == [[]] * 7
    # A figure's colours and sizes may be changed freely.
    survivors = [n for each in results for n in each.notes if "full marks" in n and "plot" not in n]
    assert len(survivors) <= 25


@pytest.mark.parametrize("name", NAMES)
def test_the_committed_release_is_current(name):
    assert is_current(open_course(REPO), name), f"run `mle-course release {name}`"


@pytest.mark.parametrize("name", NAMES)
def test_every_correct_answer_earns_full_marks_with_no_other_answered(root, name):
    correct = correct_answers(root, name)
    assert min(map(len, correct.values())) >= 2
    for style in range(max(map(len, correct.values()))):
        answers = {cell: sources[style % len(sources)] for cell, sources in correct.items()}
        submit(root, f"style {style}", answers, name)
    key = key_answers(root, name)
    for cell in correct:
        submit(root, f"only {cell}", {cell: key[cell]}, name)
    submit(root, "blank", {}, name)

    scorecards = grade(root, name).scorecards
    points = {q.grade_id: q.points for q in scorecards["blank"].record.questions if q.automatic}
    assert scorecards["blank"].record.score == 0
    for student in (student for student in scorecards if student.startswith("style")):
        assert scores(scorecards[student]) == points, student
    for cell, test in zip(correct, points, strict=True):
        assert scores(scorecards[f"only {cell}"]) == dict.fromkeys(points, 0) | {test: points[test]}
    assert not any(scorecard.notes for scorecard in scorecards.values())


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


@pytest.mark.parametrize("name", NAMES)
def test_hints_and_prompts_cite_sections_that_exist(name):
    headings = {
        f"lecture {int(path.name[:2])}, {heading.strip()}"
        for path in (REPO / "course").glob("*.ipynb")
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "markdown"
        for heading in re.findall(r"^##+ (.*)", cell.source, re.MULTILINE)
    }
    course = open_course(REPO)
    for check in load_checks(course, load_assignment(course, name)).values():
        assert len(check.mistakes) >= 3, check.name
        assert {check.section} | {m.section for m in check.mistakes if m.section} <= headings
    packed = unzipped((REPO / "release" / name / "selfcheck.zip").read_bytes())
    examples = packed["selfcheck/examples.json"].decode()
    assert set(re.findall(r'"section": (".*?")', examples)) <= set(map(json.dumps, headings))
