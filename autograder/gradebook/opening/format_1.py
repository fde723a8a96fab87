"""Giving a gradebook our tables, and filling them from what release 0.1.0 kept.

A gradebook without our tables is nbgrader's own, or of format 1, which kept results, people and
attempts in files under `.mle-course/`.
"""

import contextlib
import shutil
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.gradebook.marks.formgrader_rows import FORMGRADER
from autograder.gradebook.marks.marks import append_marks, markables, new_mark
from autograder.gradebook.marks.stored_marksheets import (
    adopt_edits,
)
from autograder.gradebook.storage.facts import Collected, CopiedDates, Registered, save_fact
from autograder.gradebook.storage.grade_rows import read_student_rows
from autograder.gradebook.storage.records import PAGES_FILE, save_records
from autograder.gradebook.storage.tables import FORMAT, SCHEMA, VERSION, query
from autograder.gradebook.students.attempts import Attempt, History, MissingTime, save_histories
from autograder.gradebook.students.identity import Identity
from autograder.gradebook.students.stored_identities import save_identities
from autograder.grading.marked_work import with_shown_digests
from autograder.grading.results import Pages, Record
from autograder.workspace.course import Course
from autograder.workspace.files import read_files, replace_file
from autograder.workspace.given import GivenContent
from autograder.workspace.submissions import RECEIPT_FILES, read_submission, stamped_time

_OLD_FILES = ("records.db", "people.json", "collected", "dates", "backups")
OldFile = TypeVar("OldFile", bound=msgspec.Struct)


class _OldAttempt(Attempt, frozen=True):
    late: bool = False


class _OldHistory(msgspec.Struct):
    current: _OldAttempt
    earlier: list[_OldAttempt] = []


class _OldLedger(Collected, frozen=True):
    students: dict[str, _OldHistory] = msgspec.field(default_factory=dict)


class _OldPeople(msgspec.Struct):
    students: dict[str, Identity] = {}


class _OldHolds(msgspec.Struct):
    outdated_marks: list[tuple[str, str, float, str]] = []  # notebook, grade id, mark, why
    outdated_comments: list[tuple[str, str, str]] = []  # notebook, grade id, comment


def refuse_if_records_are_orphaned(course: Course) -> None:
    """Results of format 1 with no gradebook beside them mean that its marks have been lost."""
    if next(_old_results(course), None):
        raise CourseError(
            "This course has been graded before, but its gradebook is missing or empty, and with "
            "it any marks and comments. Put the gradebook back from your backup. To start again "
            f"with no marks, remove {course.state / 'records.db'}."
        )


def migrate(course: Course, db: sql.Connection) -> None:
    """Add our tables, and fill them from whatever is there. The old files are only read."""
    if not query(db, "SELECT id FROM submitted_assignment LIMIT 1"):
        refuse_if_records_are_orphaned(course)
    SCHEMA.create_all(db)
    db.execute(VERSION.insert().values(version=FORMAT))
    if (people := course.state / "people.json").exists():
        save_identities(db, _read(people, _OldPeople).students)
    for path in course.state.glob("dates/*.json"):
        save_fact(db, path.stem, _read(path, CopiedDates))
    for path in course.state.glob("collected/*/ledger.json"):
        _migrate_ledger(course, db, path)
    for assignment, content, pages in _old_results(course):
        _migrate_result(course, db, assignment, content, pages)
    for (name,) in query(db, "SELECT name FROM assignment"):
        adopt_edits(db, name)


def put_old_files_away(course: Course) -> None:
    """Move format 1's files beside the backup, as `.mle-course/` may now be deleted at will."""
    folder = course.backups_folder / f"format-1-{datetime.now(UTC):%Y-%m-%d-%H%M%S}"
    for name in _OLD_FILES:
        if (course.state / name).exists():
            folder.mkdir(parents=True, exist_ok=True)
            shutil.move(course.state / name, folder / name)


def _read(path: Path, kind: type[OldFile]) -> OldFile:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise CourseError(
            f"{path} is damaged ({error}). Restore it, or remove it and collect again."
        ) from error


