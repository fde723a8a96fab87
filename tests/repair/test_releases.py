"""Notebooks from an earlier release, templates of other shapes, and several in one assignment."""

import pytest
from msgspec.structs import replace
from nbformat.v4 import new_code_cell

from autograder.repair.checksums import is_as_issued
from tests.courses import answer, given, graded, prose, solved, written
from tests.repair.notebooks import (
    ANSWERS,
    ESSAY,
    FULL,
    WRONG_DOUBLE,
    answer_to,
    checked_repair,
    code,
    encoded,
    in_review,
    notebook_of,
    score,
    source_cells,
    text,
)

FLAWED = ANSWERS | {"double": WRONG_DOUBLE}
HALVING = [
    prose("ask-halve", "## Halving\nReturn half of the input."),
    answer("halve", solved("halve(x)", "return x / 2")),
    graded("test_halve", 5, "assert halve(4) == 2"),
]


def take(template, notebook):
    return checked_repair({"ps1.ipynb": encoded(notebook)}, [template])


def revised(slot, cell):
    cells = source_cells()
    cells[slot] = cell
    return cells


def test_a_question_added_since_is_not_a_silent_zero(template, make_template):
    repaired = take(make_template(source_cells() + HALVING), notebook_of(template))
    assert score(repaired) == FULL
    assert ["lacks `halve`" in doubt.cause for doubt in repaired.doubts] == [True]


def test_a_written_question_added_since_is_doubted_even_at_full_marks(template, make_template):
    today = make_template([*source_cells(), prose("ask-how", "And how?"), written("how", 1)])
    notebook = notebook_of(template)
    notebook["cells"].append(text("Thank you for the exercises."))
    assert [doubt.unless_full_marks for doubt in take(today, notebook).doubts] == [False]


def test_a_question_removed_since_is_not_tested_but_its_answer_can_be_used(template, make_template):
    earlier = make_template(source_cells()[:3] + HALVING + source_cells()[3:])
    answers = ANSWERS | {"halve": "def halve(x):\n    return x / 2"}
    answers["double"] = "def double(x):\n    return halve(4 * x)"
    repaired = take(template, notebook_of(earlier, answers))
    assert (score(repaired), repaired.doubts) == (FULL, [])
    assert not any("assert halve" in item.cell.source for item in repaired.notebooks["ps1"])


@pytest.mark.parametrize(
    ("cells", "points"),
    [
        (revised(8, graded("test_spread", 10, "assert spread([0, 4]) == 2")), 14),
        (revised(8, graded("check_spread", 3, "assert spread([0, 4]) == 2")), 7),
        (revised(7, answer("deviation", solved("spread(x)", "return 1"))), 7),
        (revised(7, answer("spread", solved("spread(values)", "return 1"))), 7),
        (revised(13, written("explanation", 2)), 7),
        ([*source_cells(), graded("test_more", 2, "assert spread([2]) == 0")], 9),
    ],
)
def test_tests_and_names_can_change_without_a_review(template, make_template, cells, points):
    repaired = take(make_template(cells), notebook_of(template, FLAWED))
    assert (score(repaired), in_review(repaired)) == (points, False)
    assert repaired.repairs
    assert any(
        item.cell.is_answer and item.cell.source == ESSAY for item in repaired.notebooks["ps1"]
    )


@pytest.mark.parametrize("signature", ["deviation(x)", "spread(x, ddof)"])
def test_an_answer_to_a_question_since_changed_is_doubted(template, make_template, signature):
    cells = revised(7, answer("spread", solved(signature, "return 1")))
    cells[8] = graded("test_spread", 3, f"x = ddof = 1\nassert {signature}")
    [doubt] = take(make_template(cells), notebook_of(template)).doubts
    assert "another stub for `spread`" in doubt.cause


def test_an_old_import_cell_that_todays_tests_outgrew_is_doubted(template, make_template):
    cells = revised(1, new_code_cell("import math\nimport statistics\nimport os", id="imports"))
    cells[5] = graded("test_double", 1, "assert double(os.sep)")
    [doubt] = take(make_template(cells), notebook_of(template)).doubts
    assert "`os`" in doubt.cause


def test_stale_hidden_tests_are_replaced_and_never_quoted(template):
    stale = "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nbig = 4711\nassert double(big) == 0"
    repaired = take(template, notebook_of(template, ANSWERS | {"test_double": stale}))
    assert (score(repaired), repaired.doubts) == (FULL, [])
    assert all(item.slot is not None for item in repaired.notebooks["ps1"])


def test_an_import_is_rescued_from_a_test_whose_hidden_part_has_it_too(make_template):
    today = make_template(revised(5, graded("test_double", 1, "double(1)", "import operator")))
    work = "import operator\ndef double(x):\n    return operator.add(x, x)"
    repaired = take(today, notebook_of(today, {"test_double": f"{work}\ndouble(1)"}))
    assert answer_to(repaired, "double").source == work


def test_an_undamaged_notebook_keeps_its_order_and_text_without_cell_ids(template):
    forms = {
        form: getattr(template, form)
        for form in ("with_solutions", "with_hidden_tests", "released")
    }
    old = replace(template, **{f: [replace(c, id="") for c in cells] for f, cells in forms.items()})
    notebook = notebook_of(old)
    notebook["cells"][1]["source"] += "\nimport os"
    notebook["cells"][6:6] = [code("import math"), text("A remark of mine.")]
    repaired = take(old, notebook)
    assert (repaired.repairs, repaired.doubts) == ([], [])
    for item, cell in zip(repaired.notebooks["ps1"], notebook["cells"], strict=True):
        assert item.cell.source == cell["source"] or item.cell.is_test


