"""Marks and feedback, in the files that go back to the LMS."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.attempts import load_histories
from autograder.gradebook.database import reading
from autograder.gradebook.facts import Collected, facts_by_assignment
from autograder.gradebook.identity import Identity
from autograder.gradebook.people import known_people
from autograder.gradebook.totals import Total, show_in_formgrader, totals
from autograder.lms.filling import choose_column, fill, scale_for
from autograder.lms.plain_sheet import plain_rows
from autograder.lms.sheets import read_sheet
from autograder.lms.systems import lms_named
from autograder.wording import count
from autograder.workspace import table
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import replace_file

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx")


@dataclass(frozen=True)
class ExportRequest:
    """The options of `mle-course export`."""

    out: Path
    sheet: Path | None = None
    column: str | None = None
    rescale: bool | None = None  # None: ask, if the maxima differ


@dataclass
class Export:
    """What to tell the TA."""

    lists: dict[str, list[str]] = field(default_factory=dict)  # of students, by heading
    summary: list[str] = field(default_factory=list)


def export_marks(course: Course, name: str, request: ExportRequest) -> Export:
    """Write an assignment's marks, and a zip of feedback if its LMS takes one."""
    _check(request)
    assignment = load_assignment(course, name)
    everyone, warnings = totals(course, assignment)
    if not any(total.scorecard.record for total in everyone.values()):
        step = f"grade {name}" if everyone else f"collect {name} ZIP_OR_DIR"
        raise CourseError(f"Nothing of {name} has been graded. Run `mle-course {step}` first.")
    source = _sources(course)[name]
    people = known_people(course, name)
    points = {
        (template.name, cell.grade_id): cell.points
        for template in assignment.templates
        for cell in template.with_hidden_tests
        if cell.carries_points
    }
    held = [f"{s}: {t.state}. {t.cause}" for s, t in everyone.items() if t.points is None]
    late = [
        f"{s}: {t.late.description}"
        for s, t in everyone.items()
        if t.points is not None and t.late.description
    ]
    done = Export({"Late": late, "Left blank": held}, warnings)
    if request.sheet:
        maximum = sum(points.values())
        content = _filled(course, name, request, request.sheet, everyone, people, maximum, done)
    else:
        absent = sorted(source.roster.keys() - everyone.keys())
        rows = plain_rows(points, everyone, absent, people, course.settings.zone)
        content = table.new_file(rows, request.out)
        done.lists["Not submitted, so left blank"] = absent
        done.summary.append(f"Wrote {count(len(everyone) - len(held), 'total')} to {request.out}.")
    show_in_formgrader(course, name, everyone)
    replace_file(request.out, content)
    if lms_named(source.lms).feedback_upload:
        _pack(course, assignment, everyone, source, request.out, done)
    return done


def _sources(course: Course) -> dict[str, Collected]:
    with reading(course) as db:
        found = facts_by_assignment(db, Collected)
    return {name: found.get(name, Collected()) for name in course.assignments()}


def _check(request: ExportRequest) -> None:
    out = request.out
    if not request.sheet and (request.column or request.rescale is not None):
        raise CourseError("--column and --rescale are for an LMS's sheet. Give it with --sheet.")
    if out.is_dir() or (out.exists() and out.suffix.lower() not in _TABLE_SUFFIXES):
        raise CourseError(f"--out {out} is there already, and is no table. Name a .csv file.")


def _filled(
    course: Course,
    name: str,
    request: ExportRequest,
    path: Path,
    everyone: Mapping[str, Total],
    people: Mapping[str, Identity],
    maximum: float,
    done: Export,
) -> bytes:
    sheet = read_sheet(path, name)
    titles = {other: [other, source.title] for other, source in _sources(course).items()}
    own = titles.pop(name)
    column = choose_column(sheet, request.column, own, [t for ts in titles.values() for t in ts])
    scale = scale_for(sheet, column, maximum, request.rescale)
    filling = fill(sheet, column, everyone, people, scale)
    if not filling.rows:
        raise CourseError(
            f"Nobody who submitted {name}, such as {min(everyone)}, is on {path}. Give this "
            "class's sheet with its names, from the LMS that the download came from."
        )
    done.lists |= {
        "Left as the sheet had them": filling.kept,
        "Changed from what the sheet had": filling.changed,
        "On the sheet with no submission found, so left as they were": filling.no_submission,
        "Not found on the sheet for sure, so enter them by hand": filling.no_row,
    }
    done.summary.append(
        f"Wrote {count(len(filling.edits), 'mark')} out of {maximum * scale:g} in column "
        f"{column.heading!r} of {request.out}."
    )
    return table.filled(sheet.table, filling.edits, request.out)


def _pack(
    course: Course,
    assignment: Assignment,
    everyone: Mapping[str, Total],
    source: Collected,
    out: Path,
    done: Export,
) -> None:
    from autograder.lms.feedback_zip import addresses, pack_feedback

    lms = lms_named(source.lms)
    path = out.with_name(f"{out.stem}-feedback.zip")
    with reading(course) as db:
        address_of = addresses(load_histories(db, assignment.name))
    packed, unaddressed = pack_feedback(course, assignment, everyone, lms, address_of, path)
    done.lists[f"{lms.name} cannot take their feedback in bulk, so send it yourself"] = unaddressed
    if packed:
        done.summary.append(
            f"Packed feedback for {count(len(packed), 'submission')} in {path}, "
            f"for {lms.name}: {lms.feedback_upload}."
        )
