"""`mle-course refresh`."""

from itertools import chain
from typing import Annotated

import typer

from autograder.commands.console import say
from autograder.errors import CourseError
from autograder.wording import count


def refresh(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="One week's lecture and assignment. Default: all."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Run unchanged lectures too.")] = False,
) -> None:
    """Run the changed lectures, store their outputs, and check the solutions with nbval."""
    from autograder.publishing.material.refreshing import check_solutions, refresh_lectures
    from autograder.publishing.material.schedule import find_week, list_weeks
    from autograder.workspace.course import open_course

    course = open_course()
    weeks = list_weeks(course)
    chosen = [find_week(weeks, name)] if name else weeks
    failures = 0
    for outcome in chain(
        refresh_lectures(course, chosen, force=force), check_solutions(course, chosen)
    ):
        failed = isinstance(outcome, CourseError)
        failures += failed
        say(str(outcome), err=failed)
    if failures:
        raise CourseError(f"{count(failures, 'notebook')} failed, as shown above.")
