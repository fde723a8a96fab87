"""Which questions a piece of an assignment's text belongs to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.notebooks.cells import Cell
from autograder.notebooks.markup import MARKDOWN


@dataclass(frozen=True)
class SectionHeading:
    slot: int
    level: int
    text: str


def headings_in(cells: Sequence[Cell]) -> Iterator[SectionHeading]:
    """The headings of the instructor's text, in order."""
    for slot, cell in enumerate(cells):
        if cell.cell_type == "markdown" and not cell.is_answer:
            tokens = MARKDOWN.parse(cell.source)
            for index, token in enumerate(tokens):
                if token.type == "heading_open":
                    yield SectionHeading(slot, int(token.tag[1:]), tokens[index + 1].content)


def question_from(cells: Sequence[Cell], slot: int) -> range:
    """The slots from this one to the end of the next question, where new text begins."""
    has_points = False
    for end in range(slot, len(cells)):
        cell = cells[end]
        if has_points and cell.cell_type == "markdown" and not cell.is_answer:
            return range(slot, end)
        has_points |= cell.carries_points
    return range(slot, len(cells))


def slots_under(cells: Sequence[Cell], slot: int) -> range:
    """All that a text may bear on: the rest of its section, and at least the next question.

    A prompt with no heading, directly above an answer, bears on that question alone.
    """
    question, headings = question_from(cells, slot), list(headings_in(cells))
    own_levels = [each.level for each in headings if each.slot == slot]
    if not own_levels and any(cell.is_answer for cell in cells[slot + 1 : slot + 2]):
        return question
    levels_above = [each.level for each in headings if each.slot < slot]
    level = min(own_levels or levels_above[-1:] or [0])
    ends = [each.slot for each in headings if each.slot >= question.stop and each.level <= level]
    return range(slot, min(ends, default=len(cells)))
