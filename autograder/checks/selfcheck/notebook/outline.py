"""A notebook's cells as the checks need them, and the questions that were released in it."""

import ast
import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..reach import statements_of

OUTLINE_FILE = "outline.json"


@dataclass(frozen=True)
class SavedCell:
    cell_id: str
    source: str
    heading: str  # the last one above it
    is_code: bool
    nbgrader: Mapping[str, Any]

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))

    @property
    def statements(self) -> list[ast.stmt]:
        return statements_of(self.source) if self.is_code else []

    @property
    def checked_names(self) -> list[str]:
        """The answers that the cell calls `selfcheck` on."""
        names = []
        for statement in self.statements if "selfcheck" in self.source else []:
            match statement:
                case ast.Expr(ast.Call(ast.Name("selfcheck"), [ast.Constant(str(name))])):
                    names.append(name)
        return names


@dataclass(frozen=True)
class ReleasedQuestion:
    """A check, or an answer that a person marks, as it was released."""

    notebook: str
    heading: str
    points: float
    cell_id: str
    grade_id: str
    name: str  # of the answer that is checked; empty if a person marks it
    stub: str  # what the answer's cell held


def cells_of(notebook: Mapping[str, Any]) -> list[SavedCell]:
    """The cells of a notebook's JSON."""
    cells, heading = [], ""
    for cell in notebook["cells"]:
        source, is_code = "".join(cell["source"]), cell["cell_type"] == "code"
        nbgrader = cell["metadata"].get("nbgrader") or {}
        if not is_code and not nbgrader.get("solution") and source.startswith("#"):
            heading = source.splitlines()[0].lstrip("# ")
        cells.append(SavedCell(cell.get("id", ""), source, heading, is_code, nbgrader))
    return cells


def write_outline(notebooks: Mapping[str, bytes]) -> str:
    """The questions of these released notebooks as JSON. In Colab there is no file to ask."""
    questions: list[ReleasedQuestion] = []
    for name, content in sorted(notebooks.items()):
        questions += _questions_in(name, cells_of(json.loads(content)))
    return json.dumps([dataclasses.asdict(question) for question in questions], indent=1)


def read_outline(text: str) -> list[ReleasedQuestion]:
    """What `write_outline` wrote."""
    return [ReleasedQuestion(**fields) for fields in json.loads(text)]


def _questions_in(notebook: str, cells: Iterable[SavedCell]) -> Iterator[ReleasedQuestion]:
    stub = ""
    for cell in cells:
        names = cell.checked_names if cell.nbgrader.get("grade") else []
        if cell.nbgrader.get("solution"):
            stub = cell.source
            if cell.nbgrader.get("grade") or not cell.is_code:
                names = [""]
        for name in names:
            points = float(cell.nbgrader.get("points", 0))
            yield ReleasedQuestion(
                notebook, cell.heading, points, cell.cell_id, cell.grade_id, name, stub
            )
