"""Marks and feedback, in the files that go back to the LMS."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.intake.people import known_people
from autograder.gradebook.opening.database import reading
from autograder.gradebook.opening.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.storage.facts import Collected, facts_by_assignment
from autograder.gradebook.storage.records import graded_students
from autograder.gradebook.students.attempts import load_histories
from autograder.gradebook.students.teams import teams_by_member
from autograder.gradebook.term.moved_days import note_export
from autograder.gradebook.term.quiz_windows import require_closed
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.totals import Total, show_in_formgrader, totals_in
from autograder.lms.columns import Column
from autograder.lms.due_dates import remember_due_dates
from autograder.lms.export_files import refuse_to_replace, write_export
from autograder.lms.filling import (
    EXCUSED,
    Filling,
    add_comments,
    choose_column,
    fill,
    match_rows,
    part_to_upload,
    restate_for_import,
    scale_for,
)
from autograder.lms.interface import Lms, Upload
from autograder.lms.plain_sheet import plain_rows
from autograder.lms.sheets import Row, Sheet, read_sheet
from autograder.lms.standing import remember_excuses, remember_uncollected
from autograder.lms.systems import lms_named
from autograder.lms.term_sheet import term_sheet
from autograder.notebooks.cells import QuestionKey
from autograder.wording import count
from autograder.workspace import table
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course

Totals = dict[str, Total]


@dataclass(frozen=True)
class ExportRequest:
    """The options of `mle-course export`."""

    out: Path
    sheet: Path | None = None
    column: str | None = None
    rescale: bool | None = None  # None: ask, if the maxima differ
    comments: bool = False
    whole_sheet: bool = False

    @property
    def feedback_zip(self) -> Path:
        return self.out.with_name(f"{self.out.stem}-feedback.zip")


@dataclass
class Export:
    """What to tell the TA."""

    lists: dict[str, list[str]] = field(default_factory=dict)  # of students, by heading
    summary: list[str] = field(default_factory=list)
    steps: list[tuple[str, str]] = field(default_factory=list)  # where, and what to do there


@dataclass(frozen=True)
class _Target:
    """Where in an LMS's sheet the marks go."""

    sheet: Sheet
    column: Column
    scale: float
    rows_of: dict[str, list[Row]]  # by student


def export_marks(course: Course, name: str, request: ExportRequest) -> Export:
    """Write an assignment's marks, and a zip of feedback if its LMS takes one."""
    require_closed(course, name)
    lms = lms_named(_sources(course)[name].lms)
    _check(course, request, lms)
    assignment = load_assignment(course, name)
    students = _require_graded(course, name)
    done = Export({"Late": [], "Left blank": []})
    sheet = read_sheet(request.sheet, name) if request.sheet else None
    # This comes first, since the totals depend on the due dates that the sheet gives.
    target = _take_sheet(course, assignment, request, sheet, students, done) if sheet else None
    require_closed(course, name)  # Those dates may keep a window open.
    term = Term(course, students)
    everyone, done.summary = totals_in(term, assignment, students)
    if target:
        content = _filled_sheet(course, assignment, request, target, everyone, done)
    else:
        content = _plain_table(course, assignment, request, everyone, done)
    for student, total in everyone.items():
        if total.points is None:
            done.lists["Left blank"].append(f"{student}: {total.state}. {total.cause}")
        elif total.late.description:
            done.lists["Late"].append(f"{student}: {total.late.description}")
    show_in_formgrader(course, name, everyone)
    write_export(course, request.out, content)
    done.summary += note_export(term, name, everyone)
    if lms.takes_feedback and _pack(course, assignment, everyone, lms, request.feedback_zip, done):
        has_own_sheet = sheet is not None and sheet.lms.name == lms.name
        for step in lms.feedback_steps(request.feedback_zip, has_own_sheet=has_own_sheet):
            done.steps.append((lms.name, step))
    return done


