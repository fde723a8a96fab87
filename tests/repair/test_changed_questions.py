"""Marks that are lost on a question whose text or given code is not today's."""

import json
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from autograder.releasing.audited_release import release_assignments
from autograder.releasing.folder import is_current
from autograder.repair.checksums import with_checksums
from autograder.workspace.course import open_course
from tests import courses
from tests.courses import answer, given, graded, prose, solved
from tests.repair.notebooks import (
    ANSWERS,
    WRONG_DOUBLE,
    checked_repair,
    encoded,
    grade_id,
    in_review,
    notebook_of,
    source_cells,
)

TITLE, SETUP, ASK_DOUBLE, ASK_SPREAD, ASK_WHY = 0, 2, 3, 6, 12
FLAWED = ANSWERS | {"double": WRONG_DOUBLE}
HINT = prose("hint", "Above 100, return 0.")


def cells_of(kind):
    cells = source_cells()
    for cell in cells:
        if kind == "locked" and cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.metadata.nbgrader = given(cell.id, "").metadata.nbgrader
    return cells


def worked(template, answers, kind="unlocked"):
    """`nbgrader generate_assignment` leaves an unlocked cell with no checksum."""
    notebook = notebook_of(template, {})
    if kind != "generated":
        notebook = json.loads(with_checksums(encoded(notebook), template.files_digest))
    for cell in notebook["cells"]:
        cell["source"] = answers.get(grade_id(cell), cell["source"])
    return notebook


def take(template, notebook):
    return checked_repair({"ps1.ipynb": encoded(notebook)}, [template])


@pytest.mark.parametrize("kind", ["locked", "unlocked", "generated"])
@pytest.mark.parametrize(
    ("slot", "old", "new", "answers", "reviewed"),
    [
        (ASK_DOUBLE, "twice", "double", FLAWED, True),
        (ASK_DOUBLE, "twice", "double", ANSWERS, False),
        (ASK_DOUBLE, "twice", "double", {"why": "The rest is blank."}, False),
        (ASK_DOUBLE, "twice ", "twice\n", FLAWED, False),
        (SETUP, "[1, 2]", "[2, 2]", FLAWED, True),
        (SETUP, "DATA = ", "import os\nDATA = ", FLAWED, False),
    ],
)
def test_only_marks_lost_under_a_change_are_reviewed(
    make_template, kind, slot, old, new, answers, reviewed
):
    cells = cells_of(kind)
    notebook = worked(make_template(cells), answers, kind)
    cells[slot].source = cells[slot].source.replace(old, new)
    assert in_review(take(make_template(cells), notebook)) == reviewed


@pytest.mark.parametrize("kind", ["locked", "unlocked"])
@pytest.mark.parametrize("slot", [TITLE, ASK_DOUBLE])
def test_a_students_edit_is_no_earlier_release_but_the_instructors_is(make_template, kind, slot):
    cells = cells_of(kind)
    earlier = make_template(cells)
    edited = worked(earlier, FLAWED)
    cells[slot].source = cells[slot].source.removesuffix(cells[slot].source.split()[-1])
    edited["cells"][slot]["source"] = cells[slot].source
    assert take(earlier, edited).doubts == []
    assert in_review(take(make_template(cells), worked(earlier, FLAWED)))


def test_a_text_that_was_added_or_removed_counts(template, make_template):
    cells = source_cells()
    cells.insert(ASK_DOUBLE + 1, HINT)
    with_hint = make_template(cells)
    assert in_review(take(with_hint, worked(template, FLAWED)))
    assert in_review(take(template, worked(with_hint, FLAWED)))


@pytest.mark.parametrize("kind", ["locked", "unlocked"])
@pytest.mark.parametrize("slot", [TITLE, ASK_DOUBLE, ASK_WHY])
def test_a_change_bears_on_every_question(make_template, kind, slot):
    cells = cells_of(kind)
    notebook = worked(make_template(cells), ANSWERS | {"spread": "def spread(x):\n    return 0"})
    assert not in_review(take(make_template(cells), notebook))
    cells[slot].source = f"{'changed'!r}\n{cells[slot].source}"
    assert in_review(take(make_template(cells), notebook))


def test_data_in_a_visible_test_counts_and_its_assertions_do_not(make_template):
    def with_test(data, check):
        cells = source_cells()
        cells[ASK_DOUBLE + 2] = graded("test_double", 1, f"x = {data}\nassert {check}")
        return make_template(cells)

    wrong = ANSWERS | {"double": "def double(x):\n    return x"}
    notebook = worked(with_test(3, "double(x) == 6"), wrong)
    assert not in_review(take(with_test(3, "double(x) == 2 * x"), notebook))
    assert in_review(take(with_test(4, "double(x) == 2 * x"), notebook))


