"""When each student's work was due, and when each of their attempts came."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from autograder.errors import CourseError
from autograder.gradebook.intake.named import Names
from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.facts import (
    GivenTimes,
    LmsDates,
    LmsExcuses,
    Uncollected,
    load_fact,
)
from autograder.gradebook.storage.nbgrader_dates import read_nbgrader_dates
from autograder.gradebook.students.attempts import History, in_utc, load_histories
from autograder.gradebook.students.filed import (
    FiledAttempt,
    filed_attempts,
    hold_the_same_work,
    with_work_put_by_others,
)
from autograder.gradebook.students.given_times import (
    tie_times,
    with_copies_backdated,
    with_first_on_time,
    with_times,
)
from autograder.gradebook.students.teams import teams_by_member, with_teammates
from autograder.workspace.course import Course
from autograder.workspace.quizzes import rules_of
from autograder.workspace.settings import SETTINGS_FILE, Settings, StudentSettings, WeekSettings


@dataclass(frozen=True)
class Deadline:
    """A due date is in the course's zone, so that days are added by its clock."""

    due: datetime | None
    reason: str = ""  # why it is not the class's


@dataclass(frozen=True)
class Schedule:
    """All that bears on the lateness of one assignment, by student id."""

    settings: WeekSettings
    due: datetime | None
    own_deadlines: dict[str, Deadline]
    attempts: dict[str, list[FiledAttempt]]  # the latest last
    histories: dict[str, History]
    accommodations: dict[str, StudentSettings]
    excused: frozenset[str]
    picked: dict[str, int]  # the number of the attempt that a TA has chosen
    timed_teammates: frozenset[str]  # not named under `handed_in`, though a teammate is
    said_to_have_come: frozenset[str]  # named under `handed_in` or `on_time`
    untied: frozenset[str]  # those whose time there needs the number of its attempt
    warnings: list[str]
    uncollected: dict[str, datetime]  # by the LMS's sheet

    def deadline(self, student: str) -> Deadline:
        """The student's own due date, before any late days."""
        return self.own_deadlines.get(student) or Deadline(self.due)

    def why_uncollected(self, student: str) -> str:
        """What to do, if the LMS has work of theirs that is not here."""
        if student not in self.uncollected:
            return ""
        return (
            f"The LMS's sheet shows work of {self.uncollected[student]:%Y-%m-%d %H:%M}, which has "
            "not been collected. Download the work and the sheet again, and run "
            "`mle-course collect` with both."
        )


def read_schedule(
    course: Course, assignment: str, students: Collection[str], *, more_may_come: bool = False
) -> Schedule:
    """The schedule, with the attempts of those among `students` who have any.

    With `more_may_come`, settings that name unknown students or attempts are not yet faults.
    """
    week, zone = rules_of(course, assignment), course.settings.zone
    if week.times:
        from autograder.workspace.times_sheet import with_times_sheet

        week = with_times_sheet(week, course.root, zone)
    with reading(course) as db:
        stored = load_histories(db, assignment, list(students))
        nbgraders = read_nbgrader_dates(db, assignment, week.due)
        from_lms = load_fact(db, assignment, LmsDates).due
        remembered = load_fact(db, assignment, GivenTimes).times
        excused_in_lms = load_fact(db, assignment, LmsExcuses).students
        uncollected = load_fact(db, assignment, Uncollected).times
        teams = teams_by_member(db, assignment)
    names, table = Names(course, assignment), f"[assignments.{assignment}]"
    accommodations = names.by_id(course.settings.students, "[students]")
    extensions = names.by_id(week.extensions, table)
    handed_in = names.by_id(week.handed_in, table)
    excused = names.by_id(dict.fromkeys(week.excused), table)
    picked = names.by_id(week.attempt, table)
    timed_teammates = frozenset(with_teammates(handed_in, teams)).difference(handed_in)
    on_time = names.by_id(dict.fromkeys(week.on_time), table).keys() - timed_teammates

    due = week.due or (nbgraders.due and nbgraders.due.astimezone(zone))
    histories = with_work_put_by_others(course, assignment, students, stored)
    attempts, untied = {}, set()

    def is_late_copy(first: FiledAttempt, again: FiledAttempt) -> bool:
        # One with no time may have been handed in before the other, which matters if that is late.
        is_later = _seems_late(again, due) if again.time else not _seems_late(first, due)
        return is_later and hold_the_same_work(course, assignment, first.folder, again.folder)

    for student, history in histories.items():
        own = filed_attempts(course, assignment, student, history)
        if student in on_time:
            own = with_first_on_time(own)
        given = handed_in.get(student)
        times = tie_times(given, remembered.get(student, {}), own, due)
        attempts[student] = with_copies_backdated(with_times(own, times), is_late_copy)
        if isinstance(given, datetime) and not times:
            untied.add(student)
        if not more_may_come:
            numbered = list(given) if isinstance(given, dict) else []
            _require_attempts(assignment, student, own, [picked.get(student), *numbered])

    own_deadlines = {}
    for student in {*accommodations, *extensions, *nbgraders.extensions, *from_lms}:
        claims = [Deadline(due)]
        if due:
            accommodated = _accommodated(due, week, accommodations.get(student, StudentSettings()))
            extension = extensions.get(student, nbgraders.extensions.get(student))
            claims += _extended(due, accommodated, extension)
        if student in from_lms:
            until = in_utc(from_lms[student], zone).astimezone(zone)
            claims.append(Deadline(until, "their date in the LMS"))
        own_deadlines[student] = _last_of(claims)
    late = [s for s, own in attempts.items() if s not in extensions and _seems_late(own[-1], due)]
    return Schedule(
        settings=week,
        due=due,
        own_deadlines=own_deadlines,
        attempts=attempts,
        histories=histories,
        accommodations=accommodations,
        excused=excused_in_lms.union(excused),
        picked=picked,
        timed_teammates=timed_teammates,
        said_to_have_come=frozenset({*handed_in, *on_time}),
        untied=frozenset(untied),
        warnings=[] if more_may_come else [*names.warnings(late), *nbgraders.warnings],
        uncollected=uncollected,
    )


