"""`mle-course init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.console import say


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    last_term: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="COURSE",
            exists=True,
            file_okay=False,
            help="Start a new term from this course: its content and rules, with a new seed, and "
            "no students or dates.",
        ),
    ] = None,
) -> None:
    """Make your own copy of the course, ready to edit and publish."""
    from autograder.publishing.setup.starter import create_course, start_new_term
    from autograder.workspace.course import open_course

    if last_term:
        notes = start_new_term(folder, open_course(last_term))
        say(f"The new term is in {folder}, with a new seed, and no students or dates.")
        for note in notes:
            say(note)
    else:
        create_course(folder)
        say(f"Your course is in {folder}. It holds the answers, so keep it private.")
    say("Set its title and dates in course.toml. Until a week has a release date, all are out.")
    say("A quiz stays back until it has dates, and needs `mle-course release` for your seed.")
    say(f"  cd {shlex.quote(str(folder))}")
    if last_term:
        say("  mle-course upgrade   # for our newer lectures and assignments, if you want them")
        say("  mle-course release")
    say("  mle-course publish --out public")
