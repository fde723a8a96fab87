"""What a download says about one attempt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from autograder.gradebook.identity import Identity
from autograder.workspace.archive import ArchiveEntry

MissingTime = Literal["on time", "late", "ask", "unknown"]
"""What it means that an attempt has no time.

"on time" and "late" are the LMS's own verdict. With "ask", the LMS knows the time and the TA can
fetch it. With "unknown", there may be no record of it anywhere.
"""


@dataclass(frozen=True)
class Handin:
    """One attempt, as the download describes it."""

    who: Identity
    time: datetime | None = None  # without a zone if the LMS gave none
    missing_time: MissingTime = "unknown"
    serial: int = 0  # Canvas's attachment id, which grows with time
    address: str = ""  # how a feedback file's name must start to find its way back
    title: str = ""  # the LMS's name or number for the assignment
    label: str = ""  # the name in the file's name, where it may be a group's


Claim = tuple[Handin, str, ArchiveEntry]
"""A file of an attempt, with its name less the LMS's prefix."""


@dataclass(frozen=True)
class Context:
    assignment: str
    notebooks: Sequence[str]  # the source notebooks' names, without .ipynb
    zone: ZoneInfo
    nesting: int
    download: str  # the name of the zip or folder, without its suffix


def is_work(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".zip"))


def moodle_address(name: str, participant: str) -> str:
    plain = re.sub(r"[_/\\]", " ", name).strip(" .~") or "Participant"
    return f"{plain}_{participant}_assignsubmission_file/"