def _migrate_ledger(course: Course, db: sql.Connection, path: Path) -> None:
    name, ledger = path.parent.name, _read(path, _OldLedger)
    save_fact(db, name, Collected(ledger.lms, ledger.title, ledger.roster))
    if (kept := path.with_name("attempts")).is_dir():
        shutil.copytree(kept, course.attempts_folder(name), symlinks=True, dirs_exist_ok=True)
    histories = {}
    for student, old in ledger.students.items():
        if ledger.lms == "Moodle" and ledger.roster.get(student):
            # Format 1 kept a member's own number, which Moodle would take for another team's.
            old.current = replace(old.current, address="")
            old.earlier = [replace(each, address="") for each in old.earlier]
        earlier = _numbered(old.earlier, kept / student)
        last = max((attempt.number for attempt in earlier), default=0)
        histories[student] = History(_attempt(old.current, last + 1), earlier)
    save_histories(db, name, histories)


def _numbered(listed: list[_OldAttempt], kept: Path) -> list[Attempt]:
    """Format 1 did not note which folder holds which attempt, so their files and times tell."""
    listed, attempts = list(listed), []
    folders = [folder for folder in kept.glob("*") if folder.name.isdecimal()]
    for folder in sorted(folders, key=lambda folder: int(folder.name)):
        files = {n: c for n, c in read_files(folder).items() if n not in RECEIPT_FILES}
        found = _OldAttempt(digest(files), stamped_time(folder))
        at_that_time = [old for old in listed if old.stamp == found.stamp]
        unchanged = [old for old in at_that_time if old.digest == found.digest]
        if fitting := unchanged or at_that_time:  # a TA may have mended its files
            found = fitting[0]
            listed.remove(found)
        attempts.append(_attempt(found, int(folder.name)))
    return attempts


def _attempt(old: _OldAttempt, number: int) -> Attempt:
    by_source: dict[str, MissingTime] = {"Canvas": "on time", "Moodle": "ask"}
    missing_time = "late" if old.late else by_source.get(old.lms, "unknown")
    return Attempt(
        old.digest, old.time, old.zone, missing_time, old.serial, old.address, old.lms, number
    )


def _old_results(course: Course) -> Iterator[tuple[str, bytes, bytes]]:
    path = course.state / "records.db"
    if not path.exists():
        return
    statement = """SELECT assignment, record.content, pages.content
                   FROM record JOIN pages USING (assignment, student)"""
    try:
        with contextlib.closing(sqlite3.connect(path)) as records:
            if records.execute("PRAGMA user_version").fetchone()[0]:
                yield from records.execute(statement)
    except sqlite3.Error as error:
        raise CourseError(
            f"{path} is damaged ({error}). Restore it, or move it away: `grade` makes its results "
            "anew, and the TAs' marks and comments are in the gradebook."
        ) from error


def _migrate_result(
    course: Course, db: sql.Connection, assignment: str, content: bytes, pages: bytes
) -> None:
    from autograder.gradebook.opening.old_digests import with_todays_digests  # It needs NumPy.

    record = msgspec.msgpack.decode(content, type=Record)
    student = record.student
    shown = msgspec.msgpack.decode(pages, type=Pages)
    record = with_shown_digests(with_todays_digests(course, assignment, record, shown), shown)
    record = replace(
        record, work=read_submission(course, assignment, student, GivenContent()).digest
    )
    save_records(db, assignment, [record])
    save_fact(db, assignment, Registered())
    if (autograded := course.folder("autograded", assignment, student)).is_dir():
        replace_file(autograded / PAGES_FILE, pages)

    # Only marks that were held need more than adopting.
    holds = msgspec.msgpack.decode(content, type=_OldHolds)
    reasons = {(notebook, cell, mark): why for notebook, cell, mark, why in holds.outdated_marks}
    if not reasons and not holds.outdated_comments:
        return
    rows = read_student_rows(db, assignment, [student])[student]
    for key, cell in markables(record).items():
        mark = new_mark(student, cell, FORMGRADER)
        if (row := rows.grades.get(key)) and row.manual is not None:
            hold = reasons.get((*key, row.manual), "") if row.needs_marking else ""
            mark = replace(mark, score=row.manual, extra=row.extra, hold=hold)
        if key in rows.comments and (comment := rows.comments[key].manual):
            outdated = (*key, comment) in holds.outdated_comments
            mark = replace(mark, comment=comment, comment_answer=None if outdated else cell.answer)
        if not mark.is_empty:
            append_marks(db, assignment, [mark])
