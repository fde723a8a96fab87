"""What lateness costs. It is worked out when it is read, so a new date needs no notebook run."""

import functools
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.gradebook import deadlines as dates
from autograder.gradebook.attempts import Attempt, load_histories
from autograder.gradebook.database import reading, transaction
from autograder.gradebook.deadlines import ASSIGNMENTS, SUBMISSIONS, Deadlines
from autograder.gradebook.facts import CopiedDates, load_fact, save_fact
from autograder.gradebook.scorecards import Scorecard
from autograder.gradebook.tables import query, update
from autograder.wording import count
from autograder.workspace.course import Course
from autograder.workspace.settings import LateRule, WeekSettings

Rule = Callable[[str, float, datetime, datetime], float]
"""The points lost, given a student, a notebook's score, the time it came and the due date."""


@dataclass(frozen=True)
class Lateness:
    total: float  # the score after the penalty
    fraction: float = 0  # of the score that is lost
    description: str = ""  # for the student; empty if on time
    unknown: bool = False  # late by an unknown amount, so nothing was taken off
    undecided: str = ""  # for the TA: why `total` cannot be given out until they supply the time
    handed_in: datetime | None = None  # in UTC, with the corrections of course.toml
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook


@dataclass(frozen=True)
class ClassLateness:
    students: dict[str, Lateness]
    warnings: list[str]  # for the TA


def class_lateness(
    course: Course, assignment: str, scorecards: Sequence[Scorecard]
) -> ClassLateness:
    """What lateness costs each of these students."""
    scores: dict[str, dict[str, float]] = {s.student: defaultdict(float) for s in scorecards}
    for scorecard in scorecards:
        for mark in scorecard.marks:
            scores[scorecard.student][mark.question.notebook] += mark.score or 0
    times = dates.deadlines(course, assignment, {s.student: s.submitted_at for s in scorecards})
    return _assess(course, assignment, times, scores)


def days_late(when: datetime, due: datetime, grace_minutes: float = 0) -> int:
    """Days begun since `due`, by the clock of its zone: one of them may have 23 or 25 hours."""
    over = when.astimezone(UTC) - due.astimezone(UTC)
    if over <= timedelta(minutes=grace_minutes):
        return 0
    days = max(1, over.days - 1)
    while when.astimezone(UTC) > (due + timedelta(days)).astimezone(UTC):
        days += 1
    return days


def fraction_lost(days: int, rule: LateRule) -> float:
    """The share of the score that so many days cost."""
    if rule.cutoff_days is not None and days > rule.cutoff_days:
        return 1
    return min(days * rule.percent_per_day, rule.max_percent) / 100


def _assess(
    course: Course, assignment: str, times: Deadlines, scores: Mapping[str, Mapping[str, float]]
) -> ClassLateness:
    rule = _rule(course) if times.due else None
    grace = (course.settings.late or LateRule()).grace_minutes
    with reading(course) as db:
        latest = {s: history.current for s, history in load_histories(db, assignment).items()}
    found, untimed = {}, []
    for student, notebooks in scores.items():
        score = round(sum(notebooks.values()), 6)
        when, due = times.handed_in.get(student), times.due_for(student)
        found[student] = Lateness(score, handed_in=when)
        if when and due and (days := days_late(when, due, grace)):
            lost = {n: rule(student, s, when, due) for n, s in notebooks.items()} if rule else {}
            found[student] = _late(score, lost, days, when, due)
            continue
        attempt = latest.get(student, Attempt(""))
        lms, table = attempt.lms or "The LMS", f"[assignments.{assignment}.handed_in]"
        if student in times.marked_late:
            text = f"{lms} marks this as late, but does not say by how much."
            advice = f"{text} Put the time under {table} in course.toml."
            found[student] = Lateness(score, 0, text, True, advice if rule else "")
        elif rule and not when and attempt.missing_time == "ask":
            advice = (
                f"{lms}'s download has no times. Collect it again with the grading worksheet as "
                f"--roster, or put the time under {table}."
            )
            found[student] = Lateness(score, undecided=advice)
        elif rule and not when and attempt.missing_time == "unknown":
            untimed.append(student)
    warnings = list(times.warnings)
    if untimed:
        warnings.append(
            f"No time is known, so no late penalty is taken, for: {', '.join(untimed)}."
        )
    return ClassLateness(found, warnings)


def _late(
    score: float, lost: Mapping[str, float], days: int, when: datetime, due: datetime
) -> Lateness:
    penalties = {notebook: round(points, 6) for notebook, points in lost.items() if points}
    fraction = round(sum(lost.values()) / score, 6) if score else 0
    cost = f"{round(100 * fraction, 1):g}% of the score is lost" if fraction else "nothing is lost"
    description = (
        f"Due {due:%Y-%m-%d %H:%M %Z} and handed in {when.astimezone(due.tzinfo):%Y-%m-%d %H:%M %Z}"
        f", which counts as {count(days, 'day')} late: {cost}."
    )
    total = round(score - sum(penalties.values()), 6)
    return Lateness(total, fraction, description, handed_in=when, penalties=penalties)


