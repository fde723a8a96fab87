"""`mle-course status`."""

import shlex
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from autograder.commands.console import assignment_argument, listed, say

if TYPE_CHECKING:
    from autograder.gradebook.term.totals import Total
    from autograder.workspace.course import Course

_HEADINGS: tuple[str, ...] = ("assignment", "submitted", "graded", "in review", "unmarked", "next")


def status(
    assignment: Annotated[
        str | None,
        assignment_argument("[ASSIGNMENT]", "Show only this one, and who is waiting."),
    ] = None,
) -> None:
    """Show how far each assignment has come, and what to run next."""
    from autograder.workspace.course import open_course

    course = open_course()
    names = [course.find_assignment(assignment)] if assignment else course.assignments()
    found: dict[str, tuple[dict[str, Total], list[str]]] = {}
    if collected := [name for name in names if course.students(name)]:
        from autograder.gradebook.term.totals import totals_by_assignment

        found = totals_by_assignment(course, collected)
    rows, notes = [_HEADINGS], []
    for name in names:
        everyone, warnings = found.get(name, ({}, []))
        notes += [f"{name}: {warning}" for warning in warnings]
        states = Counter(total.state for total in everyone.values())
        graded = len(everyone) - states["out of date"]
        numbers = len(everyone), graded, states["in review"], states["unmarked"]
        rows.append((name, *map(str, numbers), _next_step(course, name, everyone)))
        if assignment:
            waiting = [f"{s}: {t.state}. {t.cause}" for s, t in everyone.items() if t.cause]
            notes += listed("Not final", waiting)
    width = max(len(row[0]) for row in rows)
    for name, *cells, step in rows:
        padded = (cell.rjust(len(h)) for cell, h in zip(cells, _HEADINGS[1:], strict=False))
        say("  ".join([name.ljust(width), *padded, step]))
    for note in notes:
        say(note)


def _next_step(course: "Course", name: str, everyone: "dict[str, Total]") -> str:
    states, quoted = {total.state for total in everyone.values()}, shlex.quote(name)
    if not everyone and not course.folder("release", name).is_dir():
        return f"mle-course release {quoted}"
    if not everyone:
        return f"mle-course collect {quoted} ZIP_OR_DIR"
    if "out of date" in states:
        return f"mle-course grade {quoted}"
    if states & {"in review", "unmarked"}:
        return f"mle-course mark {quoted}"
    if "attempt undecided" in states:
        return f"say which attempts count: see mle-course status {quoted}"
    if "time unknown" in states:
        return f"add the missing times: see mle-course status {quoted}"
    from autograder.gradebook.term.quiz_windows import why_scores_wait
    from autograder.reporting.page_check import pages_are_current

    if cause := why_scores_wait(course, name):
        return f"wait: {cause}"
    if not pages_are_current(course, name, everyone):
        return f"mle-course feedback {quoted}"
    return f"mle-course export {quoted} --out FILE"
