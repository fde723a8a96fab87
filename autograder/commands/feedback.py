"""`mle-course feedback`."""

import os
import shlex
from typing import Annotated

import typer

from autograder.commands.console import AssignmentName, say
from autograder.errors import CourseError
from autograder.wording import count


def feedback(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Only this student.")] = None,
) -> None:
    """Write each student's feedback page."""
    from autograder.reporting.feedback import write_feedback
    from autograder.workspace.course import open_course
    from autograder.workspace.options import refuse_unsupported

    course = open_course()
    refuse_unsupported(course.config, "feedback")
    assignment = course.find_assignment(assignment)
    run = write_feedback(course, assignment, student)
    name = shlex.quote(assignment)
    if run.written:
        where = os.path.relpath(course.folder("feedback", assignment, student or "STUDENT"))
        say(f"Wrote feedback for {count(len(run.written), 'student')} in {where}/.")
    if run.provisional:
        say(f"Provisional, and the page says so: {_some(run.provisional)}.")
        say("Run this again once they are marked (`mle-course mark`) and any lateness is known.")
    if run.out_of_date:
        raise CourseError(
            f"No page for {_some(run.out_of_date)}: the grade is missing or out of date. "
            f"Run `mle-course grade {name}`, then this again."
        )
    if not run.written:
        raise CourseError(f"Nobody has submitted {assignment}. Run `mle-course collect` first.")


def _some(students: list[str], most: int = 8) -> str:
    others = len(students) - most
    return ", ".join(students[:most]) + (f" and {others} more" if others > 0 else "")
