"""The stamp that ties a lecture's stored outputs to the code and files that made them.

It lives in the notebook's metadata and depends on contents alone, so it survives a git clone.
"""

from pathlib import Path

import msgspec

from autograder.fingerprint import digest
from autograder.notebooks.reading import Notebook, parse_course_notebook
from autograder.publishing.notebooks import code_cells, is_slider
from autograder.publishing.support import needed_to_run
from autograder.workspace.course import LECTURE_FOLDER
from autograder.workspace.files import Files

STAMP_KEY = "mle_course_stamp"

# What a reader sees of an output. Execution counts change whenever someone runs a cell.
_SHOWN = ("output_type", "name", "text", "data")


def read_lecture(path: Path) -> Notebook:
    return parse_course_notebook(f"{LECTURE_FOLDER}/{path.name}", path.read_bytes())


def stamp(lecture: Notebook, support: Files) -> str:
    cells = [
        (cell.source, [] if is_slider(cell) else [[o.get(k) for k in _SHOWN] for o in cell.outputs])
        for cell in code_cells(lecture.cells)
    ]
    # git may change line endings on checkout.
    files = {
        name: content.replace(b"\r\n", b"\n")
        for name, content in needed_to_run(lecture.cells, support).items()
    }
    return digest(msgspec.json.encode(cells, order="sorted"), files)


def is_fresh(lecture: Notebook, support: Files) -> bool:
    has_code = bool(code_cells(lecture.cells))
    return not has_code or lecture.metadata.get(STAMP_KEY) == stamp(lecture, support)
