"""A student's attempts, with the folder and the time of each.

The gradebook lists all that we collected. But nbgrader's own `collect` and a TA's hand also put
work in `submitted/`, and a TA may correct a `timestamp.txt`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.gradebook.students.attempt_folders import folders_of
from autograder.gradebook.students.attempts import (
    Attempt,
    History,
    MissingTime,
    in_utc,
    next_number,
)
from autograder.workspace.assignment import load_given
from autograder.workspace.course import Course
from autograder.workspace.submissions import (
    LATE_FILE,
    SECRET_FILE,
    read_receipt,
    read_submission,
    stamped_time,
)

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class FiledAttempt:
    number: int
    folder: Path
    time: datetime | None  # in UTC
    missing_time: MissingTime
    lms: str = ""
    time_is_given: bool = False  # by a TA, in course.toml or its sheet
    changed: datetime | None = None  # when its files in the exchange last were, if after `time`
    is_pardoned: bool = False  # as in `Attempt`


def with_work_put_by_others(
    course: Course, assignment: str, students: Iterable[str], stored: Mapping[str, History]
) -> dict[str, History]:
    """The histories of those with a folder in `submitted/`, with any work that others put there."""
    found = {}
    for student in students:
        submitted = course.folder("submitted", assignment, student)
        if not submitted.is_dir():
            continue
        history = stored.get(student)
        if history and not _was_replaced(course, assignment, student, history):
            found[student] = history
            continue
        earlier = history.attempts if history else []
        time = stamped_time(submitted, course.timestamp_zones)
        found[student] = History(Attempt("", time, number=next_number(earlier)), earlier)
    return found


def _was_replaced(course: Course, assignment: str, student: str, history: History) -> bool:
    """Whether `submitted/` holds another attempt, and not the same one mended or re-timed."""
    if not history.placed:
        return False
    folders = folders_of(course, assignment, student)
    kept, submitted = folders.kept(history.current), folders.submitted
    zones = course.timestamp_zones
    stamped = stamped_time(submitted, zones)
    if stamped == history.current.stamp or not kept.is_dir():
        return False
    if stamped == stamped_time(kept, zones):
        return False
    if read_receipt(kept).get(SECRET_FILE) != read_receipt(submitted).get(SECRET_FILE):
        return True
    return not hold_the_same_work(course, assignment, kept, submitted)


def hold_the_same_work(course: Course, assignment: str, one: Path, other: Path) -> bool:
    """Whether two attempts' folders have the same files, whatever those are called."""
    given = load_given(course, assignment)
    first, second = (read_submission(course, assignment, "", given, each) for each in (one, other))
    return first.digest == second.digest


def filed_attempts(
    course: Course, assignment: str, student: str, history: History
) -> list[FiledAttempt]:
    """A student's attempts whose files are still there. The latest comes last."""
    folders = folders_of(course, assignment, student)
    earlier = sorted(history.earlier, key=lambda a: (a.stamp or _LONG_AGO, a.serial, a.number))
    if not all(attempt.stamp for attempt in earlier):
        earlier.sort(key=lambda attempt: (attempt.serial, attempt.number))
    filed = [_filed(course, a, folders.kept(a)) for a in earlier if folders.kept(a).is_dir()]
    return [*filed, _filed(course, history.current, folders.latest(history))]


def _filed(course: Course, attempt: Attempt, folder: Path) -> FiledAttempt:
    time = stamped_time(folder, course.timestamp_zones)
    # Most downloads give times with no zone. If `timezone` is put right later, so are they.
    if attempt.time and attempt.zone and time == attempt.stamp:
        time = in_utc(attempt.time, course.settings.zone)
    missing_time = attempt.missing_time
    if time is None and (folder / LATE_FILE).exists():
        missing_time = "late"
    elif missing_time == "late":  # A TA has removed the file.
        missing_time = "on time"
    return FiledAttempt(
        attempt.number,
        folder,
        time,
        missing_time,
        attempt.lms,
        changed=attempt.changed,
        is_pardoned=attempt.is_pardoned,
    )