def _rule(course: Course) -> Rule | None:
    """The rule of `course.toml`, or else of nbgrader's late plugin. None if lateness is free."""
    if late := course.settings.late:
        if late.cutoff_days is None and not (late.percent_per_day and late.max_percent):
            return None
        return lambda _, score, when, due: max(score, 0) * fraction_lost(days_late(when, due), late)
    if course.option("AssignLatePenalties", "plugin_class", None):
        return _plugin_rule(course)
    if course.option("LateSubmissionPlugin", "penalty_method", "none") == "zero":
        return lambda _, score, when, due: max(score, 0)
    return None


def _plugin_rule(course: Course) -> Rule:
    @functools.cache  # nbgrader is slow to import, so it waits until someone is late
    def plugin() -> Any:
        from nbgrader.preprocessors import AssignLatePenalties

        sys.path.append(str(course.root))  # as nbgrader does, for a plugin beside the config
        step = AssignLatePenalties(config=course.config)
        step.init_plugin()
        return step.plugin_inst

    def rule(student: str, score: float, when: datetime, due: datetime) -> float:
        try:
            lost = plugin().late_submission_penalty(student, score, (when - due).total_seconds())
            return max(0, min(float(lost or 0), score))
        except Exception as error:  # the plugin is arbitrary Python
            raise CourseError(
                f"The late plugin of nbgrader_config.py failed for {student}: "
                f"{type(error).__name__}: {error}"
            ) from error

    return rule


_PENALTIES = """
    SELECT sa.student_id, n.name, sn.id, sn.late_submission_penalty
    FROM submitted_assignment sa
    JOIN submitted_notebook sn ON sn.assignment_id = sa.id
    JOIN notebook n ON n.id = sn.notebook_id
    WHERE sa.assignment_id = :id"""


def record_penalties(course: Course, assignment: str, scorecards: Sequence[Scorecard]) -> None:
    """Copy the class's due dates, times and penalties into nbgrader's tables, for formgrader."""
    week = course.settings.assignments.get(assignment, WeekSettings())
    times = dates.deadlines(course, assignment, {s.student: s.submitted_at for s in scorecards})
    late = class_lateness(course, assignment, scorecards).students
    with transaction(course) as db:
        before = load_fact(db, assignment, CopiedDates)
        row = db.scalar(sql.select(ASSIGNMENTS.c.id).where(ASSIGNMENTS.c.name == assignment))
        if row is None:
            return
        changed = ASSIGNMENTS.c.duedate.is_distinct_from(_naive(times.due))
        db.execute(
            ASSIGNMENTS.update()
            .where(ASSIGNMENTS.c.id == row, changed)
            .values(duedate=_naive(times.due))
        )
        extensions = _write_dates(db, row, times, before)
        changes = [
            {"id": submitted, "late_submission_penalty": late[student].penalties.get(notebook)}
            for student, notebook, submitted, stored in query(db, _PENALTIES, id=row)
            if times.due or before.due
            if student in late and late[student].penalties.get(notebook) != stored
        ]
        update(db, "submitted_notebook", changes)
        if (copied := CopiedDates(_naive(week.due), extensions)) != before:
            save_fact(db, assignment, copied)


def _write_dates(
    db: sql.Connection, assignment_id: str, times: Deadlines, before: CopiedDates
) -> dict[str, timedelta]:
    """Update each submission's time and extension. Returns the extensions that are ours."""
    ours = {
        student: until.astimezone(UTC) - times.due.astimezone(UTC)
        for student, until in times.extended.items()
        if times.due and student in times.granted
    }
    changes = []
    for row in db.execute(SUBMISSIONS.select().where(SUBMISSIONS.c.assignment_id == assignment_id)):
        theirs = None if row.extension == before.extensions.get(row.student_id) else row.extension
        extension = ours.get(row.student_id, theirs)
        time = _naive(times.handed_in.get(row.student_id)) or row.timestamp
        if (extension, time) != (row.extension, row.timestamp):
            changes.append({"row": row.id, "extension": extension, "timestamp": time})
    if changes:
        db.execute(SUBMISSIONS.update().where(SUBMISSIONS.c.id == sql.bindparam("row")), changes)
    return ours


def _naive(time: datetime | None) -> datetime | None:
    """As nbgrader stores a time."""
    return time and time.astimezone(UTC).replace(tzinfo=None)
