"""A notebook in the middle of its repair."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.notebooks.cells import Cell, Template
from autograder.repair.asks import Ask
from autograder.repair.log import Log, listing

_FENCED = re.compile(r"```\w*\n(.*)\n```", re.S)


@dataclass
class WorkingCopy:
    """One cell for each slot of the template, and the student's own cells between them."""

    template: Template
    asks: dict[int, Ask]
    log: Log
    cells: list[Cell]  # one for each slot of the template
    gaps: list[list[Cell]]  # the student's own cells: gaps[i] run just before cells[i]
    absent: set[int] = field(default_factory=set)  # slots for which nothing was handed in
    changed: set[int] = field(default_factory=set)  # locked slots whose text is not today's
    handed_in: dict[int, Cell] = field(default_factory=dict)  # by slot, before any repair
    rearranged: bool = False  # code will not run in the order in which it was handed in

    @property
    def asked_names(self) -> set[str]:
        """All that the code answers must define."""
        return {name for ask in self.asks.values() for name in ask.names}

    @property
    def asked_functions(self) -> set[str]:
        """Those of `asked_names` that are functions or classes."""
        return {name for ask in self.asks.values() for name in ask.functions}

    def label(self, slot: int) -> str:
        """The slot's grade id, by which notes name it."""
        return self.template.with_hidden_tests[slot].grade_id

    def quoted(self, slot: int) -> str:
        """The slot's grade id, as it stands in a sentence."""
        return listing([self.label(slot)])

    def beside(self, slot: int) -> list[Cell]:
        """The student's own cells just above and just below the slot."""
        return self.gaps[slot] + self.gaps[slot + 1]

    def is_untouched(self, slot: int) -> bool:
        """Whether the slot still holds the template's text."""
        return self.cells[slot].source == self.template.with_hidden_tests[slot].source

    def answered(self) -> set[int]:
        """The slots of the answers that are neither empty nor still their stub."""
        answers = (slot for slot, cell in enumerate(self.cells) if cell.is_answer)
        return {s for s in answers if self.cells[s].source.strip() and not self.is_untouched(s)}

    def fill(self, slot: int, cell: Cell) -> None:
        """Put the student's text in a slot, under the original cell's type, id and metadata."""
        template_cell = self.template.with_hidden_tests[slot]
        source = cell.source
        if template_cell.cell_type == "code" and cell.cell_type != "code":
            source = unfenced(source)
        if source != template_cell.source:
            stub = self.template.released[slot].source
            if source.split() == stub.split() and (template_cell.is_answer or source == stub):
                source = template_cell.source
        if template_cell.cell_type == "code":
            saved = {"outputs": cell.outputs, "execution_count": cell.execution_count}
            self.cells[slot] = replace(template_cell, source=source, **saved)
        else:
            attachments = template_cell.attachments | cell.attachments
            self.cells[slot] = replace(template_cell, source=source, attachments=attachments)

    def note_found(self, slot: int) -> None:
        """Record that an answer came from some other cell than the one labelled as its own."""
        if slot in self.absent:
            self.log.repair("Answers were recognised by content or place: {}.", self.label(slot))
        else:
            self.log.repair(
                "Answers typed in another cell were put in place: {}.", self.label(slot)
            )

    def in_order(self) -> Iterator[tuple[int | None, Cell]]:
        """Every cell in the order to run it, with its slot if it has one."""
        for slot, gap in enumerate(self.gaps):
            for cell in gap:
                yield None, cell
            if slot < len(self.cells):
                yield slot, self.cells[slot]

    def own_cells(self) -> list[Cell]:
        """The cells that the student added."""
        return [cell for gap in self.gaps for cell in gap]

    def own_code(self) -> list[Cell]:
        """The code cells that the student added."""
        return [cell for cell in self.own_cells() if cell.cell_type == "code"]

    def edited_code(self) -> Iterator[tuple[int, Cell]]:
        """The template's code cells in which the student has typed."""
        for slot, cell in enumerate(self.cells):
            if cell.cell_type == "code" and not self.is_untouched(slot):
                yield slot, cell

    def student_code(self) -> list[Cell]:
        """The code cells that the student added or typed in."""
        return self.own_code() + [cell for _, cell in self.edited_code()]

    def remove(self, unwanted: list[Cell]) -> None:
        """Take these very cells out of the gaps. Equal ones stay."""
        gone = {id(cell) for cell in unwanted}
        self.gaps = [[cell for cell in gap if id(cell) not in gone] for gap in self.gaps]


def unfenced(source: str) -> str:
    """Code that was typed into a Markdown cell, without its ``` marks."""
    fenced = _FENCED.fullmatch(source.strip())
    return fenced[1] if fenced else source


def lines_of(source: str) -> set[str]:
    """The different lines of a text, without their indentation."""
    return set(map(str.strip, source.split("\n"))) - {""}


def added_lines(source: str, given: Cell) -> list[str]:
    """The lines that a student typed into a given cell."""
    known = lines_of(given.source)
    return [line for line in source.split("\n") if line.strip() not in known]


def as_own(cell: Cell) -> Cell:
    """The cell without nbgrader's metadata, which only the template may set."""
    tags = cell.metadata.get("tags")
    return replace(cell, metadata={"tags": tags} if tags else {})
