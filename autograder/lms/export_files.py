"""Writing an export's files, and never over one that somebody else made."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from autograder.errors import CourseError
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.storage.facts import load_fact, save_fact
from autograder.workspace.course import Course

_WHOLE_COURSE = ""  # in place of an assignment's name


class ExportedFiles(msgspec.Struct, frozen=True):
    """The digests of all files that `export` has written, wherever they have been moved since."""

    digests: frozenset[str] = frozenset()


def is_own(course: Course, path: Path) -> bool:
    """Whether `path` is a file just as `export` wrote it."""
    with reading(course) as db:
        return (
            path.is_file() and _digest(path) in load_fact(db, _WHOLE_COURSE, ExportedFiles).digests
        )


def refuse_to_replace(course: Course, path: Path) -> None:
    """Stop if writing to `path` would lose anything."""
    is_empty_file = path.is_file() and path.stat().st_size == 0
    if path.exists() and not is_empty_file and not is_own(course, path):
        raise CourseError(
            f"{path} is there already, and is not as `export` wrote it. Nothing was written. "
            "Give --out another name, or delete that file if you do not need it."
        )


@contextmanager
def exporting(course: Course, path: Path) -> Iterator[Path]:
    """Give a file to write. Once it is whole, it takes the place of `path`."""
    refuse_to_replace(course, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".{path.name}.{os.getpid()}.new")
    try:
        yield staged
        with transaction(course) as db:
            known = load_fact(db, _WHOLE_COURSE, ExportedFiles).digests
            save_fact(db, _WHOLE_COURSE, ExportedFiles(known | {_digest(staged)}))
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def write_export(course: Course, path: Path, content: bytes) -> None:
    """Write a file that a later export may replace."""
    with exporting(course, path) as staged:
        staged.write_bytes(content)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
