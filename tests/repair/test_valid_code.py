"""Valid code is never dropped or rewritten, however much it looks like something else."""

import pytest

from autograder.notebooks.cells import Cell, Template
from autograder.repair.log import Log
from autograder.repair.offline import switch_off_online_lines
from autograder.repair.working_copy import WorkingCopy
from autograder.repair.written_answers import gather_written_answers

ESSAY = Cell(
    "markdown", "YOUR ANSWER HERE", metadata={"nbgrader": {"solution": True, "grade_id": "why"}}
)


def beside_a_blank_essay(source):
    template = Template(
        "ps1", with_solutions=[ESSAY], with_hidden_tests=[ESSAY], released=[ESSAY], metadata={}
    )
    working = WorkingCopy(template, {}, Log("ps1"), [ESSAY], [[], [Cell("code", source)]])
    switch_off_online_lines(working)
    gather_written_answers(working)
    return [cell.source for cell in working.own_code()], working.cells[0].source


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    return 1\ny = %time f()",
        "files = !ls",
        "  x = 1\n  y = 2",
        'HELP = """\npip install numpy\n!wget a\n%matplotlib qt\n"""',
        '%time x = 1\nHELP = """\n    !pip install numpy\n"""',
        "%%writefile notes.txt\npip install numpy",
        "!echo pip install numpy",
        "print('the fit gives us', fit())",
        "os.chdir('/contents')",
        pytest.param(f"data = {[1] * 20_000}", id="pasted data"),
        pytest.param("!ls\n" * 200 + "x = 1", id="many commands"),
    ],
)
def test_code_stays_as_it_is(source):
    assert beside_a_blank_essay(source) == ([source], ESSAY.source)


@pytest.mark.parametrize(
    "source",
    [
        "The estimate is biased.",
        "Could it be any other way?",
        "%%markdown\nIt is biased.",
        "print('It is biased, I think.')",
    ],
)
def test_prose_in_a_code_cell_is_the_answer(source):
    assert beside_a_blank_essay(source) == ([], source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("pip install a\nx = 1", "# pip install a\nx = 1"),
        ("if x:\n  !pip -q install \\\n   a", "if x:\n  pass  # !pip -q install \\\n  #  a"),
        ("%%capture\n!git clone a", "%%capture\n# !git clone a"),
        ("%%bash\npip install a\nls", "%%bash\n: # pip install a\nls"),
        ("cd /content/drive", "# cd /content/drive"),
        ("os.system('pip install a')", "# os.system('pip install a')"),
        ("subprocess.run(['pip', 'install'])", "# subprocess.run(['pip', 'install'])"),
        ("from google import colab\ncolab.f()", "# from google import colab\n# colab.f()"),
    ],
)
def test_online_lines_become_comments(source, expected):
    assert beside_a_blank_essay(f"{source}\ny = 2")[0] == [f"{expected}\ny = 2"]