def export_term(course: Course, request: ExportRequest) -> Export:
    """Write each student's marks and total for the term."""
    if request != ExportRequest(request.out):
        raise CourseError("The term's totals take only --out. For the rest, name an assignment.")
    refuse_to_replace(course, request.out)
    sheet = term_sheet(course)
    write_export(course, request.out, table.new_file(sheet.rows, request.out))
    totals_written = f"{sheet.complete} of {count(len(sheet.rows) - 1, 'student')}"
    summary = f"Wrote the term's marks to {request.out}, with a total for {totals_written}."
    return Export(sheet.lists, [*sheet.warnings, summary])


def _require_graded(course: Course, name: str) -> list[str]:
    """Those who have submitted, of whom some must have been graded."""
    students = course.students(name)
    with reading(course) as db:
        refuse_if_gradebook_was_lost(course, db, name)
        if graded_students(db, name).intersection(students):
            return students
    step = f"grade {name}" if students else f"collect {name} ZIP_OR_DIR"
    raise CourseError(f"Nothing of {name} has been graded. Run `mle-course {step}` first.")


def _sources(course: Course) -> dict[str, Collected]:
    with reading(course) as db:
        found = facts_by_assignment(db, Collected)
    return {name: found.get(name, Collected()) for name in course.assignments()}


def _check(course: Course, request: ExportRequest, lms: Lms) -> None:
    out, sheet = request.out, request.sheet
    if not sheet and (request.column or request.rescale is not None or request.whole_sheet):
        raise CourseError(
            "--column, --rescale and --whole-sheet are for an LMS's sheet. Give it with --sheet."
        )
    if sheet and out.resolve() == sheet.resolve():
        raise CourseError(f"--out would replace the sheet {sheet}. Give it another name.")
    refuse_to_replace(course, out)
    if lms.takes_feedback:
        refuse_to_replace(course, request.feedback_zip)


def _points(assignment: Assignment) -> dict[QuestionKey, float]:
    return {
        (template.name, cell.grade_id): cell.points
        for template in assignment.templates
        for cell in template.with_hidden_tests
        if cell.carries_points
    }


def _maximum(course: Course, assignment: Assignment) -> float:
    full_marks = course.settings.week(assignment.name).full_marks
    return full_marks or round(sum(_points(assignment).values()), 6)


def _comments(course: Course, assignment: Assignment, everyone: Totals) -> dict[str, str]:
    """The reasons for each final total."""
    from autograder.reporting.comments import comments_text
    from autograder.reporting.feedback import PageWriter

    writer = PageWriter(course, assignment)
    return {
        student: comments_text(writer.results(total.scorecard).values(), total.late.description)
        for student, total in everyone.items()
        if total.points is not None
    }


def _plain_table(
    course: Course, assignment: Assignment, request: ExportRequest, everyone: Totals, done: Export
) -> bytes:
    people = known_people(course, assignment.name)
    on_roster = _sources(course)[assignment.name].roster.keys() & people.keys()
    absent = sorted(on_roster - everyone.keys())
    comments = _comments(course, assignment, everyone) if request.comments else None
    rows = plain_rows(
        _points(assignment),
        _maximum(course, assignment),
        everyone,
        absent,
        people,
        course.settings.zone,
        comments,
    )
    final = sum(total.points is not None for total in everyone.values())
    done.lists["Not submitted, so left blank"] = absent
    done.summary.append(f"Wrote {count(final, 'total')} to {request.out}.")
    return table.new_file(rows, request.out)


