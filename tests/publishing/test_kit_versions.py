"""Students run our checks too, so the kit must not allow a version that the project rules out."""

import tomllib

from autograder.publishing.kit import _PACKAGES
from tests.courses import REPO


def test_the_kit_has_the_lower_bounds_that_the_project_tests():
    project = tomllib.loads((REPO / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # JupyterLab is the exception: the project gets it through nbgrader.
    assert set(_PACKAGES) - set(project["dependencies"]) == {"jupyterlab>=4.2"}
