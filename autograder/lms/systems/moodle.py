"""Moodle. A download has names such as `Given Family_5501_assignsubmission_file/hw.ipynb`.

The number is a participant's, and holds for one assignment only. The times are in the grading
worksheet. An export of Moodle's whole gradebook has free headings, and is read as a plain table.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.identity import Identity, identity, slug
from autograder.lms.handin import Context, Handin, HandinFile
from autograder.lms.interface import Lms
from autograder.lms.layout import Column, Header, Layout, Roles, cell_at
from autograder.workspace.archive import ArchiveEntry

_FILE = re.compile(
    r"(?:[^/]*/)*?(?P<name>[^/]*?)_(?:(?P<user>\d*)_)?assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)",
    re.DOTALL,
)
_QUALIFIED_HEADING = re.compile(r"(?P<stem>.+)\(\D+\)")  # as in "Last modified (grade)"


class Moodle(Lms):
    """Moodle's downloads, its grading worksheet, and its zip of feedback files."""

    name = "Moodle"
    missing_time = "ask"
    feedback_upload = "Upload multiple feedback files in a zip"

    def read_download(
        self, files: Sequence[ArchiveEntry], context: Context
    ) -> Iterator[HandinFile]:
        named = [(found, entry) for entry in files if (found := _FILE.fullmatch(entry.name))]
        blind = _is_blind([found for found, _ in named])
        for found, entry in named:
            name, participant = found["name"], found["user"] or ""
            who = identity("" if blind else name, **{_key_kind(context.assignment): participant})
            address = _address(name, participant) if participant else ""
            handin = Handin(who, missing_time=self.missing_time, address=address, label=name)
            yield HandinFile(handin, found["file"], entry)

    def read_layout(self, header: Header) -> Layout | None:
        return _english_layout(header) or _translated_layout(header)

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

    def roster_address(self, who: Identity, assignment: str) -> str:
        numbers = who.values(_key_kind(assignment))
        return _address(who.name, min(numbers)) if numbers else ""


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


def _english_layout(header: Header) -> Layout | None:
    index_of = {heading: index for index, heading in enumerate(header.slugs)}
    if "identifier" not in index_of or "grade" not in index_of:
        return None
    roles = {
        **header.roles,
        "participant": index_of["identifier"],
        # Without that column, the times are read from past the end of the row, and are blank.
        "time": index_of.get("lastmodifiedsubmission", len(header.slugs)),
    }
    return _worksheet_layout(header, roles, index_of["grade"], index_of.get("maximumgrade"))


def _translated_layout(header: Header) -> Layout | None:
    """Find the columns by their order, which is the same in every language."""
    time = _time_column(header.headings)
    if time is None or not header.body:
        return None
    participant = next(index for index, heading in enumerate(header.headings) if heading)
    first_row = header.body[0]
    identifier = cell_at(first_row, participant)
    if not re.fullmatch(r"\D+\d+", identifier) or "@" in identifier:
        return None

    # The next heading is "Last modified (grade)", which tells this language's word for a grade.
    word_for_grade = slug(header.headings[time + 1].rpartition("(")[2])
    grade = header.slugs.index(word_for_grade) if word_for_grade in header.slugs else time - 3
    roles = {role: index for role, index in header.roles.items() if index != participant}
    roles |= {"participant": participant, "time": time}
    for index in range(participant + 2, grade):
        if "@" in cell_at(first_row, index):
            roles |= {"name": participant + 1, "email": index}
    return _worksheet_layout(header, roles, grade, maximum=grade + 1)


def _time_column(headings: Sequence[str]) -> int | None:
    """Find "Last modified (submission)": the next heading differs from it only in the brackets."""
    qualified = map(_QUALIFIED_HEADING.fullmatch, headings)
    stems = [slug(found["stem"]) if found else "" for found in qualified]
    for index in range(4, len(stems) - 1):
        if stems[index] and stems[index] == stems[index + 1]:
            return index
    return None


def _worksheet_layout(header: Header, roles: Roles, grade: int, maximum: int | None) -> Layout:
    """A worksheet has one column for marks, and repeats their maximum on each row."""
    maxima = (cell_at(row, maximum) for row in header.body)
    heading = header.headings[grade]
    return Layout(roles, [Column(grade, heading, heading, next(filter(None, maxima), ""))])
