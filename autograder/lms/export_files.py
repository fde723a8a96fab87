"""What an export is asked and reports, and writing its files, never over somebody else's."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from autograder.errors import CourseError
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.storage.facts import load_fact, save_fact
from autograder.workspace.course import Course

_WHOLE_COURSE = ""  # in place of an assignment's name


@dataclass(frozen=True)
class ExportRequest:
    """The options of `mle-course export`."""

    out: Path
    sheet: Path | None = None
    column: str | None = None
    rescale: bool | None = None  # None: ask, if the maxima differ
    comments: bool = False
    whole_sheet: bool = False

    @property
    def feedback_zip(self) -> Path:
        return self.out.with_name(f"{self.out.stem}-feedback.zip")


@dataclass
class Export:
    """What to tell the TA."""

    lists: dict[str, list[str]] = field(default_factory=dict)  # of students, by heading
    summary: list[str] = field(default_factory=list)
    steps: list[tuple[str, str]] = field(default_factory=list)  # where, and what to do there


class ExportedFiles(msgspec.Struct, frozen=True):
    """The digests of all files that `export` has written, wherever they have been moved since."""

    digests: frozenset[str] = frozenset()


def is_own(course: Course, path: Path) -> bool:
    """Whether `path` is a file just as `export` wrote it."""
    with reading(course) as db:
        written = load_fact(db, _WHOLE_COURSE, ExportedFiles).digests
    return path.is_file() and _digest(path) in written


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
