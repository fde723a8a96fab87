"""`mle-course release`."""

from typing import Annotated

import typer

from autograder.commands.console import assignment_argument, say


def release(
    assignment: Annotated[
        str | None, assignment_argument("[ASSIGNMENT]", "All of them, if left out.")
    ] = None,
) -> None:
    """Audit the tests, then write the students' version to release/."""
    from autograder.releasing.audited_release import release_assignments
    from autograder.workspace.course import open_course

    course = open_course()
    names = [course.find_assignment(assignment)] if assignment else course.assignments()
    refused = False
    for result in release_assignments(course, names):
        if result.faults:
            refused = True
            say(
                f"{result.assignment} was refused; any earlier release is unchanged:",
                err=True,
            )
        else:
            folder = course.folder("release", result.assignment)
            say(f"{result.assignment} passed the audit, and is in {folder}")
        for line in (*result.faults, *result.notes):
            say(f"  {line}", err=bool(result.faults))
    raise typer.Exit(int(refused))
