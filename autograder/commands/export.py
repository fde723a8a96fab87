"""`mle-course export`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.console import assignment_argument, listed, say


def export(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    assignment: Annotated[
        str | None,
        assignment_argument("[ASSIGNMENT]", "Leave it out for the term's totals."),
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option("--sheet", metavar="SHEET", help="The LMS's sheet, to fill in."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The sheet's column to fill.")
    ] = None,
    rescale: Annotated[
        bool | None,
        typer.Option("--rescale/--no-rescale", help="What to do if the sheet has another maximum."),
    ] = None,
    comments: Annotated[
        bool, typer.Option("--comments", help="Add the reasons for each student's marks.")
    ] = False,
    whole_sheet: Annotated[
        bool,
        typer.Option("--whole-sheet", help="Keep all rows and columns: for you, not for an LMS."),
    ] = False,
) -> None:
    """Write the marks as a table, or as the sheet that the LMS imports."""
    from autograder.lms.export_files import ExportRequest
    from autograder.lms.exporting import export_marks
    from autograder.lms.term_sheet import export_term
    from autograder.workspace.course import open_course

    course = open_course()
    request = ExportRequest(out, sheet, column, rescale, comments, whole_sheet)
    if assignment is None:
        done = export_term(course, request)
    else:
        done = export_marks(course, course.find_assignment(assignment), request)
    for heading, items in done.lists.items():
        for line in listed(heading, items):
            say(line)
    for line in done.summary:
        say(line)
    place = ""
    for number, (lms, step) in enumerate(done.steps, start=1):
        if lms != place:
            place = lms
            say(f"Next, in {lms}:")
        say(f"  {number}. {step}")
