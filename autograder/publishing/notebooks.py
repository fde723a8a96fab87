"""Reading the instructor's own notebooks without nbformat, which is slow to import."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from rich.text import Text

from autograder.errors import CourseError
from autograder.notebooks.cells import Cell

SLIDER_TAG = "slider"

_FIRST_LINE_TITLE = re.compile(r"\s*# +(.+)")


@dataclass(frozen=True)
class AuthoredNotebook:
    name: str  # without .ipynb
    content: bytes
    cells: list[Cell]
    metadata: dict[str, Any]

    @property
    def heading(self) -> str | None:
        """The top-level heading that opens the notebook's text, if one does."""
        texts = [cell.source for cell in self.cells if cell.cell_type == "markdown"]
        found = _FIRST_LINE_TITLE.match(texts[0]) if texts else None
        return found[1].strip() if found else None

    @property
    def title(self) -> str:
        return self.heading or self.name


def parse_notebook(path: str, content: bytes) -> AuthoredNotebook:
    """`path` is the file's place in the course folder."""
    try:
        document = json.loads(content)
        cells = msgspec.convert([_joined(cell) for cell in document["cells"]], list[Cell])
        metadata = dict(document["metadata"])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CourseError(
            f"{path} is not a readable notebook ({type(error).__name__}: {error}). "
            "Open it in JupyterLab and save it again, or restore it from git."
        ) from error
    return AuthoredNotebook(
        path.rpartition("/")[2].removesuffix(".ipynb"), content, cells, metadata
    )


def code_cells(cells: Sequence[Cell]) -> list[Cell]:
    """Without the blank ones, such as JupyterLab adds when the last cell is run."""
    return [cell for cell in cells if cell.cell_type == "code" and cell.source.strip()]


def is_slider(cell: Cell) -> bool:
    return SLIDER_TAG in cell.metadata.get("tags", [])


def strip_colour(text: str) -> str:
    return Text.from_ansi(text).plain


def _joined(value: Any, key: str = "") -> Any:
    """A notebook file may store any text as a list of lines."""
    if isinstance(value, dict) and key != "metadata" and not key.endswith("json"):
        return {name: _joined(item, name) for name, item in value.items()}
    if isinstance(value, list) and key == "outputs":
        return [_joined(item) for item in value]
    if isinstance(value, list) and (
        key in ("source", "text") or key.startswith(("text/", "image/"))
    ):
        return "".join(value)
    return value
