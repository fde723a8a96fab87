"""The attempts that are on disk, with the time of each.

nbgrader's `collect` and a TA's own hand put work in `submitted/` without telling the gradebook, so
the folders have the last word.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.gradebook.students.attempts import Attempt, History, MissingTime, in_utc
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


def histories_on_disk(
    course: Course, assignment: str, students: Iterable[str], stored: Mapping[str, History]
) -> dict[str, History]:
    """The histories of students with a folder in `submitted/`, with what has come there unseen."""
    found = {}
    for student in students:
        submitted = course.folder("submitted", assignment, student)
        history = stored.get(student)
        if history and not _was_replaced(course, assignment, student, history.current):
            found[student] = history
            continue
        earlier = history.attempts if history else []
        number = next_number(earlier, course.attempts_folder(assignment) / student)
        found[student] = History(Attempt("", stamped_time(submitted), number=number), earlier)
    return found


def next_number(attempts: Iterable[Attempt], kept: Path) -> int:
    """A folder that the gradebook does not know of, as after an interruption, is left alone."""
    number = max((attempt.number for attempt in attempts), default=0) + 1
    while (kept / str(number)).exists():
        number += 1
    return number


def _was_replaced(course: Course, assignment: str, student: str, current: Attempt) -> bool:
    """Whether `submitted/` holds another attempt, and not the same one mended or re-timed."""
    kept = course.attempts_folder(assignment) / student / str(current.number)
    submitted = course.folder("submitted", assignment, student)
    if not kept.is_dir() or stamped_time(kept) == stamped_time(submitted):
        return False
    if read_receipt(kept).get(SECRET_FILE) != read_receipt(submitted).get(SECRET_FILE):
        return True
    given = load_given(course, assignment)
    before, now = (
        read_submission(course, assignment, student, given, f) for f in (kept, submitted)
    )
    return before.digest != now.digest


def filed_attempts(
    course: Course, assignment: str, student: str, history: History
) -> list[FiledAttempt]:
    """A student's attempts whose files are still there. The one in `submitted/` comes last."""
    kept = course.attempts_folder(assignment) / student
    earlier = sorted(history.earlier, key=lambda a: (a.stamp or _LONG_AGO, a.serial, a.number))
    if not all(attempt.stamp for attempt in earlier):
        earlier.sort(key=lambda attempt: (attempt.serial, attempt.number))
    folders = [(attempt, kept / str(attempt.number)) for attempt in earlier]
    folders = [(attempt, folder) for attempt, folder in folders if folder.is_dir()]
    folders.append((history.current, course.folder("submitted", assignment, student)))
    return [_filed(course, attempt, folder) for attempt, folder in folders]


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
    return FiledAttempt(attempt.number, folder, time, missing_time, attempt.lms)
