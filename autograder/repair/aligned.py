"""What the repair makes of a handed-in folder."""

from dataclasses import dataclass, field

from autograder.notebooks.cells import Cell, Output
from autograder.workspace.files import Files


@dataclass(frozen=True)
class AlignedCell:
    """One cell in the order to run it.

    A locked cell is the template's own, with its hidden tests. An answer has the original's type
    and metadata and the student's text. A cell of the student's own has no slot and no nbgrader
    metadata. Outputs and execution counts are those that the student saved, unchecked; a locked
    cell that was edited has none. Ids are valid and unique in the notebook.
    """

    cell: Cell
    slot: int | None  # its place in the template
    seen: list[Output] = field(default_factory=list)  # what its slot showed them, edited or not


@dataclass(frozen=True)
class Doubt:
    """A reason for a person to look before a score is trusted."""

    cause: str
    notebook: str | None = None  # None: every notebook
    unless_full_marks: bool = False  # a guess that full marks would prove right
    tests: frozenset[str] | None = None  # the grade ids that it bears on; None: all


@dataclass(frozen=True)
class RepairedSubmission:
    """Notebooks that are ready to run, with the notes and doubts from their repair."""

    notebooks: dict[str, list[AlignedCell]]  # by template name; an unreadable one is absent
    files: Files = field(default_factory=dict)  # the student's other files, to lie beside them
    repairs: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    traceback: str = ""  # of the grader's own failure, for the log
