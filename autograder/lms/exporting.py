"""An assignment's marks and feedback, in the files that go back to the LMS."""

from collections.abc import Mapping

from autograder.errors import CourseError
from autograder.gradebook.intake.people import known_people
from autograder.gradebook.opening.database import reading
from autograder.gradebook.opening.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.storage.facts import Collected, facts_by_assignment
from autograder.gradebook.storage.records import graded_students
from autograder.gradebook.students.teams import teams_by_member
from autograder.gradebook.term.quiz_windows import require_closed
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.totals import Total, note_export, show_in_formgrader, totals_in
from autograder.lms import sheet_facts
from autograder.lms.export_files import Export, ExportRequest, refuse_to_replace, write_export
from autograder.lms.filling import Filling, choose_column, match_rows, scale_for
from autograder.lms.groups import is_named_unlike, refuse_unlisted
from autograder.lms.interface import Lms
from autograder.lms.plain_sheet import plain_rows, points_by_question
from autograder.lms.sheets import Row, Sheet, read_sheet
from autograder.lms.systems import lms_named
from autograder.wording import count
from autograder.workspace import table
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course


def export_marks(course: Course, name: str, request: ExportRequest) -> Export:
    """Write an assignment's marks, and a zip of feedback if its LMS takes one."""
    require_closed(course, name)
    with reading(course) as db:
        stored = facts_by_assignment(db, Collected)
        teams = sorted({tuple(team) for team in teams_by_member(db, name).values()})
    sources = {other: stored.get(other, Collected()) for other in course.assignments()}
    lms = lms_named(sources[name].lms)
    _check(course, request, lms)
    assignment = load_assignment(course, name)
    students = _require_graded(course, name)
    points = points_by_question(assignment)
    maximum = course.settings.week(name).full_marks or round(sum(points.values()), 6)
    done = Export({"Late": [], "Left blank": []})

    filling = None
    if request.sheet:  # This comes first, since the totals depend on the dates that it gives.
        sheet = read_sheet(request.sheet, name)
        titles = {other: [other, source.title] for other, source in sources.items()}
        column = choose_column(sheet, request.column, name, titles)
        scale = scale_for(sheet, column, maximum, request.rescale)
        rows_of = _rows_by_student(course, name, sheet, sources[name], students)
        filling = Filling(sheet, column, scale, rows_of, maximum)
        first_rows = {student: rows[0] for student, rows in rows_of.items()}
        done.lists |= sheet_facts.remember_due_dates(course, name, first_rows)
        sheet_facts.remember_uncollected(course, name, first_rows)
        sheet_facts.remember_excuses(course, name, filling.excuses())
        require_closed(course, name)  # Those dates may keep a window open.

    term = Term(course, students)
    totals, done.summary = totals_in(term, assignment, students)
    comments = _comments(course, assignment, totals) if request.comments else None
    if filling:
        filling.enter(totals, comments, done)
        content = filling.file(request, teams, done)
    else:
        people = known_people(course, name)
        absent = sorted((sources[name].roster.keys() & people.keys()) - totals.keys())
        rows = plain_rows(points, maximum, totals, absent, people, course.settings.zone, comments)
        content = table.new_file(rows, request.out)
        final = sum(total.points is not None for total in totals.values())
        done.lists["Not submitted, so left blank"] = absent
        done.summary.append(f"Wrote {count(final, 'total')} to {request.out}.")
    for student, total in totals.items():
        if total.points is None:
            done.lists["Left blank"].append(f"{student}: {total.state}. {total.cause}")
        elif total.late.description:
            done.lists["Late"].append(f"{student}: {total.late.description}")
    show_in_formgrader(course, name, totals)
    write_export(course, request.out, content)
    done.summary += note_export(term, name, totals)

    if lms.takes_feedback:
        from autograder.lms.feedback_zip import pack_feedback  # slow to import

        if pack_feedback(course, assignment, totals, lms, request.feedback_zip, done):
            has_own_sheet = filling is not None and filling.sheet.lms is lms
            steps = lms.feedback_steps(request.feedback_zip, has_own_sheet=has_own_sheet)
            done.steps += [(lms.name, step) for step in steps]
    return done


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


def _require_graded(course: Course, name: str) -> list[str]:
    """Those who have submitted, of whom some must have been graded."""
    students = course.students(name)
    with reading(course) as db:
        refuse_if_gradebook_was_lost(course, db, name)
        if graded_students(db, name).intersection(students):
            return students
    step = f"grade {name}" if students else f"collect {name} ZIP_OR_DIR"
    raise CourseError(f"Nothing of {name} has been graded. Run `mle-course {step}` first.")


def _rows_by_student(
    course: Course, name: str, sheet: Sheet, source: Collected, submitters: list[str]
) -> dict[str, list[Row]]:
    """The rows of everyone who is on the sheet for sure. A sheet that does not fit is refused."""
    people = known_people(course, name)
    rows_of = match_rows(sheet, {student: people[student] for student in submitters})
    if not rows_of:
        raise CourseError(
            f"Nobody who submitted {name}, such as {min(submitters)}, is on {sheet.table.path}. "
            "Give this class's sheet with its names, from the LMS that the download came from."
        )
    # Work that was collected with no roster meets its sender's name here for the first time.
    unlisted = []
    for student in sorted(rows_of.keys() - source.roster.keys()):
        who = people[student]
        if who.has_run_on_name and is_named_unlike(who.name, rows_of[student][0].who):
            unlisted.append(who.name)
    refuse_unlisted(unlisted, source.lms)
    sheet_facts.refuse_unreadable_dates(course, name, sheet)
    # The term's totals also need the dates of those who have yet to submit.
    others = match_rows(sheet, people)
    return {
        student: rows for student, rows in others.items() if student not in submitters
    } | rows_of


def _comments(
    course: Course, assignment: Assignment, totals: Mapping[str, Total]
) -> dict[str, str]:
    """The reasons for each final total."""
    from autograder.reporting.feedback import PageWriter  # slow to import

    writer = PageWriter(course, assignment)
    final = {student: total for student, total in totals.items() if total.points is not None}
    return {student: writer.text(total.scorecard, total.late) for student, total in final.items()}
