"""`mle-course bundle`."""

import enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.commands.console import AssignmentName, say
from autograder.wording import count, points

if TYPE_CHECKING:
    from autograder.lms.bundle.manifest import Visibility


class ShowResults(enum.StrEnum):
    AT_ONCE = "at-once"
    AFTER_DUE_DATE = "after-due-date"
    AFTER_PUBLISHED = "after-published"


_VISIBILITY: "dict[ShowResults, Visibility]" = {
    ShowResults.AT_ONCE: "visible",
    ShowResults.AFTER_DUE_DATE: "after_due_date",
    ShowResults.AFTER_PUBLISHED: "after_published",
}


def bundle(
    assignment: AssignmentName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .zip file to write.")],
    show: Annotated[
        ShowResults | None,
        typer.Option(
            case_sensitive=False,
            help="When students see their results. Default: after-due-date, or for a quiz "
            "after-published.",
        ),
    ] = None,
    package: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Install this too; repeatable.")
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="MINUTES", help="The autograder's timeout in Gradescope.")
    ] = 10,
) -> None:
    """Write an autograder to upload to Gradescope."""
    from autograder.lms.bundle.packing import write_bundle
    from autograder.workspace.course import open_course
    from autograder.workspace.quizzes import is_quiz

    course = open_course()
    name = course.find_assignment(assignment)
    if show is None:
        show = ShowResults.AFTER_PUBLISHED if is_quiz(course, name) else ShowResults.AFTER_DUE_DATE
    outline = write_bundle(course, name, out, _VISIBILITY[show], package or (), 60 * timeout)
    say(f"Wrote {out}. It holds the answers, so give it to Gradescope alone.")
    say(f"Set the assignment's autograder points to {points(outline.automatic_points)}.")
    say(f"Its timeout must be at least {count(timeout, 'minute')}.")
    if outline.manual:
        say("Enable manual grading, and add these questions to the outline:")
    for title, worth in outline.manual:
        say(f"  {title}: {points(worth)}")
    for path in outline.left_out:
        say(f"Not in the bundle: {path}, of `readable`. If it is needed, put it in the course.")
    for line in outline.unpinned:
        say(f"Not pinned: {line}. To fix its version, add --package NAME==VERSION.")
