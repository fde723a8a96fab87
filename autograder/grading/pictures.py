"""The picture files that a student's Markdown links, which are part of the answer."""

from collections.abc import Iterable
from dataclasses import replace

from autograder.grading.steps import Steps
from autograder.notebooks.cells import Cell
from autograder.notebooks.links import linked_pictures, with_pictures
from autograder.repair.log import listing
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE

_MOST_BYTES = 50 * MEGABYTE  # or many cells could repeat one large picture without end


class PictureFinder:
    """Finds the file that an address meant on the student's machine."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._room = _MOST_BYTES

    def __call__(self, address: str) -> bytes | None:
        content = self._files.get(address.removeprefix("./"))
        if content is None:  # An LMS drops folders, and Windows and macOS ignore letter case.
            alike = [name for name in self._files if _file_name(name) == _file_name(address)]
            content = self._files[alike[0]] if len(alike) == 1 else None
        if content is None or len(content) > self._room:
            return None
        self._room -= len(content)
        return content


def _file_name(address: str) -> str:
    return address.replace("\\", "/").rpartition("/")[2].casefold()


def with_linked_pictures(steps: Steps, files: Files) -> Steps:
    """The steps, with those of `files` that the student's cells link attached to those cells."""
    finder = PictureFinder(files)
    attached = {name: list(notebook) for name, notebook in steps.items()}
    for notebook in attached.values():
        for index, step in enumerate(notebook):
            if step.is_students and (cell := with_pictures(step.cell, finder)) is not step.cell:
                notebook[index] = replace(step, cell=cell)
    return attached


def missing_pictures(cells: Iterable[Cell]) -> list[str]:
    """A note if answers link pictures that are nowhere to be found."""
    missing = [address for cell in cells if cell.is_answer for address, _ in linked_pictures(cell)]
    return [f"An answer links {listing(missing)}, which was not handed in."] if missing else []
