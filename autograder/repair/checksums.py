"""What a cell's checksum proves. An edit leaves it as it was, and only a new release changes it."""

import hashlib
import json

from autograder.notebooks.cells import CHECKSUM_KEY, FILES_KEY, Cell


def with_checksums(notebook: bytes, files_digest: str) -> bytes:
    """A released notebook, with checksums for its files and the cells that nbgrader gives none."""
    content = json.loads(notebook)
    for first in content["cells"][:1]:
        first["metadata"][FILES_KEY] = files_digest
    for cell in content["cells"]:
        metadata = cell["metadata"]
        if "checksum" not in metadata.get("nbgrader", {}):
            released = Cell(cell["cell_type"], "".join(cell["source"]), metadata=metadata)
            metadata[CHECKSUM_KEY] = _checksum(released, released.source)
    return (json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def stored_checksum(cell: Cell) -> str:
    """The checksum that the cell was released with. Empty if it had none, or has lost it."""
    return str(cell.nbgrader.get("checksum") or cell.metadata.get(CHECKSUM_KEY) or "")


def was_issued_with(cell: Cell, given: Cell) -> bool:
    """Whether the cell had `given`'s text when it was released, under whatever id and points."""
    stored = stored_checksum(cell)
    if stored and stored == stored_checksum(given):
        return True
    return stored in (_checksum(given, given.source), _checksum(cell, given.source))


def is_as_issued(cell: Cell) -> bool:
    """Whether a cell of any release is unedited."""
    return stored_checksum(cell) == _checksum(cell, cell.source)


def _checksum(cell: Cell, source: str) -> str:
    """As nbgrader would compute it, if the cell had this source."""
    labels = cell.nbgrader
    graded = bool(labels.get("grade"))
    flags = f"{graded}{cell.is_answer}{cell.is_locked}"
    points = labels.get("points")
    worth = ""
    if graded and isinstance(points, int | float) and abs(points) < 1e9:
        worth = str(float(points))
    content = f"{source}{cell.cell_type}{flags}{cell.grade_id}{worth}".encode()
    return hashlib.md5(content, usedforsecurity=False).hexdigest()
