"""Notebooks that run alone in an empty folder, as in Colab, since they carry their own files."""

from collections.abc import Collection

from msgspec.structs import replace

from autograder.notebooks.cells import Cell, write_notebook
from autograder.notebooks.reading import Notebook
from autograder.publishing.material.edition import Edition, OpenWeek
from autograder.publishing.material.support import needed_to_read
from autograder.workspace.carried_files import MOST_PACKED_MB, cell_that_carries
from autograder.workspace.files import Files
from autograder.workspace.given import is_selfcheck

STANDALONE = "standalone"


def lecture_path(week: OpenWeek) -> str:
    """Where a week's standalone lecture is published."""
    return f"{STANDALONE}/{week.name}_lecture.ipynb"


def assignment_path(week: OpenWeek, notebook: Notebook) -> str:
    """Where an assignment's notebook is. It keeps its name, under which it is handed in."""
    if notebook.name == week.name:
        return f"{STANDALONE}/{notebook.name}.ipynb"
    return f"{STANDALONE}/{week.name}/{notebook.name}.ipynb"


def build_standalone(edition: Edition) -> tuple[Files, list[str]]:
    """The standalone notebooks by their paths, and a note on each that would be too large."""
    built = {}
    for week in edition.weeks:
        if week.lecture:
            files = needed_to_read(week.lecture.cells, edition.support)
            built[lecture_path(week)] = with_files(week.lecture, files, _movable_modules(files))
        own = {f"{notebook.name}.ipynb" for notebook in week.assignment}
        given = {n: content for n, content in week.assignment_files.items() if n not in own}
        checks = set(filter(is_selfcheck, given))
        for notebook in week.assignment:
            built[assignment_path(week, notebook)] = with_files(notebook, given, checks)
    notes = [
        f"{path} was left out, as its files pack to over {MOST_PACKED_MB} MB. "
        "The site offers a zip in its place."
        for path, content in built.items()
        if content is None
    ]
    return {path: content for path, content in built.items() if content}, notes


def with_files(notebook: Notebook, files: Files, apart: Collection[str]) -> bytes | None:
    """The notebook with a set-up cell that holds the files, or None if they are too large."""
    if not files:
        return notebook.content
    setup = cell_that_carries(files, apart)
    if setup is None:
        return None
    return write_notebook(_with_ids([setup, *notebook.cells]), notebook.metadata)


def _with_ids(cells: list[Cell]) -> list[Cell]:
    """The cells, each with an id. Those from before nbformat 4.5 have none."""
    return [replace(cell, id=cell.id or f"cell-{number}") for number, cell in enumerate(cells)]


def _movable_modules(files: Files) -> set[str]:
    """A lecture's modules, unless one of them finds files from its own place."""
    modules = {name for name in files if name.endswith(".py")}
    return set() if any(b"__file__" in files[name] for name in modules) else modules
