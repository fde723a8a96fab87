"""`mle-course solutions`."""

import os

from autograder.commands.console import AssignmentName, say


def solutions(assignment: AssignmentName) -> None:
    """Write the model answers to solution/, without hidden tests or marking schemes."""
    from autograder.releasing.model_answers import write_solutions
    from autograder.workspace.course import open_course

    course = open_course()
    folder = write_solutions(course, course.find_assignment(assignment))
    say(f"The model answers are in {os.path.relpath(folder)}/. Share it after the last deadline.")
