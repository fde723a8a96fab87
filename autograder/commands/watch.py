"""`mle-course watch`."""

import signal
import sys
import threading
import time
from typing import Annotated

import typer

from autograder.commands.console import assignment_argument, say
from autograder.errors import CourseError


def watch(
    assignments: Annotated[
        list[str] | None,
        assignment_argument("[ASSIGNMENT]...", "All that are released, if left out."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Submissions at a time. [default: one a core]")
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Run students' code with all of your rights.")
    ] = False,
) -> None:
    """Grade each submission to nbgrader's exchange as it comes, and send its score back."""
    if sys.platform == "win32":
        raise CourseError("nbgrader's exchange does not run on Windows. Use WSL2, or Linux.")
    from autograder.batch.graders import Options
    from autograder.watching.watcher import Watcher
    from autograder.workspace.course import open_course

    course = open_course()
    names = [course.find_assignment(typed) for typed in assignments or ()]
    stop = threading.Event()

    def ask_to_stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second one ends it at once, and loses nothing.
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask_to_stop)
    options = Options(jobs, confined=not unconfined)
    Watcher(course, names, options, lambda line: say(f"{time.strftime('%X')} {line}")).run(stop)
