"""Stands in for the visible tests, which `mle-course release` puts beside each released notebook.

Beside a source notebook and during grading, the hidden test tries the public examples itself.
The grader puts a copy of this file beside each notebook, so it imports nothing of ours.
"""

import os
from pathlib import Path

_SIGNS_OF_A_COURSE = ("course.toml", "nbgrader_config.py", "gradebook.db", "source")


def selfcheck(name: str | None = None) -> None:
    """Do nothing, and say so to a student whose notebook has strayed from its own checks."""
    here = Path.cwd()
    if "NBGRADER_EXECUTION" in os.environ or Path(__file__).resolve().parents[1] == here.resolve():
        return
    if not any((root / sign).exists() for root in here.parents for sign in _SIGNS_OF_A_COURSE):
        print(
            "Nothing was checked: the assignment's `selfcheck.py` is not beside this notebook. "
            "Move the notebook back beside it, and restart the kernel."
        )


def __getattr__(name: str) -> None:
    if name == "own_numbers":
        raise ImportError("`own_numbers` needs an Autograded answer cell with the id `my_id`.")
    raise AttributeError(name)
