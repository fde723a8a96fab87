"""Where a student's attempts are, and adding one so that an interruption loses nothing.

An attempt's files go to `attempts/ASSIGNMENT/STUDENT/NUMBER/`, and it exists from the moment that
the gradebook lists it. Only after that is the latest copied to `submitted/`: see `placing.py`.
"""

import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from autograder.gradebook.students.attempts import Attempt, History, in_utc, next_number
from autograder.workspace.course import Course
from autograder.workspace.files import Files, replace_file, replace_folder, walk_files
from autograder.workspace.submissions import LATE_FILE, TIMESTAMP_FILE, stamped_time

Arrival = Literal["new", "updated", "unchanged", "older", "again"]
Displace = Literal["always", "if later", "never"]

_STAMP_FILES = (LATE_FILE, TIMESTAMP_FILE)


@dataclass(frozen=True)
class AttemptFolders:
    """Where one student's work on one assignment goes."""

    submitted: Path
    attempts: Path

    def kept(self, attempt: Attempt) -> Path:
        """The attempt's own folder."""
        return self.attempts / str(attempt.number)

    def latest(self, history: History) -> Path:
        """Where the latest attempt is read from. In `submitted/`, a TA may have mended it."""
        return self.submitted if history.placed else self.kept(history.current)


def folders_of(course: Course, assignment: str, student: str) -> AttemptFolders:
    """One student's folders."""
    submitted = course.folder("submitted", assignment, student)
    return AttemptFolders(submitted, course.attempts_folder(assignment) / student)


def store(
    attempt: Attempt,
    files: Files,
    history: History | None,
    folders: AttemptFolders,
    displace: Displace,
) -> tuple[History, Arrival]:
    """Write one attempt's files, and return the history that the caller is to save and place.

    Until that is saved, nothing has changed.
    """
    if history is None or not folders.latest(history).is_dir():
        return _promote(attempt, files, history.attempts if history else [], folders), "new"
    if _same(attempt, history.current):
        was_late = history.current.missing_time == "late" or history.current.is_pardoned
        if was_late and attempt.missing_time == "on time" and displace != "always":
            attempt = replace(attempt, is_pardoned=True)
        if displace == "always" or attempt.time:
            history = replace(history, came_again=0)
        return _collected_again(attempt, history, folders)

    current, earlier = history.current, history.earlier
    seen = [other.number for other in earlier if _same(attempt, other)]
    # An old download with a new worksheet gives old files the time of the current ones.
    if attempt.time == current.time and not attempt.serial:
        seen += [other.number for other in earlier if other.digest == attempt.digest]
    if displace == "if later" and seen and not (attempt.time or attempt.serial):
        return replace(history, came_again=seen[0]), "again"
    is_older = seen or _precedes(attempt, current, folders.latest(history))
    if displace == "never" or (is_older and displace == "if later"):
        if seen:
            return history, "older"
        attempt = replace(attempt, number=next_number(history.attempts))
        keep(folders.kept(attempt), {**files, **_stamps(attempt)})
        return replace(history, earlier=[*earlier, attempt]), "older"
    keep(folders.kept(current), files_in(folders.latest(history)))  # with a TA's mending
    if seen and not (attempt.time or attempt.lms):  # Their earlier time is not this hand-in's.
        attempt = replace(attempt, number=next_number(history.attempts))
        keep(folders.kept(attempt), files)
        return History(attempt, history.attempts, placed=False), "updated"
    return _promote(attempt, files, history.attempts, folders), "updated"


def keep(folder: Path, files: Files) -> None:
    """Make an attempt's folder hold these files. Any other work that is there is set aside."""
    present = files_in(folder)
    if not present or _without_stamps(present) != _without_stamps(files):
        if present:
            set_aside(folder.parent, present)
        replace_folder(folder, files)
        return
    # Only its time has changed. This may be the only copy, so the folder is never away.
    for name in _STAMP_FILES:
        if name not in files:
            (folder / name).unlink(missing_ok=True)
        elif files[name] != present.get(name):
            replace_file(folder / name, files[name])


def set_aside(attempts: Path, files: Files) -> None:
    """Save files that belong to no attempt, such as an original that a TA has since mended."""
    replace_folder(attempts / "set-aside" / uuid.uuid4().hex[:8], files)


def files_in(folder: Path) -> Files:
    """A folder's files, if it exists. Links are left out, as they could lead to the solutions."""
    if not folder.is_dir():
        return {}
    return {
        name: Path(entry.path).read_bytes()
        for name, entry in walk_files(folder)
        if entry.is_file(follow_symlinks=False)
    }


def _promote(
    attempt: Attempt, files: Files, others: list[Attempt], folders: AttemptFolders
) -> History:
    """Make an attempt the latest. If it is one of the others, it keeps its number and its files."""
    known = [other for other in others if _same(attempt, other)]
    if known:
        attempt = _with_what_was_known(attempt, known[0])
        files = _without_stamps(files_in(folders.kept(attempt))) or files
    else:
        attempt = replace(attempt, number=next_number(others))
    keep(folders.kept(attempt), {**files, **_stamps(attempt)})
    earlier = [other for other in others if other.number != attempt.number]
    return History(attempt, earlier, placed=False)


def _collected_again(
    attempt: Attempt, history: History, folders: AttemptFolders
) -> tuple[History, Arrival]:
    """The latest attempt once more. The LMS may now say more about its time."""
    attempt = _with_what_was_known(attempt, history.current)
    if _stamps(attempt) == _stamps(history.current):
        return replace(history, current=attempt), "unchanged"
    work = _without_stamps(files_in(folders.latest(history)))
    keep(folders.kept(attempt), {**work, **_stamps(attempt)})
    return replace(history, current=attempt, placed=False), "updated"


def _same(one: Attempt, other: Attempt) -> bool:
    timed_alike = one.time is None or other.time is None or one.time == other.time
    return timed_alike and one.work == other.work


def _with_what_was_known(attempt: Attempt, before: Attempt) -> Attempt:
    """Collecting again without the worksheet must not forget the time that it gave."""
    if attempt.time:
        return replace(attempt, number=before.number)
    if attempt.missing_time == "unknown":
        attempt = replace(attempt, missing_time=before.missing_time)
    return replace(attempt, time=before.time, zone=before.zone, number=before.number)


def _precedes(attempt: Attempt, current: Attempt, folder: Path) -> bool:
    stamped = stamped_time(folder) or current.stamp  # A TA may have corrected the file.
    if attempt.time and stamped:
        return in_utc(attempt.time, ZoneInfo(current.zone or attempt.zone or "UTC")) < stamped
    return 0 < attempt.serial < current.serial


def _stamps(attempt: Attempt) -> dict[str, bytes]:
    stamps = {}
    if attempt.missing_time == "late":
        stamps[LATE_FILE] = f"{attempt.lms} marked this submission late.\n".encode()
    if attempt.stamp:
        stamps[TIMESTAMP_FILE] = f"{attempt.stamp:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
    return stamps


def _without_stamps(files: Files) -> Files:
    return {name: files[name] for name in files if name not in _STAMP_FILES}
