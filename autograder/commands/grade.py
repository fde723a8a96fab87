"""`mle-course grade`."""

import contextlib
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder.commands.console import AssignmentName, say
from autograder.wording import count, points

if TYPE_CHECKING:
    from autograder.batch.class_loop import ClassResult
    from autograder.gradebook.term.scorecards import Scorecard


def grade(
    assignment: AssignmentName,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Submissions at a time. [default: one a core]")
    ] = None,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Grade only this student; repeatable.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and store nothing.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Grade again what is up to date, too.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Run students' code with all of your rights.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Grade the submissions that are new or out of date."""
    started = time.monotonic()
    from autograder.batch.class_loop import grade_class
    from autograder.batch.graders import Options
    from autograder.workspace.course import open_course

    options = Options(jobs, student or (), dry_run, not unconfined, scheduler, force=force)
    # A config or a hidden test may print, and standard output is for the result alone.
    with contextlib.redirect_stdout(sys.stderr), progress_bar() as progress:
        course = open_course()
        name = course.find_assignment(assignment)
        result = grade_class(course, name, options, progress)
    for line in summary(name, result, time.monotonic() - started):
        say(line, err=as_json)
    is_final = all(scorecard.final for scorecard in result.counting)
    marking = "" if is_final else f"mle-course mark {name}, then "
    closing = f"Next: {marking}mle-course feedback {name}"
    say("A dry run: nothing was stored." if dry_run else closing, err=as_json)
    if as_json:
        chosen = [s for s in result.scorecards.values() if s.record or not student]
        print(json.dumps({"assignment": name, "submissions": list(map(_row, chosen))}, indent=1))


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with how many are done, and of how many. Only a terminal sees it."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import console, progress

    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Grading", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _row(scorecard: "Scorecard") -> dict[str, Any]:
    record = scorecard.record if scorecard.current else None
    return {
        "student": scorecard.student,
        "status": "graded" if record and not scorecard.review else "review",
        "score": record.score if record else None,
        "max_score": scorecard.max_score,
        "notes": scorecard.notes if record else ["Out of date: run `grade` for this student."],
    }


def summary(name: str, result: "ClassResult", seconds: float) -> Iterator[str]:
    """What to tell the TA after a run, line by line."""
    yield from result.notes
    if result.changes:
        yield "Changed scores:"
        for change in result.changes:
            yield (
                f"  {change.student}: {change.grade_id} "
                f"{points(change.before)} -> {points(change.after)}"
            )
    current = [scorecard for scorecard in result.scorecards.values() if scorecard.current]
    review = [scorecard for scorecard in result.counting if scorecard.current and scorecard.review]
    graded = set(result.graded)
    noted = [s for s in current if s.notes and not s.review and s.student in graded]
    for heading, scorecards in (("Notes:", noted), ("To review:", review)):
        if scorecards:
            yield heading
        yield from (f"  {s.student}: {note}" for s in scorecards for note in s.notes)

    yield (
        f"{name}: graded {count(len(graded), 'submission')} in {seconds:.1f} s; "
        f"{len(current) - len(graded)} already up to date."
    )
    if stale := len(result.scorecards) - len(current):
        yield f"{stale} not graded or out of date."
    if scores := [s.record.score or 0 for s in current if s.record and not s.review]:
        questions = current[0].record.questions if current[0].record else []
        yield (
            f"Automatic score: median {statistics.median(scores):g} of "
            f"{sum(question.points for question in questions if question.automatic):g}, "
            f"from {min(scores):g} to {max(scores):g}."
        )
    unmarked = sum(s.unmarked for s in result.counting if s.current and not s.review)
    yield f"{len(review)} to review; {unmarked} to mark."
