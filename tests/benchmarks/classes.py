"""Simulated classes to time. No two submissions have the same code."""

import random

from IPython.core.pylabtools import print_figure
from matplotlib.figure import Figure
from msgspec.structs import replace

from autograder.notebooks.cells import write_notebook
from autograder.releasing.edits import mutants
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import write_files
from tests.courses import answer, given, graded, prose, solved, write_source
from tests.shipped import copy_bare, correct_answers, key_answers

WRONG_SHARE = 0.15

# A signature, right answers (the key first), a wrong one, a visible test and a hidden test.
QUESTIONS = [
    (
        "proportion(x)",
        ["np.mean(x)", "sum(x) / len(x)"],
        "np.sum(x)",
        "assert proportion(np.array([0, 1])) == 0.5",
        "x = rng.integers(0, 2, 200)\nassert np.isclose(proportion(x), x.mean())",
    ),
    (
        "log_likelihood(x, p)",
        ["np.sum(x * np.log(p) + (1 - x) * np.log(1 - p))", "np.log(np.where(x, p, 1 - p)).sum()"],
        "np.sum(x * np.log(p))",
        "assert np.isclose(log_likelihood(np.array([1]), 0.5), np.log(0.5))",
        "x = rng.integers(0, 2, 500)\nfor p in (0.1, 0.3, 0.8):\n"
        "    assert np.isclose(log_likelihood(x, p), np.log(np.where(x, p, 1 - p)).sum())",
    ),
    (
        "variance(x)",
        ["np.var(x)", "np.mean((x - x.mean()) ** 2)"],
        "np.var(x, ddof=1)",
        "assert variance(np.ones(3)) == 0",
        "x = rng.normal(3, 2, 50)\nnp.testing.assert_allclose(variance(x), x.var())",
    ),
    (
        "standardise(X)",
        ["(X - X.mean(0)) / X.std(0)", "(X - np.mean(X, axis=0)) / np.sqrt(np.var(X, axis=0))"],
        "(X - X.mean()) / X.std()",
        "assert standardise(np.eye(2)).shape == (2, 2)",
        "Z = standardise(rng.normal(5, 3, (100, 4)))\nnp.testing.assert_allclose(Z.std(0), 1)",
    ),
    (
        "design(x, degree)",
        ["np.vander(x, degree + 1, increasing=True)", "x[:, None] ** np.arange(degree + 1)"],
        "np.vander(x, degree + 1)",
        "assert design(np.ones(4), 2).shape == (4, 3)",
        "x = rng.normal(size=30)\nnp.testing.assert_allclose(design(x, 3)[:, 3], x**3)",
    ),
    (
        "weights(X, y)",
        ["np.linalg.solve(X.T @ X, X.T @ y)", "np.linalg.lstsq(X, y, rcond=None)[0]"],
        "np.linalg.solve(X.T @ X, X.T * y)",
        "assert np.allclose(weights(np.eye(2), np.ones(2)), 1)",
        "X, w = rng.normal(size=(100, 5)), rng.normal(size=5)\n"
        "np.testing.assert_allclose(weights(X, X @ w), w)",
    ),
]
FIGURES = {
    "variance": "plt.hist(np.random.default_rng({}).normal(size=200), bins=15)\n"
    "plt.xlabel('value'); plt.ylabel('count'); plt.show()",
    "weights": "t = np.random.default_rng({}).normal(size=40)\n"
    "plt.scatter(t, t + np.sin(t)); plt.plot(t, t, label='fit'); plt.legend(); plt.show()",
}
# Each answer and its hidden test. No cell imports matplotlib or scipy.stats.
TABLES = {
    "load": ("table = pd.read_csv('data.csv')\ntable.head()", "assert table.shape == (300, 3)"),
    "summary": (
        "summary = table.groupby('g').agg({'x': ['mean', 'std']})\nprint(table.describe())",
        "pd.testing.assert_frame_equal(summary, table.groupby('g').agg({'x': ['mean', 'std']}))",
    ),
    "p_value": (
        "def p_value(a, b):\n    return scipy.stats.ttest_ind(a, b).pvalue",
        "assert 0 < p_value(table.x, table.y) < 1",
    ),
    "counts": (
        "table.plot.scatter(x='x', y='y')\ncounts = table.g.value_counts()\nprint(counts)",
        "assert counts.sum() == 300",
    ),
}


