"""`mle-course explain`."""

from typing import Annotated

import typer

from autograder.commands.console import assignment_argument, say
from autograder.errors import CourseError


def explain(
    student: Annotated[
        str, typer.Argument(metavar="STUDENT", help="An id, username, address, number or name.")
    ],
    assignment: Annotated[
        str | None, assignment_argument("[ASSIGNMENT]", "The whole term, if left out.")
    ] = None,
) -> None:
    """Show how a student's total came about."""
    from autograder.gradebook.intake.people import find_students, known_people
    from autograder.gradebook.term.explaining import explain_assignment, explain_term
    from autograder.workspace.course import open_course
    from autograder.workspace.settings import suggest

    course = open_course()
    people = known_people(course, *course.assignments())
    found = find_students([student], people).get(student)
    if found is None:
        spellings = [*people, *(who.name for who in people.values() if who.name)]
        raise CourseError(f"{student!r} is no known student.{suggest(student, spellings)}")
    if assignment:
        lines = list(explain_assignment(course, course.find_assignment(assignment), found))
    else:
        lines = list(explain_term(course, found))
    say(f"{found} ({people[found].name})" if people[found].name else found)
    for line in lines:
        say(line)
