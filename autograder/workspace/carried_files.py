"""Packing the files that a standalone notebook carries."""

from collections.abc import Collection

from autograder.notebooks.cells import Cell
from autograder.notebooks.setup_cell import APART, BESIDE, setup_cell
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE
from autograder.workspace.zips import zipped

MOST_PACKED_MB = 5  # The cell is sent to the kernel at each run, and written at each save.


def cell_that_carries(files: Files, apart: Collection[str]) -> Cell | None:
    """A set-up cell that holds the files, or None if they are too large.

    Those named in `apart` are modules, which are not unpacked into the student's folder.
    """
    archive = zipped(
        {f"{APART if name in apart else BESIDE}/{name}": files[name] for name in files}
    )
    return setup_cell(archive) if len(archive) <= MOST_PACKED_MB * MEGABYTE else None
