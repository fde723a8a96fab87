"""The seven assignments, through the real graders."""

import json
import re

import nbformat
import pytest

from autograder.checks.loading import load_checks
from autograder.releasing.folder import is_current
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.zips import unzipped
from tests.courses import REPO, grade, scores, submit
from tests.shipped import NAMES, copy_bare, correct_answers, key_answers


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return copy_bare(tmp_path_factory.mktemp("course"))


def test_every_lecture_has_its_assignment():
    lectures = sorted(path.stem for path in (REPO / "course").glob("*.ipynb"))
    assert lectures == ["00_primer", *NAMES]
    assert len(NAMES) == 7


@pytest.mark.parametrize("name", NAMES)
def test_the_committed_release_is_current(name):
    assert is_current(open_course(REPO), name), f"run `mle-course release {name}`"


@pytest.mark.slow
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
