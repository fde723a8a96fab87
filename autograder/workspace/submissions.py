"""Reading one folder of `submitted/`, which is never changed."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import dateutil.parser
import dateutil.tz

from autograder.fingerprint import digest, same_everywhere
from autograder.wording import encodable
from autograder.workspace.course import Course
from autograder.workspace.files import Files, walk_files
from autograder.workspace.settings import MEGABYTE, Limits

TIMESTAMP_FILE = "timestamp.txt"
LATE_FILE = "late.txt"
SECRET_FILE = "submission_secret.txt"
RECEIPT_FILES = (TIMESTAMP_FILE, SECRET_FILE, LATE_FILE)
"""What the exchange or `collect` adds to a student's work."""
REFUSAL_FILE = "not-collected.txt"
"""Stands in for an attempt of which nothing could be collected, and says why."""


@dataclass(frozen=True)
class Submission:
    files: Files = field(default_factory=dict)
    receipt: Files = field(default_factory=dict)
    refusal: str = ""  # why it was not read
    links: list[str] = field(default_factory=list)  # they could lead to the solutions

    def fingerprint(self, plan_fingerprint: str) -> str:
        """A digest that changes whenever the submission needs grading again."""
        files = same_everywhere({**self.files, **self.receipt})
        return digest(plan_fingerprint, files, self.refusal, *self.links)

    @property
    def digest(self) -> str:
        """A digest of the work alone, whatever its files are called and whenever it came."""
        return digest(*sorted(same_everywhere(self.files).values()), self.refusal)

    @property
    def submitted_at(self) -> datetime | None:
        return parse_timestamp(self.receipt.get(TIMESTAMP_FILE, b""))


def read_receipt(folder: Path, names: Sequence[str] = RECEIPT_FILES) -> Files:
    """The files that record how a submission arrived, such as its timestamp."""
    receipt = {}
    for name in names:
        if (path := folder / name).is_file() and not path.is_symlink():
            with path.open("rb") as file:
                receipt[name] = file.read(10_000)
    return receipt


def stamped_time(folder: Path) -> datetime | None:
    """The time in a submission's timestamp.txt, if it has one that can be read."""
    return parse_timestamp(read_receipt(folder, [TIMESTAMP_FILE]).get(TIMESTAMP_FILE, b""))


def read_submission(
    course: Course, assignment: str, student: str, given: Files, folder: Path | None = None
) -> Submission:
    """The work in `submitted/`, or in the `folder` of another attempt.

    Copies of the `given` files, which came with the assignment, count against no limit.
    """
    folder = folder or course.folder("submitted", assignment, student)
    limits = course.for_assignment(assignment).limits
    paths: dict[str, Path] = {}
    links, count, size = [], 0, 0
    receipt: Files = {}
    try:
        receipt = read_receipt(folder)
        # A checkpoint may be all that is left of a notebook.
        ignored = [pattern for pattern in course.ignore if pattern != ".ipynb_checkpoints"]
        for name, entry in walk_files(folder, ignored):
            name = encodable(name)
            if name not in given:
                count += 1
            if not entry.is_file(follow_symlinks=False):
                links.append(name)
            elif name not in RECEIPT_FILES:
                paths[name] = Path(entry.path)
                size += max(0, entry.stat().st_size - len(given.get(name, b"")))
            if fault := excess(limits, size, count - len(receipt), name.count("/")):
                advice = "Trim it, or raise that limit in course.toml."
                return Submission({}, receipt, f"The submission {fault}. {advice}")
        return Submission({n: path.read_bytes() for n, path in paths.items()}, receipt, links=links)
    except OSError as error:
        return Submission({}, receipt, f"The submission cannot be read: {error.strerror}.")


def excess(limits: Limits, size: int, count: int, depth: int) -> str:
    """Which limit a submission of so many bytes, files and folders is past, if any."""
    if size > limits.input_mb * MEGABYTE:
        return f"is larger than {limits.input_mb} MB (input_mb)"
    if count > limits.files:
        return f"holds more than {limits.files} files (files)"
    if depth > limits.nesting:
        return f"nests more than {limits.nesting} folders (nesting)"
    return ""


@functools.lru_cache(maxsize=1 << 16)
def parse_timestamp(content: bytes) -> datetime | None:
    """nbgrader's form: a date, a time and perhaps a zone, which is UTC if left out."""
    words = content.decode("utf-8-sig", errors="replace").split()
    if not words:
        return None
    names_a_zone = len(words) == 3 and words[-1][0].isalpha()
    zone = dateutil.tz.gettz(words[-1]) if names_a_zone else None
    try:
        moment = dateutil.parser.parse(" ".join(words[:2] if zone else words))
        return moment.replace(tzinfo=moment.tzinfo or zone or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
