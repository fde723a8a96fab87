"""Installed as the package `selfcheck`, so that a source folder needs no copy of the stand-in.

pyproject.toml moves this file there. The stand-in itself must stay, for the grader to read.
"""

from autograder.workspace.stand_in import selfcheck

__all__ = ["selfcheck"]