def plain_course(root, size, figures=False, saved=False):
    """With `saved`, the figures' cells hold a picture, as they do once a student has run them."""
    imports = "import matplotlib.pyplot as plt\n" * figures + "import numpy as np"
    cells, right, wrong = [given("setup", f"{imports}\nrng = np.random.default_rng(0)")], {}, {}
    for signature, bodies, mistake, visible, hidden in QUESTIONS:
        name = signature.partition("(")[0]
        cells += [
            prose(f"ask-{name}", f"## {name}\nWrite `{signature}`, for $x_1, \\dots, x_n$."),
            answer(name, solved(signature, f"return {bodies[0]}")),
            graded(f"test_{name}", 2, visible, hidden),
        ]
        right[name] = [f"def {signature}:\n    return {body}" for body in bodies]
        wrong[name] = [f"def {signature}:\n    return {mistake}"]
        if figures and name in FIGURES:
            cells.append(answer(f"plot_{name}", FIGURES[name].format(0)))
            right[f"plot_{name}"] = wrong[f"plot_{name}"] = list(
                map(FIGURES[name].format, range(size))
            )
    write_source(root, cells)
    _submit(root, "ps1", size, right, wrong, _saved_figure() if saved else [])


def pandas_course(root, size):
    """A wrong answer here is one that was left blank."""
    cells = [given("setup", "import pandas as pd\nimport scipy")]
    for name, (code, hidden) in TABLES.items():
        cells += [answer(name, code), graded(f"test_{name}", 2, "", hidden)]
    rng = random.Random(1)
    rows = (f"{rng.choice('abc')},{rng.random()},{rng.random()}\n" for _ in range(300))
    write_source(root, cells).with_name("data.csv").write_text("g,x,y\n" + "".join(rows))
    right = {name: [code] for name, (code, _) in TABLES.items()}
    _submit(root, "ps1", size, right, {name: [""] for name in TABLES})


def shipped_course(root, size, name, *, styles=True):
    """Right answers in the tests' many styles, and mutants of the key as wrong ones."""
    copy_bare(root, [name])
    key, right = key_answers(root, name), correct_answers(root, name)
    # Changed loops and ranges may never end, and a class's time would then be the time limit's.
    wrong = {
        cell: [text for text, _ in mutants(key[cell], []) if "while" not in text] or [""]
        for cell in right
    }
    right = {cell: [key[cell], *(others if styles else [])] for cell, others in right.items()}
    _submit(root, name, size, right, wrong)


def _saved_figure():
    figure = Figure()
    figure.subplots().plot([0, 1])
    data = {"image/png": print_figure(figure, base64=True), "text/plain": repr(figure)}
    return [{"output_type": "display_data", "data": data, "metadata": {}}]


def _submit(root, name, size, right, wrong, saved=()):
    (template,) = load_assignment(open_course(root), name).templates
    rng = random.Random(8)
    for number in range(size):
        cells = []
        for cell in template.released:
            if cell.grade_id in right:
                source = rng.choice((wrong if rng.random() < WRONG_SHARE else right)[cell.grade_id])
                cell = replace(cell, source=f"{source}\n\nattempt_{number} = {rng.random()}")
                if cell.grade_id.startswith("plot_"):
                    cell = replace(cell, outputs=saved)
            elif cell.is_answer:
                cell = replace(cell, source=f"Simulated answer {number}, with $x^{{{number}}}$.")
            cells.append(cell)
        notebook = write_notebook(cells, template.metadata)
        write_files(
            root / "submitted" / f"simulated-{number:04}" / name, {f"{name}.ipynb": notebook}
        )
