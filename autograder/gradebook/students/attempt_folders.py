"""Putting one student's attempts in place: the latest in `submitted/`, the rest in safe keeping."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from autograder.gradebook.students.attempts import Attempt, History, in_utc
from autograder.gradebook.students.filed import next_number
from autograder.workspace.files import Files, replace_file, replace_folder
from autograder.workspace.submissions import LATE_FILE, TIMESTAMP_FILE, stamped_time

Arrival = Literal["new", "updated", "unchanged", "older"]
Displace = Literal["always", "if later", "never"]


@dataclass(frozen=True)
class AttemptFolders:
    """Where one student's work on one assignment goes."""

    submitted: Path
    earlier: Path


def store(
    attempt: Attempt,
    files: Files,
    history: History | None,
    folders: AttemptFolders,
    displace: Displace,
) -> tuple[History, Arrival]:
    """Add one attempt. Whatever it displaces is kept, with any changes that a TA made to it."""
    if not folders.submitted.is_dir():
        return _promote(attempt, files, history.attempts if history else [], folders), "new"
    if history and _same(attempt, history.current):
        attempt = _with_what_was_known(attempt, history.current)
        if _stamps(attempt) == _stamps(history.current):
            return History(attempt, history.earlier), "unchanged"
        _restamp(attempt, folders)
        return History(attempt, history.earlier), "updated"

    # The folder may have come from nbgrader's exchange, or from a TA's hand.
    if history is None:
        number = next_number([], folders.earlier)
        history = History(Attempt("", stamped_time(folders.submitted), number=number))
    current, earlier = history.current, history.earlier
    seen = any(_same(attempt, other) for other in earlier)
    # An old download with a new worksheet gives old files the time of the current ones.
    seen |= (
        attempt.time == current.time
        and attempt.digest in {other.digest for other in earlier}
        and not attempt.serial
    )
    older = seen or _precedes(attempt, current, folders)
    if displace == "never" or (older and displace == "if later"):
        if seen:
            return history, "older"
        attempt = replace(attempt, number=next_number(history.attempts, folders.earlier))
        replace_folder(folders.earlier / str(attempt.number), {**files, **_stamps(attempt)})
        return History(current, [*earlier, attempt]), "older"
    kept = folders.earlier / str(current.number)
    shutil.rmtree(kept, ignore_errors=True)  # the copy that `grade` made
    shutil.copytree(folders.submitted, kept, symlinks=True)
    return _promote(attempt, files, history.attempts, folders), "updated"


def _promote(
    attempt: Attempt, files: Files, others: list[Attempt], folders: AttemptFolders
) -> History:
    """Put an attempt in `submitted/`. If it is one of the others, it keeps its number."""
    known = [other.number for other in others if _same(attempt, other)]
    attempt = replace(attempt, number=known[0] if known else next_number(others, folders.earlier))
    replace_folder(folders.submitted, {**files, **_stamps(attempt)})
    return History(attempt, [other for other in others if other.number != attempt.number])


def _same(one: Attempt, other: Attempt) -> bool:
    timed_alike = one.time is None or other.time is None or one.time == other.time
    return timed_alike and (one.digest, one.serial) == (other.digest, other.serial)


def _with_what_was_known(attempt: Attempt, before: Attempt) -> Attempt:
    """Collecting again without the worksheet must not forget the time that it gave."""
    if attempt.time:
        return replace(attempt, number=before.number)
    return replace(attempt, time=before.time, zone=before.zone, number=before.number)


def _precedes(attempt: Attempt, current: Attempt, folders: AttemptFolders) -> bool:
    stamped = stamped_time(folders.submitted)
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


def _restamp(attempt: Attempt, folders: AttemptFolders) -> None:
    (folders.submitted / LATE_FILE).unlink(missing_ok=True)
    for name, content in _stamps(attempt).items():
        replace_file(folders.submitted / name, content)
