"""Blackboard. A download has names such as `HW 1_user1_attempt_2026-03-02-21-05-33_hw.ipynb`.

Each attempt also has a receipt, whose name ends in `.txt` straight after the time.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.errors import CourseError
from autograder.gradebook.students.identity import identity
from autograder.lms.columns import Header, Layout
from autograder.lms.handin import Context, Handin, HandinFile, base_name
from autograder.lms.interface import Lms, Upload
from autograder.workspace.archive import ArchiveEntry
from autograder.workspace.clock import read_time, with_abbreviation

_FILE = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL
)
_MARK_HEADING = re.compile(  # as in "HW 1 [Total Pts: 10 Score] |90001"
    r"(?P<title>.*?)\s*(\[[^\[\]\d]*(?P<maximum>\d[\d.,]*)[^\[\]]*\])?\s*\|\d+"
)
_FIXED_COLUMNS = {"last": 0, "first": 1, "login": 2}  # in whatever language they are headed


@dataclass(frozen=True)
class _Receipt:
    name: str = ""
    login: str = ""
    zone: str = ""  # an abbreviation, such as EST


@dataclass
class _AttemptFiles:
    work: list[tuple[str, ArchiveEntry]] = field(default_factory=list)
    receipts: list[ArchiveEntry] = field(default_factory=list)


class Blackboard(Lms):
    """The downloads and Grade Center sheets of Blackboard Learn's Original view."""

    name = "Blackboard"

    def read_download(
        self, files: Sequence[ArchiveEntry], context: Context
    ) -> Iterator[HandinFile]:
        # An attempt is known by its prefix, which is TITLE_USERNAME, and by its time.
        attempts: dict[tuple[str, str], _AttemptFiles] = defaultdict(_AttemptFiles)
        for entry in files:
            if found := _FILE.fullmatch(base_name(entry)):
                attempt = attempts[found["prefix"], found["time"]]
                if found["file"]:
                    attempt.work.append((found["file"], entry))
                else:
                    attempt.receipts.append(entry)
        receipts = {key: _read_receipt(attempt.receipts) for key, attempt in attempts.items()}
        titles = _titles(receipts)
        for (prefix, stamp), attempt in attempts.items():
            handin = _handin(prefix, stamp, receipts[prefix, stamp], titles, context)
            # With no file attached, the receipt holds whatever the student typed.
            for name, entry in attempt.work or [("receipt.txt", attempt.receipts[0])]:
                yield HandinFile(handin, name, entry)

    def is_record(self, file_name: str) -> bool:
        return bool(_FILE.fullmatch(file_name))

    def read_layout(self, header: Header) -> Layout | None:
        columns = header.columns_like(_MARK_HEADING)
        if not columns:
            return None
        roles = header.roles if "login" in header.roles else _FIXED_COLUMNS
        # A column of totals gives its maximum as "up to 30".
        return Layout(roles, [each for each in columns if "up to" not in each.heading.lower()])

    def import_steps(self, upload: Upload) -> list[str]:
        return [
            f'In the Full Grade Center, choose "Work Offline" and then "Upload": {upload.path}.',
            "Check that it matches the assignment's column and adds none, and submit.",
        ]


def _handin(
    prefix: str, stamp: str, receipt: _Receipt, titles: set[str], context: Context
) -> Handin:
    fitting = [title for title in titles if prefix.startswith(f"{title}_")]
    title = max(fitting, key=len, default=prefix.partition("_")[0])
    login = receipt.login or prefix.removeprefix(f"{title}_")
    day, clock = stamp[:10], stamp[11:].replace("-", ":")
    time = read_time(f"{day} {clock}")
    if time and receipt.zone:
        in_its_zone = with_abbreviation(time, receipt.zone, (context.zone,))
        # Blackboard has names of its own, such as SGT and MEZ, which may mean the course's zone.
        if in_its_zone is None and context.zone.key == "UTC":
            raise CourseError(
                f"The receipt of {login} gives its time in {receipt.zone}, a zone that cannot be "
                'told for sure. Name it in course.toml, as in timezone = "America/Chicago".'
            )
        time = in_its_zone or time
    return Handin(identity(receipt.name, login=login), time, title=title)


def _read_receipt(candidates: Sequence[ArchiveEntry]) -> _Receipt:
    """Read the first three lines only, as those further down hold what the student typed."""
    entry = next((entry for entry in candidates if not entry.fault), None)
    if entry is None:
        return _Receipt()
    try:
        text = entry.read()[:2000].decode("utf-8-sig", "replace")
    except OSError:
        return _Receipt()
    name_line, _, date_line, *_ = [*map(str.strip, text.splitlines()), "", "", ""]
    person = re.fullmatch(r"[^:]*:\s*(.*)\((.+)\)", name_line)  # Name: Given Family (user1)
    name, login = person.groups() if person else ("", "")
    zone = re.search(r"\d:\d\d.* ([A-Z]{3,4})$", date_line)
    return _Receipt(name, login, zone[1] if zone else "")


def _titles(receipts: Mapping[tuple[str, str], _Receipt]) -> set[str]:
    """The assignments' titles. Titles and usernames may hold "_", so a receipt must part them."""
    titles = set()
    for (prefix, _), receipt in receipts.items():
        if receipt.login and prefix.endswith(f"_{receipt.login}"):
            titles.add(prefix.removesuffix(f"_{receipt.login}"))
    return titles or {_shared_title([prefix for prefix, _ in receipts])}


def _shared_title(prefixes: Sequence[str]) -> str:
    """Without receipts, the title is taken to be the words that all prefixes start with."""
    shared = []
    for words in zip(*(prefix.split("_")[:-1] for prefix in prefixes), strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    return "_".join(shared)
