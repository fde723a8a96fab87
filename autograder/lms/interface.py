"""What the rest of the grader asks of an LMS."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from autograder.gradebook.students.identity import Identity, identity
from autograder.lms.columns import Header, Layout, WorkStatus
from autograder.lms.handin import Context, HandinFile
from autograder.workspace.archive import ArchiveEntry
from autograder.workspace.table import Table


class FeedbackForms(NamedTuple):
    """One student's feedback. Only the form that is asked for is made."""

    pages: Callable[[], Mapping[str, bytes]]
    notebook: Callable[[], bytes]


class Upload(NamedTuple):
    """A filled sheet that a TA is about to import."""

    path: Path
    table: Table  # that it was made from
    marks: Mapping[str, float]  # by student, for those who have a row in it
    statuses: Mapping[str, WorkStatus]  # of the same students
    teams: Sequence[Sequence[str]]


class Lms(ABC):
    """One learning management system. A subclass overrides what its LMS has, and leaves the rest.

    A download and a sheet are recognised apart, as they may come from different systems: work
    handed in to Gradescope is often marked in a Canvas sheet.
    """

    name: ClassVar[str]
    """For messages. It is also stored with each collection, so it must never change."""

    headings: ClassVar[Mapping[str, str]] = {}
    """This LMS's own headings for facts about a student, as patterns over their slugs.

    They are understood in every sheet, as a TA's own table is often cut from an export.
    """

    takes_feedback: ClassVar[bool] = False
    """Whether a TA can upload the class's feedback in one zip."""

    zero: ClassVar[float] = 0
    """What to write in a sheet so that the import stores a mark of 0."""

    @abstractmethod
    def read_download(
        self, files: Sequence[ArchiveEntry], context: Context
    ) -> Iterator[HandinFile]:
        """Say whose attempt each file belongs to. Pass over any that this LMS did not name."""

    def is_record(self, file_name: str) -> bool:
        """Whether a file that is nobody's work is the LMS's own, such as a receipt or an index."""
        return False

    def read_layout(self, header: Header) -> Layout | None:
        """Say what a sheet's columns are for, or give None if this LMS did not export it."""
        return None

    def identify(self, facts: Mapping[str, str], assignment: str) -> Identity | None:
        """Say who is on a row, given its cells by role. Give None for a row that is no student."""
        return identity(**facts)

    def check_sheet(self, path: Path, matched: Sequence[tuple[Identity, Identity]]) -> None:
        """Raise a CourseError if marks must not be written to this sheet.

        `matched` holds each student as the course knows them, and as the sheet has them.
        """
        return

    def read_status(self, facts: Mapping[str, str]) -> WorkStatus:
        """Say what a row's cells, by role, tell of the student's work."""
        return WorkStatus()

    def why_skipped(self, status: WorkStatus, cell: str, *, above_maximum: bool) -> str:
        """Say why the import would pass over a new mark in a cell, if it would."""
        return ""

    def restated_cells(self, status: WorkStatus) -> Mapping[str, str]:
        """Give those of a row's cells, by role, that the import cannot read as they were."""
        return {}

    def import_steps(self, upload: Upload) -> list[str]:
        """Tell a TA how to import this sheet, in order."""
        return []

    def feedback_steps(self, path: Path, *, has_own_sheet: bool) -> list[str]:
        """Tell a TA how to upload this zip of feedback, after any sheet from this LMS."""
        return []

    def comment_cell(self, text: str) -> str:
        """Give a comment in the form that the import takes."""
        return text

    def feedback_files(self, address: str, feedback: FeedbackForms) -> dict[str, bytes]:
        """Give the files that carry one student's feedback back, by their names in the zip."""
        return {f"{address}feedback-{name}": page for name, page in feedback.pages().items()}
