"""Notebook cells as immutable values, with nbgrader's roles."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

QuestionKey = tuple[str, str]
"""A notebook's name and a grade id."""

CHECKSUM_KEY = "mle_course_checksum"
"""In the metadata of a released cell to which nbgrader gives no checksum."""

FILES_KEY = "mle_course_files"
"""In the metadata of a released notebook's first cell: its template's `files_digest`."""

Output = dict[str, Any]
"""One output in nbformat 4's form, its texts joined into single strings."""


class Cell(msgspec.Struct, frozen=True):
    cell_type: str
    source: str
    id: str = ""
    metadata: dict[str, Any] = {}
    outputs: list[Output] = []
    attachments: dict[str, dict[str, str]] = {}
    execution_count: int | None = None

    @property
    def nbgrader(self) -> dict[str, Any]:
        return self.metadata.get("nbgrader") or {}

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))

    @property
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0))

    @property
    def is_answer(self) -> bool:
        return bool(self.nbgrader.get("solution"))

    @property
    def asks_for_id(self) -> bool:
        """Whether it is the cell whose `my_id` gives the student their own numbers."""
        return self.is_answer and self.cell_type == "code" and self.grade_id == "my_id"

    @property
    def is_task(self) -> bool:
        return bool(self.nbgrader.get("task"))

    @property
    def carries_points(self) -> bool:
        return bool(self.nbgrader.get("grade")) or self.is_task

    @property
    def is_test(self) -> bool:
        """Whether running the cell gives its score. Other cells with points are marked by hand."""
        return bool(self.nbgrader.get("grade")) and not self.is_answer and self.cell_type == "code"

    @property
    def has_lasting_id(self) -> bool:
        """Some tools number cells 0, 1, 2 afresh at each save, which identifies nothing."""
        return bool(self.id.strip("0123456789"))

    @property
    def is_locked(self) -> bool:
        return not self.is_answer and (self.carries_points or bool(self.nbgrader.get("locked")))


class Template(msgspec.Struct, frozen=True):
    """One source notebook in three forms. The lists run in step, cell for cell."""

    name: str  # without .ipynb
    metadata: dict[str, Any]
    with_solutions: list[Cell]  # the answer key: model answers and hidden tests
    with_hidden_tests: list[Cell]  # stubs and hidden tests: what the gradebook stores
    released: list[Cell]  # stubs and visible tests: what students got
    files_digest: str = ""  # of the files that students get beside it

    @property
    def has_own_numbers(self) -> bool:
        return any(cell.asks_for_id for cell in self.released)

    def name_of(self, slot: int) -> str:
        """The cell's grade id, or else its number, to open a message with."""
        return self.released[slot].grade_id or f"Cell {slot + 1} of {self.name}"


def write_notebook(cells: Sequence[Cell], metadata: Mapping[str, Any]) -> bytes:
    """Serialise as nbformat 4.5. nbformat's own writer validates, at ten times the cost."""
    written = []
    for cell in cells:
        fields: dict[str, Any] = {"cell_type": cell.cell_type, "id": cell.id}
        fields |= {"metadata": cell.metadata, "source": cell.source}
        if cell.cell_type == "code":
            fields |= {"execution_count": cell.execution_count, "outputs": cell.outputs}
        elif cell.attachments:
            fields["attachments"] = cell.attachments
        written.append(fields)
    notebook = {"cells": written, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1) + b"\n"
