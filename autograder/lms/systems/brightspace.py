"""Brightspace. A download has names such as `70011-30055 - Wei Li - Mar 2, 2026 905 PM/hw.ipynb`.

The two numbers are taken to be the student's and the assignment's. Neither is on any sheet.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from autograder.errors import CourseError
from autograder.gradebook.students.identity import identity
from autograder.lms.columns import Header, Layout
from autograder.lms.handin import Context, Handin, HandinFile
from autograder.lms.interface import Lms, Upload
from autograder.workspace.archive import ArchiveEntry
from autograder.workspace.clock import read_time

_FILE = re.compile(
    r"(?:[^/]*/)*?(?P<user>\d+)-(?P<title>\d+) - (?P<name>[^/]+?) - (?P<time>[^/]*?\d{4}[^/]*?)"
    r"(?:/| - )(?P<file>.+)",
    re.DOTALL,
)
_MARK_HEADING = re.compile(  # as in "HW 1 Points Grade <Numeric MaxPoints:10 Weight:5>"
    r"(?P<title>.*?) Points Grade\s*(<.*?MaxPoints:\s*(?P<maximum>[\d.,]+).*>|<.*>)?", re.IGNORECASE
)


class Brightspace(Lms):
    """D2L Brightspace's downloads and its export of grades."""

    name = "Brightspace"
    headings: ClassVar[Mapping[str, str]] = {"number": "orgdefinedid"}

    def read_download(
        self, files: Sequence[ArchiveEntry], context: Context
    ) -> Iterator[HandinFile]:
        for entry in files:
            found = _FILE.fullmatch(entry.name)
            if not found:
                continue
            time = read_time(found["time"])
            if time is None:
                raise CourseError(
                    f"The time in {entry.name} cannot be read for sure, so attempts cannot be put "
                    "in order. Set Brightspace to English (United States) and download again."
                )
            # Some sites put the username or the student number beside the name.
            hint = next((word for word in found["name"].split() if re.search(r"\d", word)), "")
            who = identity(found["name"], brightspace=found["user"], hint=hint)
            yield HandinFile(Handin(who, time, title=found["title"]), found["file"], entry)

    def is_record(self, file_name: str) -> bool:
        return file_name == "index.html"

    def read_layout(self, header: Header) -> Layout | None:
        columns = header.columns_like(_MARK_HEADING)
        end = [n for n, heading in enumerate(header.slugs) if heading == "endoflineindicator"]
        if not (columns or end):
            return None
        # Its import asks for a sheet without names and addresses.
        ids = [header.roles[role] for role in ("number", "login") if role in header.roles]
        return Layout(header.roles, columns, [*(ids or header.roles.values()), *end])

    def import_steps(self, upload: Upload) -> list[str]:
        return [
            f'In Grades, choose "Enter Grades" and then "Import": {upload.path}.',
            "Check the preview, and import.",
        ]
