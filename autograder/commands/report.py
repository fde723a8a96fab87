"""`mle-course report`."""

import os
from typing import Annotated

import typer

from autograder.commands.console import AssignmentName, say


def report(
    assignment: AssignmentName,
    pass_mark: Annotated[
        float,
        typer.Option(metavar="PERCENT", min=0, max=100, help="Below this, a student is failing."),
    ] = 50,
) -> None:
    """Write one page on how the class did."""
    from autograder.reporting.report import write_report
    from autograder.workspace.course import open_course

    course = open_course()
    path = write_report(course, course.find_assignment(assignment), pass_mark)
    say(f"Wrote {os.path.relpath(path)}. It names students, so it is for staff only.")
