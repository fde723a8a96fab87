"""The last look at what is about to be published."""

import contextlib
import importlib.util
import re
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from autograder.workspace.course import Course
from autograder.workspace.files import Files, read_files

_PRIVATE_FOLDERS = {"submitted", "autograded", "feedback", "attempts", "backups", ".mle-course"}
_WEEKLY_FILES = (".ipynb", ".html", ".zip")
_IMPORTS_REFERENCE = re.compile(rb"(?:from|import) +mle_helpers\b")
_WORD = re.compile(rb"[\w@.+-]+")
# Anything shorter may well be in a data file by chance.
_TELLING_ID_LENGTH = 6
_TELLING_SEED_LENGTH = 9
_LOGIN = re.compile(rb"(?=.*[a-z])(?=.*\d).{%d,}|.+@.+" % _TELLING_ID_LENGTH)


def find_private(files: Files, course: Course, withheld: Collection[str]) -> Iterator[str]:
    """Name each file that holds the seed, the reference, students' data or a later week."""
    reference = _reference_modules()
    students = _student_identifiers(course)
    for name, content in files.items():
        path = PurePosixPath(name)
        # A data file may happen to share a week's name.
        stem = path.stem.removesuffix("-checkpoint") if path.suffix in _WEEKLY_FILES else ""
        if private := _PRIVATE_FOLDERS.intersection(path.parts):
            yield f"{name} is in a folder named {private.pop()}/, which is never published."
        elif later := {*path.parent.parts, stem}.intersection(withheld):
            yield f"{name} belongs to {later.pop()}, which is not out yet."
        elif _holds_seed(content, course.settings.seed):
            yield f"{name} holds the seed of the hidden tests."
        elif content in reference or _IMPORTS_REFERENCE.search(content):
            yield f"{name} holds or imports mle_helpers, the reference that students do not get."
        elif content.startswith(b"SQLite format 3") and b"submitted_assignment" in content:
            yield f"{name} is a gradebook."
        elif student := _named_student(name.encode() + b" " + content, students):
            yield f"{name} names the student {student}."


def _holds_seed(content: bytes, seed: int) -> bool:
    digits = b"%d" % seed
    if len(digits) < _TELLING_SEED_LENGTH or digits not in content:
        return False
    return re.search(rb"(?<![\d.])%b(?!\d)" % digits, content) is not None


def _reference_modules() -> set[bytes]:
    spec = importlib.util.find_spec("mle_helpers")
    assert spec and spec.origin
    return set(read_files(Path(spec.origin).parent, ["__pycache__"]).values()) - {b""}


def _student_identifiers(course: Course) -> list[set[bytes]]:
    """For each student: the id, and the e-mail address and LMS id if the gradebook has them."""
    known = {s: {s} for name in course.assignments() for s in course.students(name)}
    if course.db_file and course.db_file.is_file():
        address = f"{course.db_file.as_uri()}?mode=ro"
        with (
            contextlib.suppress(sqlite3.OperationalError),  # a new gradebook may have no tables
            contextlib.closing(sqlite3.connect(address, uri=True)) as gradebook,
        ):
            for row in gradebook.execute("SELECT id, email, lms_user_id FROM student"):
                known[row[0]] = set(filter(None, row))
    return [
        {
            each.lower().encode()
            for each in names
            if not each.isdigit() or len(each) >= _TELLING_ID_LENGTH
        }
        for names in known.values()
    ]


def _named_student(content: bytes, students: list[set[bytes]]) -> str | None:
    """One address or login like ab1234 is enough. Plain words and numbers must make a roster."""
    if not students:
        return None
    words = {word.strip(b".-") for word in _WORD.findall(content.lower())}
    named = [found for names in students if (found := names & words)]
    is_roster = len(named) >= max(3, len(students) / 2)
    telling = [name for found in named for name in found if is_roster or _LOGIN.fullmatch(name)]
    return min(telling).decode() if telling else None
