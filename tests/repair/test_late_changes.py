"""Changes that the student's own run had, and that the tests do not see."""

import pytest

from tests.repair.notebooks import (
    ANSWERS,
    FULL,
    checked_repair,
    code,
    encoded,
    grade_id,
    in_review,
    notebook_of,
    score,
    source_cells,
)


@pytest.mark.parametrize(
    ("below", "reviewed"),
    [
        ("best = 60", True),
        ("best *= 10", True),
        ("best[0] = 60", True),
        ("print(best)", False),
        ("table = {}\ntable[best] = 1", False),
    ],
)
def test_a_value_that_is_changed_below_its_test_is_reviewed(make_template, below, reviewed):
    template = make_template(source_cells())
    notebook = notebook_of(template, ANSWERS | {"best": "scale = 10\nbest = 6"})
    notebook["cells"].append(code(below))
    repaired = checked_repair({"ps1.ipynb": encoded(notebook)}, [template])
    assert score(repaired) < FULL
    assert in_review(repaired) == reviewed


@pytest.mark.parametrize(
    ("added", "reviewed"),
    [
        ("DATA = [10 * x for x in DATA]", True),
        ("DATA[-1] *= 10", True),
        ("DATA.append(60)", True),
        ("print('hello')", False),
    ],
)
def test_an_answer_that_rests_on_an_undone_edit_is_reviewed(make_template, added, reviewed):
    template = make_template(source_cells())
    notebook = notebook_of(template, ANSWERS | {"best": "scale = 10\nbest = max(DATA)"})
    setup = next(cell for cell in notebook["cells"] if grade_id(cell) == "setup")
    setup["source"] = "".join(setup["source"]) + "\n" + added
    repaired = checked_repair({"ps1.ipynb": encoded(notebook)}, [template])
    assert score(repaired) < FULL
    assert in_review(repaired) == reviewed


def test_what_is_typed_in_a_test_stays_on_its_side_of_the_test(make_template):
    template = make_template(source_cells())
    answer = "def spread(values):\n    return real_spread(values)"
    real = ANSWERS["spread"].replace("def spread", "def real_spread")
    notebook = notebook_of(template, ANSWERS | {"spread": answer})
    test = next(cell for cell in notebook["cells"] if grade_id(cell) == "test_spread")
    test["source"] = f"{real}\n{''.join(test['source'])}\nreal_spread = None"
    assert score(checked_repair({"ps1.ipynb": encoded(notebook)}, [template])) == FULL
