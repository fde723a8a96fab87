"""docs/adding-a-question.md, followed in an instructor's own copy."""

import re

import nbformat

from tests.courses import REPO, answer, grade, graded, prose, run, submit

NAME = "02_gaussian"


def test_the_page_can_be_followed(tmp_path):
    page = (REPO / "docs/adding-a-question.md").read_text()
    prompt, solution, test, command = re.findall(r"```\w+\n(.*?)\n```", page, re.DOTALL)[:4]
    run(tmp_path, "init", "mine")
    root = tmp_path / "mine"
    path = root / "source" / NAME / f"{NAME}.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells += [
        prose("ask", prompt),
        answer("mean_deviation", solution),
        graded("test_mean_deviation", 2, test),
    ]
    nbformat.write(notebook, path)
    run(root, *command.split()[1:])

    released = (root / "release" / NAME / f"{NAME}.ipynb").read_text()
    assert "mean_deviation" in released
    assert "np.median" not in released
    for centre in ("mean", "median"):
        code = f"def mean_deviation(x): return abs(x - np.{centre}(x)).mean()"
        submit(root, centre, {"mean_deviation": code}, NAME)
    wrong, right = (s.record.questions[-1] for s in grade(root, NAME).scorecards.values())
    assert (wrong.score, wrong.findings[0].mistake, right.score) == (0, "centres on the mean", 2)
