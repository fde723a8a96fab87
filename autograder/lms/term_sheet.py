"""The term's marks as a table: a row for each student, and a column for each assignment."""

from collections.abc import Iterator

from autograder.errors import CourseError
from autograder.gradebook.intake.people import known_people
from autograder.gradebook.students.identity import Identity, hub_namesakes
from autograder.gradebook.term.quiz_windows import why_scores_wait
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.term_totals import TermTotal, term_totals
from autograder.lms.export_files import Export, ExportRequest, refuse_to_replace, write_export
from autograder.wording import count
from autograder.workspace.course import Course
from autograder.workspace.table import Value, new_file

BEFORE = ("student", "name", "email")
AFTER = ("total", "out_of", "percent", "late_days_left", "note")


def export_term(course: Course, request: ExportRequest) -> Export:
    """Write a row for everyone whom a roster, a download or the gradebook has named."""
    if request != ExportRequest(request.out):
        raise CourseError("The term's totals take only --out. For the rest, name an assignment.")
    refuse_to_replace(course, request.out)
    people = known_people(course, *course.assignments())
    students = sorted(people.keys() - course.excluded_students)
    found = term_totals(Term(course, students), students)
    if not found.assignments or not students:
        raise CourseError("Nothing has been handed in yet. Run `mle-course collect` first.")
    headings = [f"{n} (assignment)" if n in (*BEFORE, *AFTER) else n for n in found.assignments]
    rows: list[list[Value]] = [[*BEFORE, *headings, *AFTER]]
    lists: dict[str, list[str]] = {"Not submitted, so counted as 0": [], "Left blank": []}
    for student, total in found.students.items():
        rows.append(_row(student, people[student], total))
        for mark in total.marks:
            if mark.unsettled:
                lists["Left blank"].append(f"{student}, {mark.assignment}: {mark.unsettled}")
            elif mark.total is None and not mark.excused:
                lists["Not submitted, so counted as 0"].append(f"{student}, {mark.assignment}")
    pairs = {tuple(sorted(pair)) for pair in hub_namesakes(people).items()}
    lists["Perhaps one student with two rows; if so, move their work in submitted/ to one id"] = [
        " and ".join(pair) for pair in sorted(pairs)
    ]
    warnings = list(found.warnings)
    waiting = {name: why_scores_wait(course, name) for name in course.assignments()}
    warnings += [f"Left out: {cause}" for cause in waiting.values() if cause]
    if later := [name for name in waiting if name not in found.assignments and not waiting[name]]:
        warnings.append(f"Left out, as neither due nor collected: {', '.join(later)}.")
    complete = sum(total.total is not None for total in found.students.values())
    write_export(course, request.out, new_file(rows, request.out))
    written = f"{complete} of {count(len(found.students), 'student')}"
    summary = f"Wrote the term's marks to {request.out}, with a total for {written}."
    return Export(lists, [*warnings, summary])


def _row(student: str, who: Identity, total: TermTotal) -> list[Value]:
    marks: list[Value] = ["EX" if mark.excused else mark.points for mark in total.marks]
    out_of = None if total.total is None else total.out_of
    numbers = total.total, out_of, total.percent, total.late_days_left
    return [student, who.name, who.email, *marks, *numbers, "; ".join(_notes(total))]


def _notes(total: TermTotal) -> Iterator[str]:
    for mark in total.marks:
        if mark.unsettled:
            yield f"{mark.assignment} unsettled"
        elif mark.total is None and not mark.excused:
            yield f"{mark.assignment} not submitted"
        if mark.dropped and total.total is not None:
            yield f"{mark.assignment} dropped"
