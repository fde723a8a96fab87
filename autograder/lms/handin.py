"""What a download says about one attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from autograder.gradebook.students.attempts import MissingTime
from autograder.gradebook.students.identity import Identity
from autograder.workspace.archive import ArchiveEntry


@dataclass(frozen=True)
class Handin:
    """One attempt, as the download describes it."""

    who: Identity
    time: datetime | None = None  # without a zone if the LMS gave none
    missing_time: MissingTime = "unknown"
    serial: int = 0  # a number that grows with each attempt, for an LMS that gives no times
    address: str = ""  # how a feedback file's name must start to find its way back
    title: str = ""  # the LMS's name or number for the assignment
    label: str = ""  # the name in the file's name, where it may be a group's
    has_members_id: bool = False  # if this is a group's work, `who` has the id of one member


class HandinFile(NamedTuple):
    """One file of a download, and the attempt that it belongs to."""

    handin: Handin
    name: str  # as the student named it, without the LMS's prefix
    entry: ArchiveEntry


@dataclass(frozen=True)
class Context:
    """What is known of a download before its files are looked at."""

    assignment: str
    notebooks: Sequence[str]  # the source notebooks' names, without .ipynb
    zone: ZoneInfo
    nesting: int  # how deeply an LMS's own records may be nested
    download_name: str  # of the zip or folder, without its suffix


def is_work(name: str) -> bool:
    """Whether a file of this name is a notebook, or may hold one."""
    return name.lower().endswith((".ipynb", ".zip"))


def base_name(entry: ArchiveEntry) -> str:
    """The name of a download's file, without its folders."""
    return entry.name.rpartition("/")[2]
