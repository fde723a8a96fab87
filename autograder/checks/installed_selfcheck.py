"""Installed as the package `selfcheck`, so that a source folder needs no copy of the stand-in.

pyproject.toml moves this file there. The stand-in itself must stay, for the grader to read.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from autograder.workspace.stand_in import selfcheck

if TYPE_CHECKING:
    import numpy as np

__all__ = ["own_numbers", "selfcheck"]


def own_numbers(my_id: object, part: str = "") -> "np.random.RandomState":
    """A generator for one student's data: the one that they get from this course's release."""
    from autograder.checks.selfcheck.seeding import generator_for
    from autograder.workspace.settings_file import settings_around

    return generator_for(settings_around(Path.cwd()).term_code, my_id, part)
