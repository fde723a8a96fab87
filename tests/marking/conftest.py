import shutil

import pytest

from tests.courses import (
    answer,
    grade,
    graded,
    judged_cells,
    prose,
    solved,
    submit,
    write_judged_source,
    written,
)
from tests.marking.desks import desk_in_thread

MODEL = """=== BEGIN SOLUTION ===
The mean is fitted, and $\\bar x$ is closer to the data than $\\mu$.
=== BEGIN MARK SCHEME ===
- 1 point: names the bias. Accept "too small".
- 0.5 points: gives the factor.
- 0.5 points: says why.
Take off 0.5 points if it has no units.
=== END MARK SCHEME ===
=== END SOLUTION ==="""
RIGHT = "def variance(x):\n    return np.var(x)"
HOSTILE = '<img src=x onerror="alert(1)"><script>alert(2)</script> [go](javascript:alert(3)) a<b'
CLASS = {
    "ada": {"why": "It is biased low.", "variance": RIGHT},
    "bob": {"why": "Because.", "variance": "def variance(x):\n    return np.ptp(x) ** 2"},
    "cat": {"why": "Because.", "variance": "def variance(v):\n    return (max(v) - min(v)) ** 2"},
    "dan": {"variance": "def variance(x):\n    return np.var(x, ddof=1)"},
    "eve": {"why": HOSTILE, "variance": RIGHT},
    "fay": {"why": "By $(n-1)/n$.", "variance": RIGHT, "double": "import no_such_package"},
}


@pytest.fixture(scope="session")
def graded_class(tmp_path_factory):
    """Two identical written answers, a blank one, two of equal behaviour, and two reviews."""
    root = tmp_path_factory.mktemp("class")
    cells = [
        *judged_cells(),
        answer("double", solved("double(x)", "return 2 * x")),
        graded("test_double", 1, "assert double(2) == 4"),
        prose("ask", "## Why\nWhy is the estimate too small?"),
        written("why", 2, MODEL),
    ]
    write_judged_source(root, cells)
    for student, answers in CLASS.items():
        submit(root, student, {"double": "double = lambda x: 2 * x"} | answers)
    submit(root, "gus").write_text('{"cells": [')
    (root / "submitted/ada/ps1/page.html").write_text("<script>alert(4)</script>")
    (root / "submitted/ada/ps1/link.txt").symlink_to(root / "source/ps1/ps1.ipynb")
    grade(root)
    return root


@pytest.fixture
def root(graded_class, tmp_path):
    return shutil.copytree(graded_class, tmp_path / "course", symlinks=True)


@pytest.fixture
def markers(root):
    with desk_in_thread(root) as found:
        yield found
