"""The grader compiles plain cells, and leaves to IPython whatever would then come out otherwise."""

import pytest

from autograder.execution.parent.session import Session
from autograder.execution.protocol.messages import RunCell
from autograder.gradebook.storage.records import load_pages
from autograder.workspace.course import open_course
from tests.courses import answer, graded, run, submit, write_source

SPY = """
import codeop
compiled, usual = [], codeop.Compile.__call__
codeop.Compile.__call__ = lambda *given, **named: compiled.append(1) or usual(*given, **named)
"""


def last_result(launcher, *cells):
    with Session(launcher, {}) as session:
        replies = [session.run(RunCell(cell)) for cell in cells]
    assert [reply.error for reply in replies] == [None] * len(cells)
    return replies[-1].result


def test_a_students_process_compiles_no_plain_cell(launch):
    assert last_result(launch(), SPY, "def f(): pass", "n = len(compiled)\nn") == "0"
    assert last_result(launch(), SPY, "%time x = 1", "n = len(compiled)\nn") != "0"


@pytest.mark.parametrize(
    ("cells", "result"),
    [
        (["x = 1\nx + 1"], "2"),
        (["x = 1\nx + 1;"], None),
        (["from __future__ import annotations", "def f(x: nowhere): return x\nf(3)"], "3"),
        (["import asyncio\nawait asyncio.sleep(0, 4)"], "4"),
        (["get_ipython().ast_node_interactivity = 'last_expr_or_assign'", "x = 5"], "5"),
        (["get_ipython().run_cell('x = 6')\ny = x\ny"], "6"),
        (["def f(): pass", "import inspect\ninspect.getsource(f)"], repr("def f(): pass\n")),
        (
            [
                "rewriters = get_ipython().input_transformers_post\n"
                "rewriters.append(lambda lines: [line.replace('0', '7') for line in lines])",
                "x = 0\nx",
            ],
            "7",
        ),
    ],
)
def test_a_cell_gives_what_ipython_would(launch, cells, result):
    assert last_result(launch(), *cells) == result


def test_the_compilers_warning_goes_to_the_student_and_not_to_the_ta(tmp_path):
    write_source(tmp_path, [answer("x", "x = 1"), graded("test", 1, "assert x")])
    submit(tmp_path, "a", {"x": "x = 1\ny = x is 1"})
    assert "Warning" not in run(tmp_path, "grade", "ps1").stderr
    (output,) = load_pages(open_course(tmp_path), "ps1", "a")["ps1"][0].cell.outputs
    assert "SyntaxWarning" in output["text"]
