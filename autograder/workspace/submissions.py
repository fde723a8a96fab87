"""Reading one folder of `submitted/`, which is never changed."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import dateutil.parser

from autograder.fingerprint import digest, same_everywhere
from autograder.wording import encodable
from autograder.workspace.clock import Zones, with_abbreviation
from autograder.workspace.course import Course
from autograder.workspace.files import Files, walk_files
from autograder.workspace.given import Given, given_names, given_sizes
from autograder.workspace.names import is_archive
from autograder.workspace.settings import MEGABYTE, Limits

TIMESTAMP_FILE = "timestamp.txt"
LATE_FILE = "late.txt"
SECRET_FILE = "submission_secret.txt"
RECEIPT_FILES = (TIMESTAMP_FILE, SECRET_FILE, LATE_FILE)
"""What the exchange or `collect` adds to a student's work."""
REFUSAL_FILE = "not-collected.txt"
"""Stands in for an attempt of which nothing could be collected, and says why."""
ZONE_ADVICE = (
    "If it names a zone such as CST, set c.Exchange.timezone in nbgrader_config.py to the one "
    'that students submit in, such as "America/Chicago".'
)
_HALVES = ("AM", "PM")


@dataclass(frozen=True)
class Submission:
    files: Files = field(default_factory=dict)
    receipt: Files = field(default_factory=dict)
    refusal: str = ""  # why it was not read
    links: list[str] = field(default_factory=list)  # they could lead to the solutions
    changed_data: list[str] = field(default_factory=list)  # unread, as the given data is used
    zones: Zones = ()  # that its timestamp may name

    def fingerprint(self, plan_fingerprint: str) -> str:
        """A digest that changes whenever the submission needs grading again."""
        files = same_everywhere({**self.files, **self.receipt})
        return digest(plan_fingerprint, files, self.refusal, *self.links, *self.changed_data)

    @property
    def digest(self) -> str:
        """A digest of the work alone, whatever its files are called and whenever it came."""
        return digest(*sorted(same_everywhere(self.files).values()), self.refusal)

    @property
    def notes(self) -> list[str]:
        """What a TA should know of how the folder was read."""
        notes = []
        if self.receipt.get(TIMESTAMP_FILE, b"").strip() and not self.submitted_at:
            fault = f"{TIMESTAMP_FILE} holds no sure date, so lateness is not known."
            notes.append(f"{fault} {ZONE_ADVICE}")
        if self.links:
            notes.append(f"Links are not followed. Left out: {', '.join(self.links[:5])}.")
        if self.changed_data:
            names = ", ".join(self.changed_data[:5])
            notes.append(f"The course's data was used in place of what was handed in as {names}.")
        return notes

    @property
    def submitted_at(self) -> datetime | None:
        return parse_timestamp(self.receipt.get(TIMESTAMP_FILE, b""), self.zones)


def read_receipt(folder: Path, names: Sequence[str] = RECEIPT_FILES) -> Files:
    """The files that record how a submission arrived, such as its timestamp."""
    receipt = {}
    for name in names:
        if (path := folder / name).is_file() and not path.is_symlink():
            with path.open("rb") as file:
                receipt[name] = file.read(10_000)
    return receipt


def stamped_time(folder: Path, zones: Zones = ()) -> datetime | None:
    """The time in a submission's timestamp.txt, if it has one that can be read."""
    return parse_timestamp(read_receipt(folder, [TIMESTAMP_FILE]).get(TIMESTAMP_FILE, b""), zones)


def read_submission(
    course: Course, assignment: str, student: str, given: Given, folder: Path | None = None
) -> Submission:
    """The work in `submitted/`, or in the `folder` of another attempt.

    Copies of the `given` files count against no limit, and those of its data are not read.
    """
    folder = folder or course.folder("submitted", assignment, student)
    submission = Submission(zones=course.timestamp_zones)
    try:
        submission = replace(submission, receipt=read_receipt(folder))
        return _with_work(submission, course.for_assignment(assignment), folder, given)
    except OSError as error:
        return replace(submission, refusal=f"The submission cannot be read: {error.strerror}.")


def _with_work(submission: Submission, course: Course, folder: Path, given: Given) -> Submission:
    sizes = given_sizes(given)
    listed = walk_files(folder, course.ignore_in_submissions)
    work = ((encodable(name), entry) for name, entry in listed if name not in RECEIPT_FILES)
    entries = dict(itertools.islice(work, course.limits.files + len(sizes) + 1))
    copies = given_names(entries, sizes)
    to_read, links, changed_data = [], [], []
    own_size = packed_size = 0
    for name, entry in entries.items():
        given_name = copies.get(name, "")
        if not entry.is_file(follow_symlinks=False):
            links.append(name)
        elif given_name in given.data:
            if entry.stat().st_size != sizes[given_name]:
                changed_data.append(name)
        else:
            to_read.append(name)
            own_size += max(0, entry.stat().st_size - sizes.get(given_name, 0))
            if is_archive(name):
                packed_size += entry.stat().st_size
    own_size -= min(packed_size, sum(sizes.values()))  # Archives may hold the given files.
    depth = max((name.count("/") for name in entries), default=0)
    if fault := excess(course.limits, own_size, len(entries) - len(copies), depth):
        advice = "Trim it, or raise that limit in course.toml."
        return replace(submission, refusal=f"The submission {fault}. {advice}")
    files = {name: Path(entries[name].path).read_bytes() for name in to_read}
    return replace(submission, files=files, links=links, changed_data=sorted(changed_data))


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
def parse_timestamp(content: bytes, zones: Zones = ()) -> datetime | None:
    """nbgrader's form: a date, a time and perhaps a zone, which is UTC if left out.

    A zone such as CST is looked for among `zones`. None if the date or the zone is unsure.
    """
    words = content.decode("utf-8-sig", errors="replace").split()
    names_a_zone = len(words) == 3 and words[2][0].isalpha() and words[2].upper() not in _HALVES
    name = words.pop() if names_a_zone else ""
    try:
        clock = dateutil.parser.parse(" ".join(words), tzinfos=_offset_alone)
        if "/" in name:
            return clock.replace(tzinfo=ZoneInfo(name)).astimezone(UTC)
        moment = with_abbreviation(clock, name, zones) if name else clock
        return moment and moment.astimezone(UTC)
    except (ValueError, OverflowError, KeyError, OSError):
        return None


def _offset_alone(name: str | None, offset: int | None) -> int:
    """Left to itself, dateutil would pass over a zone that it does not know."""
    if name and offset is None:
        raise ValueError(name)
    return offset or 0
