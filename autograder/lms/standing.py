"""What a sheet tells beside due dates: who is excused, and whose work has yet to be collected."""

from collections.abc import Mapping

from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import LmsExcuses, Uncollected, load_fact, save_fact
from autograder.gradebook.students.attempts import in_utc, load_histories
from autograder.lms.sheets import Row
from autograder.workspace.clock import read_time
from autograder.workspace.course import Course


def remember_excuses(course: Course, assignment: str, on_sheet: Mapping[str, bool]) -> None:
    """Store whether each of these students is excused. Those whom the sheet lacks stay as is."""
    with transaction(course) as db:
        others = load_fact(db, assignment, LmsExcuses).students.difference(on_sheet)
        excused = [student for student, is_excused in on_sheet.items() if is_excused]
        save_fact(db, assignment, LmsExcuses(others.union(excused)))


def remember_uncollected(course: Course, assignment: str, rows: Mapping[str, Row]) -> None:
    """Store each time on the sheet that is later than all of that student's collected work."""
    zone, submitted = course.settings.zone, set(course.students(assignment))
    with transaction(course) as db:
        histories = load_histories(db, assignment)
        times = dict(load_fact(db, assignment, Uncollected).times)
        for student, row in rows.items():
            shown = read_time(row.handed_in)
            if shown is None:
                continue
            latest = histories[student].current.time if student in histories else None
            if student not in submitted or (latest and in_utc(shown, zone) > in_utc(latest, zone)):
                times[student] = shown
        save_fact(db, assignment, Uncollected(times))


def forget_uncollected(course: Course, assignment: str, rows: Mapping[str, Row]) -> None:
    """A download has been collected with these rows. It settles all whose row is not older."""
    zone = course.settings.zone
    with transaction(course) as db:
        times = {}
        for student, awaited in load_fact(db, assignment, Uncollected).times.items():
            shown = read_time(rows[student].handed_in) if student in rows else None
            if shown and in_utc(shown, zone) < in_utc(awaited, zone):
                times[student] = awaited
        save_fact(db, assignment, Uncollected(times))
