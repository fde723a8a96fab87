"""Canvas. A download is a flat zip of names such as `familygiven_LATE_4101_880011_hw.ipynb`.

The first number is the student's id, and the second is the attachment's. There are no times.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from autograder.gradebook.students.identity import Identity, identity, slug
from autograder.lms.columns import Column, Header, Layout, WorkStatus
from autograder.lms.handin import Context, Handin, HandinFile, base_name, is_work
from autograder.lms.interface import FeedbackForms, Lms, Upload
from autograder.lms.systems.no_lms import free_columns
from autograder.workspace.archive import ArchiveEntry

# What a student typed or linked to has no attachment id.
_CONTENT = r"(?:(?P<serial>\d{1,20})_(?P<file>.+)|(?P<typed>text\.html|link\.html))"
_NAMED_FILE = re.compile(
    # A group may be called team_1: such a short number before two long ones is part of the name.
    r"(?P<name>[^/]*?(?:_\d\d?(?=_(?:late_)?\d{3,}_\d{4,}_))?)_(?P<late>late_)?(?P<user>\d{1,20})_"
    + _CONTENT,
    re.IGNORECASE | re.DOTALL,
)
_ANONYMOUS_FILE = re.compile(
    r"(?P<late>(?i:late)_)?anon_(?P<user>[^\W_]{5})_" + _CONTENT, re.DOTALL
)
_ZIP_ADDRESS = "zipped-"  # ends the address of work that was handed in as a zip
_MARK_HEADING = re.compile(r"(?P<title>.*?)\s*\(\d+\)")
_OTHER_ID_HEADINGS = ("integrationid", "rootaccount", "section")
_TOTAL_HEADING = re.compile("(current|final)(score|grade|points)")


class Canvas(Lms):
    """Canvas's downloads, its gradebook and group exports, and its re-upload of feedback."""

    name = "Canvas"
    headings: ClassVar[Mapping[str, str]] = {
        "login": "sisloginid",
        "number": "sisuserid",
        "canvas": "canvasuserid",
    }
    takes_feedback = True

    def read_download(
        self, files: Sequence[ArchiveEntry], context: Context
    ) -> Iterator[HandinFile]:
        by_user = defaultdict(list)
        for entry in files:
            name = base_name(entry)
            if found := _ANONYMOUS_FILE.fullmatch(name) or _NAMED_FILE.fullmatch(name):
                by_user[found["user"]].append((found, entry))
        for own_files in by_user.values():
            if handin := self._handin([found for found, _ in own_files], context.assignment):
                for found, entry in own_files:
                    yield HandinFile(handin, found["file"] or found["typed"], entry)

    def _handin(self, file_names: Sequence[re.Match[str]], assignment: str) -> Handin | None:
        """The attempt made of the files that have one user id."""
        names = {found.groupdict().get("name") for found in file_names}
        if len(names) > 1:
            # Several people share the number, so it is no id. Think of alice_2027_01_hw.ipynb.
            return None
        name, user = names.pop(), file_names[0]["user"]
        serial = max(int(found["serial"] or 0) for found in file_names)
        if name is None:
            who, address = identity(**{f"anonymous/{assignment}": user}), ""
        else:
            who, address = identity(name, canvas=user), _address(name, user, file_names)
        is_late = any(found["late"] for found in file_names)
        return Handin(
            who,
            missing_time="late" if is_late else "on time",
            serial=serial,
            address=address,
            label="anon" if name is None else name,
            has_members_id=name is not None,
        )

    def read_layout(self, header: Header) -> Layout | None:
        if "folder" not in header.roles or "section" not in header.slugs:
            return None
        if header.slugs[0] == "id" and "student" not in header.slugs:
            return None  # This is a list of nbgrader's ids that happens to have sections.
        roles = dict(header.roles)
        roles["canvas"] = roles.pop("folder")  # Here the column ID holds Canvas's ids.
        maxima = next((row for row in header.body[:5] if "pointspossible" in map(slug, row)), [])
        columns = header.columns_like(_MARK_HEADING, maxima) or _added_columns(header, maxima)
        ids = [n for n, heading in enumerate(header.slugs) if heading in _OTHER_ID_HEADINGS]
        return Layout(roles, columns, [*roles.values(), *ids])

    def identify(self, facts: Mapping[str, str], assignment: str) -> Identity | None:
        who = identity(**facts)
        is_student_view = who.name == "Test Student" and not facts.get("number")
        return None if is_student_view else who

    def why_skipped(self, status: WorkStatus, cell: str, *, above_maximum: bool) -> str:
        return "the cell says N/A, so it is not assigned to them" if cell.upper() == "N/A" else ""

    def import_steps(self, upload: Upload) -> list[str]:
        steps = []
        # A member with no row counts as differing: they would get the others' mark too.
        uneven = [team for team in upload.teams if len(set(map(upload.marks.get, team))) > 1]
        if uneven:
            steps.append(
                'If it is a group assignment, edit it and tick "Assign Grades to Each Student '
                'Individually". Canvas otherwise gives one mark to a whole group, and in these '
                "the marks differ or someone is left out: "
                f"{'; '.join(', '.join(team) for team in uneven)}."
            )
        steps.append(
            f'In Grades, choose "Import": {upload.path}. Check the changes, and save them.'
        )
        return steps

    def feedback_steps(self, path: Path, *, has_own_sheet: bool) -> list[str]:
        return [f'On the assignment\'s page, choose "Re-Upload Submissions": {path}.']

    def feedback_files(self, address: str, feedback: FeedbackForms) -> dict[str, bytes]:
        """Canvas shows a returned file under the attachment's name, so it must be of that kind."""
        if not address.endswith(_ZIP_ADDRESS):
            return {f"{address}feedback.ipynb": feedback.notebook()}
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, page in feedback.pages().items():
                archive.writestr(f"feedback-{name}", page)
        return {f"{address}feedback.zip": packed.getvalue()}


def _address(name: str, user: str, file_names: Sequence[re.Match[str]]) -> str:
    """How a returned file's name must start. It answers the attachment that holds the work."""
    work = [found for found in file_names if is_work(found["file"] or "")]
    notebooks = [found for found in work if found["file"].lower().endswith(".ipynb")]
    if not work:
        return ""
    serial = max(int(found["serial"]) for found in notebooks or work)
    # Canvas takes the first two numbers in the name for the ids, so none may come before them.
    if re.search(r"(^|_)\d+(_|$)", name):
        name = f"{name.replace('_', '')}x"
    return f"{name}_{user}_{serial}_{'' if notebooks else _ZIP_ADDRESS}"


def _added_columns(header: Header, maxima: Sequence[str]) -> list[Column]:
    """The columns that a TA added for new assignments, which have no id in their headings yet."""
    section = header.slugs.index("section")
    return [
        column
        for column in free_columns(header, maxima)
        if column.index > section and not _TOTAL_HEADING.search(header.slugs[column.index])
    ]
