"""The stamp that ties a lecture's stored outputs to the code and files that made them.

It lives in the notebook's metadata and depends on contents alone, so it survives a git clone.
"""

from pathlib import Path

import msgspec

from autograder.fingerprint import digest, same_everywhere
from autograder.notebooks.cells import Cell
from autograder.notebooks.reading import Notebook, parse_course_notebook
from autograder.publishing.material.lecture_cells import code_cells, is_slider
from autograder.publishing.material.support import needed_to_run
from autograder.workspace.course import LECTURE_FOLDER
from autograder.workspace.files import Files

STAMP_KEY = "mle_course_stamp"

# What a reader sees of an output. Execution counts change whenever someone runs a cell.
_SHOWN = ("output_type", "name", "text", "data")


def read_lecture(path: Path) -> Notebook:
    """Read a notebook of the lecture folder, or say why it cannot be read."""
    return parse_course_notebook(f"{LECTURE_FOLDER}/{path.name}", path.read_bytes())


def stamp(lecture: Notebook, support: Files) -> str:
    """A digest of a lecture's code, its outputs and the files that it runs on."""
    cells = [(cell.source, _shown_outputs(cell)) for cell in code_cells(lecture.cells)]
    files = same_everywhere(needed_to_run(lecture.cells, support))
    return digest(msgspec.json.encode(cells, order="sorted"), files)


def _shown_outputs(cell: Cell) -> list[list[object]]:
    if is_slider(cell):
        return []
    return [[output.get(field) for field in _SHOWN] for output in cell.outputs]


def is_fresh(lecture: Notebook, support: Files) -> bool:
    """Whether the stored outputs were made by the lecture's present code and files."""
    has_code = bool(code_cells(lecture.cells))
    return not has_code or lecture.metadata.get(STAMP_KEY) == stamp(lecture, support)
