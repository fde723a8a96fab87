"""`mle-course upgrade`."""

import shlex
from typing import Annotated

import typer

from autograder.commands.console import say


def upgrade(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    even_if_out: Annotated[
        bool,
        typer.Option(
            "--even-if-out", help="Also assignments that are out, if nobody has handed one in."
        ),
    ] = False,
) -> None:
    """Bring this version's lectures and assignments into your copy, sparing your edits."""
    from autograder.publishing.setup.shipped import shipped_files, shipped_folder
    from autograder.publishing.setup.upgrading import apply_upgrade, plan_upgrade
    from autograder.workspace.course import open_course

    course = open_course()
    if course.root == shipped_folder().resolve():
        say("This folder is where mle-course takes its lectures from, so it is up to date.")
        return
    plan = plan_upgrade(course, shipped_files(), even_if_out=even_if_out)
    backup = None if dry_run else apply_upgrade(course, plan)
    brought = [item for item in plan.items if not item.why_left]
    left = [item for item in plan.items if item.why_left]
    if not plan.items:
        say("Your course is up to date.")
    if brought:
        say("Would bring in:" if dry_run else "Brought in:")
        for item in brought:
            say(f"  {item.name} (new)" if item.is_new else f"  {item.name}")
    if left:
        say("Left as it is, though ours is newer:")
        for item in left:
            say(f"  {item.name}: {item.why_left}")
        say("To compare with ours, make a fresh copy with `mle-course init DIR`.")
    if backup:
        say(f"The files that were replaced are in {backup.relative_to(course.root)}.")
    if not dry_run and (names := [item.assignment for item in brought if item.assignment]):
        say("Next, before you publish:")
        if len(names) == len(course.assignments()):
            say("  mle-course release")
        else:
            for name in names:
                say(f"  mle-course release {shlex.quote(name)}")
