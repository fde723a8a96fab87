"""What the site, the slides and `refresh` all need to know about a lecture's cells."""

from collections.abc import Sequence

from rich.text import Text

from autograder.notebooks.cells import Cell

SLIDER_TAG = "slider"


def code_cells(cells: Sequence[Cell]) -> list[Cell]:
    """Without the blank ones, such as JupyterLab adds when the last cell is run."""
    return [cell for cell in cells if cell.cell_type == "code" and cell.source.strip()]


def is_slider(cell: Cell) -> bool:
    """Whether the cell is tagged as showing a widget, so that its outputs are not stored."""
    return SLIDER_TAG in cell.metadata.get("tags", [])


def is_exercise(cell: Cell) -> bool:
    """Whether the cell is a question, with its answer folded in `<details>`."""
    return cell.cell_type == "markdown" and "exercise" in cell.metadata.get("tags", [])


def strip_colour(text: str) -> str:
    """The text without a terminal's colour codes."""
    return Text.from_ansi(text).plain
