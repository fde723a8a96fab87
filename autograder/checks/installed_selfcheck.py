"""Installed as the package `selfcheck`, so that a source folder needs no copy of the stand-in.

pyproject.toml moves this file there. The stand-in itself must stay, for the grader to read.
"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.workspace import stand_in

if TYPE_CHECKING:
    import numpy as np

__all__ = ["own_numbers", "selfcheck"]


def selfcheck(name: str | None = None) -> None:
    """Check nothing. Under stock nbgrader, give the hidden test below the key's own numbers."""
    stand_in.selfcheck(name)
    namespace = sys._getframe(1).f_globals
    if name and "my_id" in namespace and os.environ.get("NBGRADER_EXECUTION") == "autograde":
        from autograder.checks.capturing import lend, take_back
        from autograder.checks.loading import key_variables

        take_back(namespace)
        lend(key_variables(name, namespace["my_id"]), namespace)


def own_numbers(my_id: object, part: str = "") -> "np.random.RandomState":
    """A generator for one student's data: the one that they get from this course's release."""
    from autograder.checks.selfcheck.seeding import generator_for
    from autograder.workspace.settings_file import settings_around

    return generator_for(settings_around(Path.cwd()).term_code, my_id, part)
