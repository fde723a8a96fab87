"""What grading one submission yields. These are stored: see `tables.FORMAT` before a change."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from autograder.fingerprint import digest
from autograder.notebooks.cells import Cell, QuestionKey


class Finding(msgspec.Struct, frozen=True):
    """One thing to tell the student. Plain text with `code` in backticks; free of hidden inputs."""

    text: str
    mistake: str = ""  # the name of the known mistake, if it was recognised
    section: str = ""  # such as "lecture 2, The bias of the variance"
    example: str = ""  # preformatted lines: a public call, what it should give and what it gave


class Question(msgspec.Struct, frozen=True):
    """The result for one cell that carries points."""

    notebook: str
    grade_id: str
    points: float
    automatic: bool  # False: marked by a person
    score: float | None  # None: nothing could be graded, or a person has yet to mark it
    findings: list[Finding] = []
    answered: bool = True  # False: the stub was left as it was
    behaviour: str = ""  # equal for wrong answers that behave alike and match no known mistake
    answer_digest: str = ""  # of the student's work that this question rests on
    doubted: bool = False  # a review asks a person to mark or confirm it
    answer_id: str = ""  # of a test: the grade id of the last answer cell that it rests on
    shown: str = ""  # a digest of what a marker is shown: see `marked_work.py`

    @property
    def key(self) -> QuestionKey:
        return self.notebook, self.grade_id


class Answer(msgspec.Struct, frozen=True, array_like=True):
    """An answer cell, which a TA can comment on."""

    notebook: str
    grade_id: str
    digest: str
    blank: bool


LISTED_FILE = "listed_file"
"""In the metadata of a cell that shows one of the student's own modules: the file's name."""


class ShownCell(msgspec.Struct, frozen=True):
    """A cell as its student may see it: no hidden test, and no output that could echo one.

    Sources are NOT sanitised. Only `given` cells' sources are the instructor's.
    """

    cell: Cell
    role: Literal["given", "answer", "added", "test"]


Pages = dict[str, list[ShownCell]]
"""By notebook name. A notebook that could not be read has no cells."""


class OwnValue(msgspec.Struct, frozen=True, array_like=True):
    """A value that depends on the student's numbers."""

    name: str
    right: list[float]
    given: list[float]  # empty unless the student gave numbers
    rtol: float
    atol: float


class OwnNumbers(msgspec.Struct, frozen=True):
    """What the key gave for the id in one notebook. None of it comes from the student's process."""

    notebook: str
    my_id: str  # empty if none could be read
    shown: dict[int, str]  # by slot, in Markdown: a prompt, the working or a written model answer
    tests: list[str]  # the grade ids of those that depend on the id
    values: dict[str, OwnValue]  # by the test's grade id


class IdDoubt(msgspec.Struct, frozen=True):
    """What the class adds to a record, kept apart so that it can be taken back."""

    cause: str
    doubted: list[QuestionKey]  # the questions that nothing else had put in doubt


class Record(msgspec.Struct, frozen=True):
    student: str
    fingerprint: str  # of the submission, the tests, the reference and the settings
    questions: list[Question]
    repairs: list[str] = []  # for the TA and the student
    doubts: list[str] = []  # for the TA: why the submission went to review
    notes: list[str] = []  # for the TA: limits that were hit, and the like
    answers: list[Answer] = []
    work: str = ""  # a digest of the files that were handed in
    attempt: int = 0  # its number; 0 in a record of format 1
    imports: list[str] = []  # the packages that its code names
    packages: str = ""  # a digest of how those were installed
    enclosures: str = ""  # a digest of the student's own files other than notebooks, if any
    own_numbers: list[OwnNumbers] = []
    id_doubt: IdDoubt | None = None  # that the id in it is not this student's alone

    @property
    def score(self) -> float | None:
        """The automatic score, or None if nothing could be graded."""
        scores = [question.score for question in self.questions if question.score is not None]
        return round(sum(scores), 6) if scores or not self.doubts else None

    @property
    def max_score(self) -> float:
        return round(sum(question.points for question in self.questions), 6)

    @property
    def is_blank(self) -> bool:
        """Whether nothing of the student's own was tested."""
        if self.score is None:
            return True
        has_answers = any(each.answered and each.answer_digest for each in self.questions)
        return not (has_answers or self.score or self.enclosures)


def answer_digest(cells: Iterable[Cell]) -> str:
    """What a marker sees of these cells. Stored marks hold it, so a change needs a migration."""
    parts: list[str | bytes] = []
    for cell in cells:
        parts.append(cell.source)
        if cell.attachments:
            parts.append(msgspec.json.encode(cell.attachments, order="sorted"))
    return digest(*parts)
