"""docs/how-to/adding-a-question.md, followed in an instructor's own copy."""

import re

import nbformat

from tests.courses import REPO, answer, grade, graded, prose, run, submit, written

NAME = "02_gaussian"


def test_the_page_can_be_followed(tmp_path):
    page = (REPO / "docs/how-to/adding-a-question.md").read_text()
    prompt, solution, test, command, fuller, essay = re.findall(r"```\w+\n(.*?)\n```", page, re.S)
    run(tmp_path, "init", "mine")
    root = tmp_path / "mine"
    path = root / "source" / NAME / f"{NAME}.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells += [
        prose("ask-robust", "## Outliers (1 point)\nWhy the median?"),
        written("robust", 1, essay),
        prose("ask", prompt),
        answer("mean_deviation", solution),
        graded("test_mean_deviation", 2, test),
    ]
    assert len(test.splitlines()) == 5
    title = notebook.cells[0]
    title.source = re.sub(r"\d+(?= points)", lambda n: str(int(n[0]) + 3), title.source, count=1)
    nbformat.write(notebook, path)
    run(root, *command.split()[1:])

    released = (root / "release" / NAME / f"{NAME}.ipynb").read_text()
    assert "mean_deviation" in released
    assert "np.median" not in released and "drags the mean" not in released
    for centre in ("mean", "median"):
        code = f"def mean_deviation(x): return abs(x - np.{centre}(x)).mean() + 2e-5"
        submit(root, centre, {"mean_deviation": code}, NAME)
    assert [question.score for question in last_questions(root)] == [0, 2]

    notebook.cells[-1].source = fuller
    nbformat.write(notebook, path)
    wrong, right = last_questions(root)
    assert (wrong.score, wrong.findings[0].mistake, right.score) == (1, "centres on the mean", 2)


def last_questions(root):
    return [scorecard.record.questions[-1] for scorecard in grade(root, NAME).scorecards.values()]
