"""An answer that names what only a given cell further down defines."""

import pytest

from tests.courses import answer, given, graded, solved
from tests.repair.notebooks import checked_repair, encoded, notebook_of


@pytest.mark.parametrize(
    ("key", "doubts"),
    [
        ("return x", ["An answer needs `DATA`, which the notebook defines only further down."]),
        ("return x or DATA", []),
    ],
)
def test_it_is_doubted_unless_the_key_names_it_too(make_template, key, doubts):
    cells = [answer("f", solved("f(x)", key)), graded("test_f", 1, "assert f(1) == 1")]
    template = make_template([*cells, given("data", "DATA = 3")])
    notebook = notebook_of(template, {"f": "def f(x):\n    return DATA if x == 0 else x"})
    repaired = checked_repair({"ps1.ipynb": encoded(notebook)}, [template])
    assert [doubt.cause for doubt in repaired.doubts] == doubts
