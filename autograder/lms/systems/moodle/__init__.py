"""Moodle. A download has names such as `Given Family_5501_assignsubmission_file/hw.ipynb`.

The number is a participant's or a team's, and holds for one assignment only. Feedback goes back
under the same number. The times are in the grading worksheet. An export of Moodle's whole
gradebook has free headings, and is read as a plain table.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.students.identity import Identity, identity
from autograder.lms.columns import Header, Layout, WorkStatus
from autograder.lms.handin import Context, Handin, HandinFile
from autograder.lms.interface import Lms, Upload
from autograder.lms.systems.moodle.worksheet import read_work_status, read_worksheet_layout
from autograder.workspace.archive import ArchiveEntry
from autograder.workspace.clock import read_time

_FILE = re.compile(
    r"(?:[^/]*/)*?(?P<name>[^/]*?)_(?:(?P<user>\d*)_)?assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)",
    re.DOTALL,
)
_OVERRULE = '"Allow updating records that have been modified more recently in Moodle"'
_SIGNS = re.compile(r"(?<=;)\s*[=+\-@][\s=+\-@]*")


class Moodle(Lms):
    """Moodle's downloads, its grading worksheet, and its zip of feedback files."""

    name = "Moodle"
    takes_feedback = True
    zero = 0.000001  # The newest import passes over a 0. Five decimals are stored, so this is 0.

    def read_download(
        self, files: Sequence[ArchiveEntry], context: Context
    ) -> Iterator[HandinFile]:
        named = [(found, entry) for entry in files if (found := _FILE.fullmatch(entry.name))]
        blind = _is_blind([found for found, _ in named])
        for found, entry in named:
            name, participant = found["name"], found["user"] or ""
            who = identity("" if blind else name, **{_key_kind(context.assignment): participant})
            address = _address(name, participant) if participant else ""
            handin = Handin(who, missing_time="ask", address=address, label=name)
            yield HandinFile(handin, found["file"], entry)

    def read_layout(self, header: Header) -> Layout | None:
        return read_worksheet_layout(header)

    def identify(self, facts: Mapping[str, str], assignment: str) -> Identity | None:
        keys = dict(facts)
        # The cell reads "Participant 5501", in the site's language.
        if number := re.search(r"\d+$", keys.pop("participant")[-30:]):
            keys[_key_kind(assignment)] = number[0]
        return identity(**keys)

    def check_sheet(self, path: Path, matched: Sequence[tuple[Identity, Identity]]) -> None:
        agreements = []
        for known, on_sheet in matched:
            for kind, number in on_sheet.keys:
                if kind.startswith("moodle/") and known.values(kind):
                    agreements.append(number in known.values(kind))
        if agreements.count(False) > agreements.count(True):
            raise CourseError(
                f"{path} numbers the participants otherwise than the download did, so it "
                "is another assignment's worksheet. Download this one's."
            )

    def read_status(self, facts: Mapping[str, str]) -> WorkStatus:
        return read_work_status(facts)

    def why_skipped(self, status: WorkStatus, cell: str, *, above_maximum: bool) -> str:
        if status.is_locked:
            return "the grade is locked, or overridden in the gradebook"
        return "it is above the maximum" if above_maximum else ""

    def restated_cells(self, status: WorkStatus) -> Mapping[str, str]:
        """Moodle takes a row for out of date if it cannot read its own translated date."""
        graded = read_time(status.graded)
        return {"graded": f"{graded:%Y-%m-%d %H:%M}"} if graded else {}

    def import_steps(self, upload: Upload) -> list[str]:
        choice = (
            f'In the assignment\'s submissions, choose "Upload grading worksheet": {upload.path}.'
        )
        table = upload.table
        if (table.separator, table.encoding) != (",", "utf-8"):
            choice += f" Set its separator to {table.separator!r} and encoding to {table.encoding}."
        steps = [choice]
        statuses = upload.statuses.items()
        if unread := [s for s, each in statuses if each.graded and not read_time(each.graded)]:
            steps.append(f"Tick {_OVERRULE}, or it will skip {', '.join(unread)}.")
            steps.append("Confirm the changes.")
        else:
            steps.append(
                "Confirm the changes. If one is skipped as modified more recently, download a "
                f"fresh worksheet and export again, or tick {_OVERRULE} to overrule that grade."
            )
        if 0 in upload.marks.values():
            steps[-1] += " A 0 is written as 0.000001, since Moodle may pass over a plain 0."
        return steps

    def feedback_steps(self, path: Path, *, has_own_sheet: bool) -> list[str]:
        steps = [
            'In the assignment\'s settings, see that "Feedback files" is ticked.',
            'Only once the marks are in, choose "Upload multiple feedback files in a zip": '
            f"{path}. If the zip goes first, Moodle skips every mark of the worksheet.",
        ]
        if not has_own_sheet:
            steps.insert(
                0,
                'To import the marks, tick "Offline grading worksheet" in the assignment\'s '
                'settings, with the method "Simple direct grading". Download the worksheet, and '
                "export again with it as --sheet.",
            )
        return steps

    def comment_cell(self, text: str) -> str:
        """Moodle shows it as HTML."""
        html = escape(text, quote=False).replace("\n", "<br>")
        # After the ; of "&lt;", a sign would start a formula in a spreadsheet, and get a ' for it.
        return _SIGNS.sub(lambda signs: "".join(f"&#{ord(sign)};" for sign in signs[0]), html)


def _key_kind(assignment: str) -> str:
    """The kind of key that a participant's number is. Moodle numbers each assignment anew."""
    return f"moodle/{assignment}"


def _address(name: str, participant: str) -> str:
    """The folder for feedback. Moodle splits it at "_", and skips one that starts with . or ~."""
    safe_name = re.sub(r"[_/\\]", " ", name).strip(" .~") or "Participant"
    return f"{safe_name}_{participant}_assignsubmission_file/"


def _is_blind(file_names: Sequence[re.Match[str]]) -> bool:
    """Blind marking puts one word, in the site's language, in place of every name."""
    names = {found["name"] for found in file_names}
    if len(names) != 1:
        return False
    name = names.pop()
    participants = {found["user"] for found in file_names}
    return name == "Participant" or (" " not in name and len(participants) > 1)
