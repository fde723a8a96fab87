"""A small assignment with every kind of cell, and simulated submissions of it as plain dicts."""

import contextlib
import io
import json
import zipfile

import nbformat
from nbformat.v4 import new_code_cell

from autograder.notebooks.cells import write_notebook
from autograder.repair.submission import repair_submission
from autograder.workspace.settings import Limits
from tests.courses import answer, given, graded, prose, solved, written

FULL = 8
ESSAY = "Because the squares are all positive."
ANSWERS = {
    "double": "def double(x):\n    twice = x + x\n    return twice",
    "spread": (
        "def spread(x):\n    centre = statistics.mean(x)\n    total = 0\n    for value in x:\n"
        "        total += (value - centre) ** 2\n    return math.sqrt(double(total) / len(x) / 2)"
    ),
    "best": "scale = 10\nbest = 0\nfor value in DATA:\n    best = max(best, scale * value)",
    "why": ESSAY,
}
WRONG_DOUBLE = "def double(x):\n    return 2 * x if x < 100 else 0"  # only its own test fails


def source_cells():
    best = "scale = 10\n### BEGIN SOLUTION\nbest = scale * max(DATA)\n### END SOLUTION"
    return [
        prose("title", "# Problem set 1\nThree short exercises on lists, and one explanation."),
        new_code_cell("import math\nimport statistics", id="imports"),
        given("setup", "DATA = [1, 2]\nDATA.append(DATA[-1] + 4)"),
        prose("ask-double", "## Doubling\nReturn twice the input."),
        answer("double", solved("double(x)", "return 2 * x")),
        graded(
            "test_double",
            1,
            "assert double(1) == 2\nassert double(0) == 0",
            "assert double(4711) == 9422",
        ),
        prose("ask-spread", "## Spread\nReturn the standard deviation of a list."),
        answer("spread", solved("spread(x)", "return statistics.pstdev(x)")),
        graded(
            "test_spread", 3, "assert math.isclose(spread([1, 3]), 1)", "assert spread([8]) == 0"
        ),
        prose("ask-best", "## The best\nSet `best` to the largest of the data, times `scale`."),
        answer("best", best),
        graded("test_best", 4, "assert best > scale", "assert best == 60"),
        prose("ask-why", "## Why\nExplain why the spread is never negative."),
        written("why", 2),
    ]


def notebook_of(template, answers=ANSWERS):
    notebook = json.loads(write_notebook(template.released, template.metadata))
    for cell in notebook["cells"]:
        cell["source"] = answers.get(grade_id(cell), cell["source"])
    return notebook


def grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def code(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}


def text(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def encoded(notebook):
    return json.dumps(notebook, indent=1).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def checked_repair(files, templates, limits=None):
    """`take_in`, and a check of all that it promises of any result."""
    repaired = repair_submission(files, templates, limits or Limits())
    assert not any("grader failed" in doubt.cause for doubt in repaired.doubts)
    for template in templates:
        if template.name not in repaired.notebooks:
            assert any(
                d.notebook == template.name and not d.unless_full_marks for d in repaired.doubts
            )
            continue
        aligned = repaired.notebooks[template.name]
        slots = [item.slot for item in aligned if item.slot is not None]
        assert slots == list(range(len(template.with_hidden_tests)))
        assert len({item.cell.id for item in aligned}) == len(aligned)
        for item in aligned:
            if item.slot is None:
                assert not item.cell.nbgrader
            else:
                original = template.with_hidden_tests[item.slot]
                assert (item.cell.cell_type, item.cell.metadata) == (
                    original.cell_type,
                    original.metadata,
                )
                assert item.cell.source == original.source or not original.is_locked
    notes = "\n".join([*repaired.repairs, *(doubt.cause for doubt in repaired.doubts)])
    assert "4711" not in notes
    notes.encode()
    return repaired


def assert_valid(aligned):
    nbformat.validate(json.loads(write_notebook([item.cell for item in aligned], {})))


def _tests_passed(repaired, name):
    """Each cell is run in turn, as nbgrader runs them."""
    namespace, passed = {}, []
    for item in repaired.notebooks.get(name, []):
        if item.cell.cell_type == "code":
            with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                exec(item.cell.source, namespace)
                if item.cell.is_test:
                    passed.append(item.cell)
    return passed


def score(repaired, name="ps1"):
    return sum(test.points for test in _tests_passed(repaired, name))


def in_review(repaired, name="ps1"):
    tests = {item.cell.grade_id for item in repaired.notebooks.get(name, []) if item.cell.is_test}
    lost = tests - {test.grade_id for test in _tests_passed(repaired, name)}
    return any(not d.unless_full_marks or lost & (d.tests or tests) for d in repaired.doubts)


def answer_to(repaired, wanted, name="ps1"):
    return next(item.cell for item in repaired.notebooks[name] if item.cell.grade_id == wanted)
