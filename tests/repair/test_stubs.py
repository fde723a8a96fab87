"""Stubs of other shapes than one function with a `raise`."""

import pytest

from tests.courses import answer, graded, prose
from tests.repair.notebooks import checked_repair, code, encoded, notebook_of, score

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
KEY = f'''from math import floor
def low(x):
    """Round down."""
    {BEGIN}
    result = floor(x)
    {END}
    return result

class Box:
    def put(self, x):
        {BEGIN}
        self.x = x
        {END}

example = low(2.5)'''
TEST = "box = Box()\nbox.put(1)\nassert (box.x, low(1.5), example) == (1, 1, 2)"
LOW = "def low(x):\n    return floor(x)"
BOX = "class Box:\n    def put(self, x):\n        self.x = x"
RAISE = "raise NotImplementedError()"


@pytest.fixture(scope="module")
def today(make_template):
    return make_template([prose("ask", "Write both."), answer("q", KEY), graded("t", 1, TEST)])


def both_before_the_raise(stub):
    stub = stub.replace("# YOUR CODE HERE", "result = floor(x)", 1)
    return stub.replace("# YOUR CODE HERE", "self.x = x")


def only_low(stub):
    return stub.replace(RAISE, "result = floor(x)", 1)


@pytest.mark.parametrize(
    ("above", "edit", "below", "at_the_end"),
    [
        ([], both_before_the_raise, [], []),
        ([LOW, BOX], str, [], []),
        ([LOW], str, [BOX], []),
        ([], str, [f"{LOW}\n{BOX}"], []),
        ([BOX], str, [], [LOW]),
        ([BOX], only_low, [], []),
        ([], only_low, [], [BOX]),
        ([], lambda stub: f"{LOW}\n{BOX}\n{stub}", [], []),
        ([], lambda stub: f"{stub}\n{LOW}\n{BOX}", [], []),
    ],
)
def test_the_stub_gives_its_code_and_overwrites_nothing(today, above, edit, below, at_the_end):
    notebook = notebook_of(today, {"q": edit(today.released[1].source)})
    prompt, stub, test = notebook["cells"]
    cells = [prompt, *above, stub, *below, test, *at_the_end]
    notebook["cells"] = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    repaired = checked_repair({"ps1.ipynb": encoded(notebook)}, [today])
    assert score(repaired) == 1
    assert repaired.repairs
