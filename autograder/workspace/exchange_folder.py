"""Finding and reading what students have put in nbgrader's exchange.

A submission's folder stays its student's, who can change it while we read. So each file is opened
by its folder's descriptor, and no link is ever followed.
"""

import fnmatch
import os
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.errors import Unreadable
from autograder.wording import encodable
from autograder.workspace.clock import Zones
from autograder.workspace.course import Course
from autograder.workspace.files import Files
from autograder.workspace.given import Given, given_sizes
from autograder.workspace.settings import MEGABYTE
from autograder.workspace.submissions import (
    SECRET_FILE,
    TIMESTAMP_FILE,
    ZONE_ADVICE,
    excess,
    parse_timestamp,
    read_receipt,
)

_USUAL_ROOT = "/usr/local/share/nbgrader/exchange"
_RANDOM_ENDING = 12  # characters, after a plus sign
_SETTLING_SECONDS = 10

OWNER_ADVICE = (
    "If all students share that account, set c.ExchangeCollect.check_owner = False in "
    "nbgrader_config.py. Otherwise it was handed in under another's name: remove it."
)


@dataclass(frozen=True)
class Delivery:
    """One press of Submit."""

    student: str
    assignment: str
    time: datetime
    folder: Path
    owner: int  # the number of the account that made the folder
    zones: Zones = ()  # that its timestamp may name


def exchange_root(course: Course) -> Path:
    """The folder that students and staff share."""
    return course.root / str(course.option("Exchange", "root", _USUAL_ROOT))


def inbound_folder(course: Course) -> Path:
    """Where `nbgrader submit` puts this course's work."""
    return exchange_root(course) / course.course_id / "inbound"


def inbound_entries(course: Course) -> list[Path]:
    """Whatever students have put there. Empty if the course has no exchange."""
    try:
        return sorted(inbound_folder(course).iterdir()) if course.course_id else []
    except OSError:
        return []


def split_name(folder: Path, assignment: str) -> tuple[str, bytes]:
    """The student and the time in STUDENT+ASSIGNMENT+TIME[+RANDOM]. Empty for another name."""
    student, _, rest = folder.name.rpartition(f"+{assignment}+")
    if not student or student.startswith(".") or student != encodable(student):
        return "", b""
    stamp, _, ending = rest.rpartition("+")
    return student, os.fsencode(stamp if len(ending) == _RANDOM_ENDING else rest)


def read_name(course: Course, folder: Path, assignment: str) -> Delivery | None:
    """What a folder's name says, if it is a submission of this assignment with a sure time."""
    student, stamp = split_name(folder, assignment)
    zones = course.timestamp_zones
    when = parse_timestamp(stamp, zones)
    if when is None:
        return None
    try:
        return Delivery(student, assignment, when, folder, folder.lstat().st_uid, zones)
    except OSError:  # Its student has removed it.
        return None


def zone_fault(course: Course, folder: Path, assignment: str) -> str:
    """What to tell the staff, if only its time's zone keeps a folder from being a submission."""
    _, stamp = split_name(folder, assignment)
    without_zone = stamp.rpartition(b" ")[0]
    if parse_timestamp(stamp, course.timestamp_zones) or not parse_timestamp(without_zone):
        return ""
    return f"{folder} has no sure time. {ZONE_ADVICE}"


def deliveries(course: Course, assignment: str) -> list[Delivery]:
    """All submissions of an assignment, the oldest first."""
    found = (read_name(course, folder, assignment) for folder in inbound_entries(course))
    return sorted(filter(None, found), key=lambda delivery: (delivery.time, delivery.folder))


def is_complete(delivery: Delivery) -> bool:
    """Whether `nbgrader submit` has finished. It writes the time, and then the secret, last."""
    try:
        status = delivery.folder.lstat()
        receipt = read_receipt(delivery.folder) if stat.S_ISDIR(status.st_mode) else {}
    except OSError:  # Its permissions are set after that.
        return False
    stamped = parse_timestamp(receipt.get(TIMESTAMP_FILE, b""), delivery.zones)
    if stamped == delivery.time and receipt.get(SECRET_FILE):
        return True
    # Older versions of nbgrader write no secret.
    return stamped is not None and time.time() - status.st_ctime > _SETTLING_SECONDS


def impostor(course: Course, delivery: Delivery) -> str:
    """The account that made this folder, if it is neither its student's nor one of the staff's."""
    import pwd

    owner = delivery.owner
    checked = course.option("ExchangeCollect", "check_owner", True)
    if not checked or owner in (0, os.geteuid(), delivery.folder.parent.stat().st_uid):
        return ""
    try:
        account = pwd.getpwuid(owner).pw_name
    except KeyError:  # On a hub of containers, students have no account on this machine.
        return ""
    return "" if account == delivery.student else account


def read_delivery(course: Course, delivery: Delivery, assignment: Given) -> Files:
    """The files, with the secret and without the given data. Raises Unreadable past the limits."""
    given = given_sizes(assignment)
    limits = course.for_assignment(delivery.assignment).limits
    files, size, count = {}, 0, 0
    try:
        for name, descriptor in _open_files(course, delivery.folder):
            with os.fdopen(descriptor, "rb") as file:
                count += name not in given
                status = os.fstat(descriptor)
                is_data = name in assignment.data and status.st_size == given[name]
                if stat.S_ISREG(status.st_mode) and not is_data:
                    room = limits.input_mb * MEGABYTE - size + given.get(name, 0)
                    files[name] = file.read(min(room, status.st_size) + 1)
                    size += max(0, len(files[name]) - given.get(name, 0))
            if fault := excess(limits, size, count - 2, name.count("/")):  # 2 are the receipt
                raise Unreadable(fault)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from error
    return files


def _open_files(course: Course, folder: Path) -> Iterator[tuple[str, int]]:
    def refuse(error: OSError) -> None:
        raise error

    ignored = course.ignore_in_submissions
    for path, folders, names, parent in os.fwalk(folder, onerror=refuse):
        if len(folders) > course.limits.files:
            raise Unreadable(f"holds more than {course.limits.files} folders (files)")
        for listed in (folders, names):
            listed[:] = [n for n in listed if not any(fnmatch.fnmatch(n, p) for p in ignored)]
        for name in names:
            if stat.S_ISREG(os.lstat(name, dir_fd=parent).st_mode):
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                relative = Path(path, name).relative_to(folder).as_posix()
                yield encodable(relative), os.open(name, flags, dir_fd=parent)