def test_a_picture_that_was_replaced_counts(make_template):
    def showing(picture):
        cells = source_cells()
        cells[ASK_DOUBLE].source += " ![](attachment:image.png)"
        cells[ASK_DOUBLE].attachments = {"image.png": {"image/png": picture}}
        return make_template(cells)

    notebook = worked(showing("AAAA"), FLAWED)
    notebook["cells"][ASK_DOUBLE]["attachments"] = {"image.png": {"image/png": ["AAAA"]}}
    assert not in_review(take(showing("AAAA"), notebook))
    assert in_review(take(showing("BBBB"), notebook))


def test_marks_lost_after_a_given_file_has_changed_are_reviewed(tmp_path):
    cells = [
        answer("n", "n = int(open('n.txt').read())"),
        graded("test_n", 1, "", "assert n == int(open('n.txt').read())"),
    ]
    data = courses.write_source(tmp_path, cells).with_name("n.txt")
    data.write_text("41")
    assert not any(done.faults for done in release_assignments(open_course(tmp_path), ["ps1"]))
    notebook = nbformat.read(tmp_path / "release/ps1/ps1.ipynb", 4)
    for student, typed in (("right", 41), ("wrong", 40)):
        notebook.cells[0].source = f"n = {typed}"
        nbformat.write(notebook, courses.submit(tmp_path, student))
    assert not any(card.review for card in courses.grade(tmp_path).scorecards.values())
    data.write_text("57")
    assert "came with other files" in " ".join(courses.grade(tmp_path).scorecards["right"].review)


def test_an_import_that_now_means_something_else_counts(make_template):
    def importing(line):
        return make_template([given("more", line), *source_cells()])

    notebook = worked(importing("from math import log"), FLAWED)
    assert in_review(take(importing("from math import log2 as log"), notebook))
    assert in_review(take(importing("from math import log\nfrom cmath import log"), notebook))


def test_a_header_that_is_filled_in_without_checksums_is_no_change(make_template):
    header = [prose("name", "Name: YOUR NAME"), new_code_cell('NAME = ""', id="who")]
    today = make_template([*header, *source_cells()])
    notebook = worked(today, FLAWED, "generated")
    notebook["cells"][0]["source"], notebook["cells"][1]["source"] = "Name: A", 'NAME = "A"'
    assert take(today, notebook).doubts == []


def test_the_marker_of_a_written_answer_is_told_beside_it(template, make_template):
    cells = source_cells()
    cells[ASK_WHY].source = cells[ASK_WHY].source.replace("never", "sometimes")
    repaired = take(make_template(cells), worked(template, ANSWERS))
    essay, remark = (item.cell for item in repaired.notebooks["ps1"][-2:])
    assert essay.grade_id == "why" and "`never` is now `sometimes`" in remark.source
    assert not in_review(repaired)


def test_a_release_without_our_checksums_is_current_too(tmp_path):
    courses.write_source(tmp_path, source_cells())
    courses.run(tmp_path, "generate_assignment", "ps1", module="nbgrader")
    assert is_current(open_course(tmp_path), "ps1")


def test_a_tag_settles_one_change_for_the_class_and_no_later_one(tmp_path):
    def write(prompt, *tags):
        cells = [
            prose("ask", prompt),
            answer("f", solved("f(x)", "return 2 * x")),
            graded("test_f", 1, "assert f(0) == 0", "assert f(1) == 2"),
        ]
        cells[0].metadata.tags = list(tags)
        courses.write_source(tmp_path, cells)

    def review():
        return " ".join(courses.grade(tmp_path).scorecards["early"].review)

    write("Return twiec x.")
    course = open_course(tmp_path)
    assert not any(done.faults for done in release_assignments(course, ["ps1"]))
    assert is_current(course, "ps1")
    notebook = nbformat.read(tmp_path / "release/ps1/ps1.ipynb", 4)
    notebook.cells[1].source = "def f(x):\n    return x"
    nbformat.write(notebook, courses.submit(tmp_path, "early"))
    assert review() == ""
    write("Return twice x.")
    cause = review()
    assert "`twiec` is now `twice`" in cause
    (tag,) = re.findall(r"harmless-\w+", cause)
    write("Return twice x.", tag)
    assert review() == ""
    write("Return 2x.", tag)
    assert "earlier release" in review()