def test_code_marked_by_hand_is_found_by_its_position(make_template):
    plot = answer("plot", "### BEGIN SOLUTION\nprint('a plot')\n### END SOLUTION")
    plot.metadata.nbgrader.update(grade=True, points=2)
    today = make_template([prose("ask", "Draw it."), plot])
    notebook = notebook_of(today)
    notebook["cells"].append(code("print('my plot')"))
    assert answer_to(take(today, notebook), "plot").source == "print('my plot')"


def test_an_answer_typed_into_a_locked_prompt_reaches_the_marker(make_template):
    prompt = prose("ask", "Explain why.")
    prompt.metadata.nbgrader = given("ask", "").metadata.nbgrader
    today = make_template([prompt, written("why", 1)])
    repaired = take(today, notebook_of(today, {"ask": f"Explain why.\n\n{ESSAY}"}))
    assert answer_to(repaired, "why").source == ESSAY


def test_the_wording_of_an_earlier_prompt_is_not_taken_for_an_answer(make_template):
    def asking(question):
        prompt = prose("ask", question)
        prompt.metadata.nbgrader = given("ask", "").metadata.nbgrader
        return make_template([*source_cells(), prompt, written("how", 1)])

    repaired = take(asking("Explain how."), notebook_of(asking("Say in what way it happens.")))
    assert answer_to(repaired, "how").source == "YOUR ANSWER HERE"
    assert ["earlier release" in note for note in repaired.repairs] == [True]


def test_answers_gathered_at_the_end_reach_every_blank_cell(make_template):
    today = make_template([*source_cells(), prose("ask-how", "And how?"), written("how", 1)])
    notebook = notebook_of(today, {})
    notebook["cells"].append(text(f"Why: {ESSAY} How: by squaring."))
    repaired = take(today, notebook)
    assert all(ESSAY in answer_to(repaired, name).source for name in ("why", "how"))


def test_a_short_notebook_with_its_only_test_edited_is_still_graded(make_template):
    today = make_template([answer("x", "x = 1"), graded("test_x", 1, "assert x == 1")])
    repaired = take(today, notebook_of(today, {"x": "for x in [1]: pass", "test_x": "assert x"}))
    assert (score(repaired), [doubt.unless_full_marks for doubt in repaired.doubts]) == (1, [True])


def test_pasted_pictures_of_one_name_all_reach_the_marker(template):
    notebook = notebook_of(template, {})
    for data in ("AAAA", "BBBB"):
        picture = {"attachments": {"image.png": {"image/png": data}}}
        notebook["cells"].append(text("![](attachment:image.png)") | picture)
    cell = answer_to(take(template, notebook), "why")
    assert [cell.attachments[name]["image/png"] for name in cell.attachments] == ["AAAA", "BBBB"]
    assert all(f"(attachment:{name})" in cell.source for name in cell.attachments)


def test_several_notebooks_are_told_apart_by_content(template, make_template):
    second = make_template(source_cells()[:3] + HALVING, name="part2")
    halved = notebook_of(second, {"halve": "def halve(x):\n    return x / 2"})
    files = {"part2.ipynb": encoded(notebook_of(template)), "ps1.ipynb": encoded(halved)}
    repaired = checked_repair(files, [template, second])
    assert (score(repaired), score(repaired, "part2"), repaired.doubts) == (FULL, 5, [])


@pytest.mark.parametrize("others", [{}, {"part2.ipynb": b"{"}])
def test_a_missing_notebook_is_a_doubt_for_it_alone(template, make_template, others):
    second = make_template(source_cells()[:3] + HALVING, name="part2")
    files = {"ps1.ipynb": encoded(notebook_of(template)), **others}
    repaired = checked_repair(files, [template, second])
    assert (score(repaired), [doubt.notebook for doubt in repaired.doubts]) == (FULL, ["part2"])


def with_ids(cells, **new_ids):
    for cell in cells:
        labels = cell.metadata.get("nbgrader", {})
        if labels.get("grade_id") in new_ids:
            labels["grade_id"] = new_ids[labels["grade_id"]]
    return cells


def two_essays():
    return [*source_cells(), prose("ask-how", "And how?"), written("how", 1)]


def test_exchanged_grade_ids_go_to_review_until_each_question_has_a_new_one(make_template):
    earlier = make_template(two_essays())
    first = next(
        cell.grade_id for cell in earlier.released if cell.is_answer and cell.carries_points
    )
    notebook = notebook_of(earlier, ANSWERS | {"how": "By doubling."})

    exchanged = take(
        make_template(with_ids(two_essays(), **{first: "how", "how": first})), notebook
    )
    (doubt,) = [doubt for doubt in exchanged.doubts if not doubt.unless_full_marks]
    assert "grade ids were exchanged" in doubt.cause

    renamed = take(make_template(with_ids(two_essays(), **{first: "q1", "how": "q2"})), notebook)
    texts = {each.cell.grade_id: each.cell.source for each in renamed.notebooks["ps1"]}
    assert (texts["q1"], texts["q2"], renamed.doubts) == (ESSAY, "By doubling.", [])
    assert not any("From the grader" in source for source in texts.values())


def test_our_checksum_is_nbgraders_for_every_kind_of_cell(template):
    labelled = [cell for cell in template.released if "checksum" in cell.nbgrader]
    assert len({(cell.is_answer, cell.carries_points) for cell in labelled}) == 4
    assert all(map(is_as_issued, labelled))