def _last_of(deadlines: list[Deadline]) -> Deadline:
    return max(deadlines, key=lambda each: each.due.timestamp() if each.due else 0)


def last_close(schedule: Schedule, settings: Settings) -> datetime:
    """When nobody's work is due any more, counting students whom the course has yet to meet."""
    due, week = schedule.due, schedule.settings
    assert due
    accommodated = [_accommodated(due, week, own) for own in settings.students.values()]
    longest = max([due, *accommodated], key=datetime.timestamp)
    deadlines = [Deadline(longest), *schedule.own_deadlines.values()]
    for extension in week.extensions.values():
        deadlines += _extended(due, longest, extension)
    return _last_of(deadlines).due or due


def _accommodated(due: datetime, week: WeekSettings, own: StudentSettings) -> datetime:
    """A quiz's window grows by a share of its length, up to a whole minute. Others gain days."""
    if not week.quiz:
        return due + timedelta(own.extra_days)
    extra = (week.window or timedelta()) * own.extra_time_percent / 100
    until = due.astimezone(UTC) + timedelta(minutes=math.ceil(extra / timedelta(minutes=1)))
    return until.astimezone(due.tzinfo)


def _extended(
    due: datetime, accommodated: datetime, extension: datetime | timedelta | float | None
) -> list[Deadline]:
    """The due dates that a student may claim. More days come on top of an accommodation."""
    reasons = ["their accommodation"] if accommodated != due else []
    offers = [Deadline(accommodated, "".join(reasons))]
    both = " and ".join([*reasons, "an extension"])
    if isinstance(extension, datetime):
        offers.append(Deadline(extension, "an extension"))
    elif isinstance(extension, timedelta):  # nbgrader's, which knows nothing of clocks changing
        until = (accommodated.astimezone(UTC) + extension).astimezone(due.tzinfo)
        offers.append(Deadline(until, both))
    elif extension:
        offers.append(Deadline(accommodated + timedelta(extension), both))
    return offers


def _seems_late(attempt: FiledAttempt, due: datetime | None) -> bool:
    if attempt.time is None:
        return attempt.missing_time == "late"
    return due is not None and attempt.time > due


def _require_attempts(
    assignment: str, student: str, attempts: list[FiledAttempt], named: list[int | None]
) -> None:
    numbers = sorted(attempt.number for attempt in attempts)
    for number in named:
        if number and number not in numbers:
            raise CourseError(
                f"{SETTINGS_FILE}: [assignments.{assignment}] names attempt {number} of {student}, "
                f"whose attempts are: {', '.join(map(str, numbers))}."
            )
