"""Whole simulated classes of damaged notebooks, through `mle-course grade`."""

import json
import runpy
import shutil

import nbformat
import pytest

from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests.courses import REPO, answer, graded, run, solved, write_source
from tests.repair.cases import cell_cases, file_cases
from tests.repair.damage import DAMAGES, damaged, keep_a_wrong_version
from tests.repair.notebooks import ANSWERS, ESSAY, FULL, source_cells

pytestmark = pytest.mark.slow


def grade(root, assignment, submissions):
    for student, files in submissions.items():
        write_files(root / "submitted" / student / assignment, files)
    before = read_files(root / "submitted")
    rows = json.loads(run(root, "grade", assignment, "--json").stdout)["submissions"]
    assert read_files(root / "submitted") == before
    assert len(rows) == len(submissions)
    return {row["student"]: row for row in rows}


def essay_reaches_the_marker(root, student, assignment):
    path = root / "autograded" / student / assignment / f"{assignment}.ipynb"
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    labelled = [(cell, cell.metadata.get("nbgrader", {})) for cell in notebook.cells]
    essays = [c for c, labels in labelled if labels.get("solution") and c.cell_type == "markdown"]
    return all(ESSAY in cell.source for cell in essays)


def assert_full_marks_or_review(root, assignment, rows, accidents, full):
    for student, names in accidents.items():
        if rows[student]["status"] == "graded":
            assert rows[student]["score"] == full, (student, names, rows[student]["notes"])
            assert essay_reaches_the_marker(root, student, assignment), (student, names)
    assert sum(rows[student]["status"] == "graded" for student in accidents) >= 0.8 * len(accidents)


@pytest.fixture(scope="module")
def plain_class(tmp_path_factory, template, make_template):
    # Last week's has the same title, set-up and ids, as copies of one skeleton do.
    last_week = [
        *source_cells()[:3],
        answer("double", solved("halve(x)", "return x / 2")),
        graded("test_double", 1, "assert halve(2) == 1"),
    ]
    cases = cell_cases(template) + file_cases(template, make_template(last_week))
    randoms = {f"random{seed}": damaged(template, ANSWERS, seed) for seed in range(40)}
    root = tmp_path_factory.mktemp("class")
    write_source(root, source_cells())
    submissions = {case.name: case.files for case in cases}
    rows = grade(root, "ps1", submissions | {s: files for s, (files, _) in randoms.items()})
    return root, rows, cases, {student: names for student, (_, names) in randoms.items()}


def test_each_kind_of_damage_gets_its_score_status_and_note(plain_class):
    _, rows, cases, _ = plain_class
    failed = {}
    for case in cases:
        row = rows[case.name]
        noted = case.says in " ".join(row["notes"]) if case.says else not row["notes"]
        if (row["score"], row["status"] == "review", noted) != (case.score, case.review, True):
            failed[case.name] = row
    assert not failed, json.dumps(failed, indent=1)


def test_every_written_answer_reaches_its_cell(plain_class):
    root, _, cases, _ = plain_class
    graded_cases = [case.name for case in cases if not case.review]
    assert [name for name in graded_cases if not essay_reaches_the_marker(root, name, "ps1")] == []


def test_random_damage_gets_full_marks_or_review(plain_class):
    root, rows, _, accidents = plain_class
    assert_full_marks_or_review(root, "ps1", rows, accidents, FULL)


def test_random_damage_to_an_assignment_with_judged_tests(tmp_path):
    name = "01_bernoulli"
    shutil.copytree(REPO / "source" / name, tmp_path / "source" / name)
    shutil.copy(REPO / "nbgrader_config.py", tmp_path)
    [template] = load_assignment(open_course(tmp_path), name).templates
    correct = runpy.run_path(str(REPO / "tests" / "answers" / f"{name}.py"))["CORRECT"]
    answers = {cell.grade_id: ESSAY for cell in template.with_hidden_tests if cell.is_answer}
    answers |= {question: sources[0].strip() for question, sources in correct.items()}
    harmless = [damage for damage in DAMAGES if damage is not keep_a_wrong_version]
    randoms = {f"random{n}": damaged(template, answers, n, harmless[n::4]) for n in range(4)}
    rows = grade(tmp_path, name, {student: files for student, (files, _) in randoms.items()})
    full = sum(cell.points for cell in template.with_hidden_tests if cell.is_test)
    assert [row for row in rows.values() if (row["score"], row["status"]) != (full, "graded")] == []
