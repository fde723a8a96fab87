"""The LMSs that are understood, each in a module of its own."""

from autograder.lms.interface import Lms
from autograder.lms.systems.canvas import Canvas
from autograder.lms.systems.moodle import Moodle


def lms_named(name: str) -> Lms:
    """The LMS whose name was stored with a collection."""
    return next((lms for lms in (Canvas(), Moodle()) if lms.name == name), Lms())
