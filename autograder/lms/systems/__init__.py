"""The LMSs that are understood. To add one, subclass `Lms` in a new module and list it here."""

from autograder.lms.interface import Lms
from autograder.lms.systems.blackboard import Blackboard
from autograder.lms.systems.brightspace import Brightspace
from autograder.lms.systems.canvas import Canvas
from autograder.lms.systems.gradescope import Gradescope
from autograder.lms.systems.moodle import Moodle
from autograder.lms.systems.no_lms import Plain

SYSTEMS: tuple[Lms, ...] = (Gradescope(), Moodle(), Blackboard(), Brightspace(), Canvas())
"""In the order in which they are tried. Canvas is last, as others' names can pass for its own."""

PLAIN = Plain()
"""Reads the downloads and sheets that no LMS recognises."""


def lms_named(name: str) -> Lms:
    """The LMS whose name was stored with a collection."""
    return next((lms for lms in SYSTEMS if lms.name == name), PLAIN)