def _take_sheet(
    course: Course,
    assignment: Assignment,
    request: ExportRequest,
    sheet: Sheet,
    students: list[str],
    done: Export,
) -> _Target:
    """Find the column and the students' rows, and remember what the sheet says of each."""
    name, maximum = assignment.name, _maximum(course, assignment)
    column = _column(course, name, sheet, request.column)
    scale = scale_for(sheet, column, maximum, request.rescale)
    people = known_people(course, name)
    rows_of = match_rows(sheet, {student: people[student] for student in students})
    if not rows_of:
        raise CourseError(
            f"Nobody who submitted {name}, such as {min(students)}, is on {request.sheet}. Give "
            "this class's sheet with its names, from the LMS that the download came from."
        )
    # The term's totals also need the dates of those who have yet to submit.
    first_rows = {s: rows[0] for s, rows in (match_rows(sheet, people) | rows_of).items()}
    done.lists |= remember_due_dates(course, name, first_rows)
    remember_uncollected(course, name, first_rows)
    cells = {student: sheet.cell(row, column) for student, row in first_rows.items()}
    remember_excuses(course, name, {s: bool(EXCUSED.fullmatch(c)) for s, c in cells.items()})
    return _Target(sheet, column, scale, rows_of)


def _filled_sheet(
    course: Course,
    assignment: Assignment,
    request: ExportRequest,
    target: _Target,
    everyone: Totals,
    done: Export,
) -> bytes:
    """The file to upload."""
    sheet, column, scale, rows_of = target.sheet, target.column, target.scale, target.rows_of
    name, maximum = assignment.name, _maximum(course, assignment)
    filling, columns = fill(sheet, column, everyone, rows_of, scale), [column.index]
    if request.comments:
        columns.append(
            add_comments(filling, sheet, column, _comments(course, assignment, everyone))
        )
    matched = {row.index for rows in rows_of.values() for row in rows}
    absent = [row.who.label for row in sheet.rows if row.index not in matched]
    done.lists |= {
        "Left as the sheet had them": filling.kept,
        "Changed from what the sheet had": filling.changed,
        "Comments that replace the sheet's": filling.replaced_comments,
        "On the sheet with no submission found, so left as they were": absent,
        f"Left out, as {sheet.lms.name} would skip them, so enter them by hand": filling.skipped,
        "Not found on the sheet for sure, so enter them by hand": filling.no_row,
    }
    done.summary.append(
        f"Wrote {count(len(filling.written), 'mark')} out of {maximum * scale:g} in column "
        f"{column.heading!r} of {request.out}."
    )
    if request.whole_sheet:
        done.summary.append("Do not upload it: its other cells would undo any grade given since.")
        return table.filled(sheet.table, filling.edits, request.out)
    restate_for_import(filling, sheet, column)
    if filling.marks:
        done.steps += _import_steps(course, name, sheet, filling, request.out)
    part = part_to_upload(sheet, filling, columns)
    return table.filled(sheet.table, filling.edits, request.out, part)


def _import_steps(
    course: Course, name: str, sheet: Sheet, filling: Filling, out: Path
) -> list[tuple[str, str]]:
    with reading(course) as db:
        teams = sorted({tuple(team) for team in teams_by_member(db, name).values()})
    statuses = {
        filling.written[r.index]: r.status for r in sheet.rows if r.index in filling.written
    }
    steps = sheet.lms.import_steps(Upload(out, sheet.table, filling.marks, statuses, teams))
    if steps and table.is_workbook(out):
        steps = ["Its import takes no workbook. Export again, with an --out that ends in .csv."]
    return [(sheet.lms.name, step) for step in steps]


def _column(course: Course, name: str, sheet: Sheet, asked: str | None) -> Column:
    titles = {other: [other, source.title] for other, source in _sources(course).items()}
    own = titles.pop(name)
    return choose_column(sheet, asked, own, [title for both in titles.values() for title in both])


def _pack(
    course: Course, assignment: Assignment, everyone: Totals, lms: Lms, path: Path, done: Export
) -> bool:
    """Write the zip of feedback. Returns whether anybody has a page in it."""
    from autograder.lms.feedback_zip import addresses, pack_feedback

    with reading(course) as db:
        address_of = addresses(load_histories(db, assignment.name))
    packed, unaddressed = pack_feedback(course, assignment, everyone, lms, address_of, path)
    done.lists[f"{lms.name} cannot take their feedback in bulk, so send it yourself"] = unaddressed
    if packed:
        done.summary.append(f"Packed feedback for {count(len(packed), 'submission')} in {path}.")
    return bool(packed)
