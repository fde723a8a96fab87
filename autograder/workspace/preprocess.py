"""Passing a source notebook through nbgrader's release preprocessors. Slow to import."""

import contextlib
import copy
import logging
from pathlib import Path
from typing import Any

import msgspec
import nbformat
from nbgrader import nbgraderformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, SaveCells
from traitlets.utils.importstring import import_item

from autograder.errors import CourseError
from autograder.notebooks.cells import Cell, Template
from autograder.notebooks.reading import as_nbformat, parse_course_notebook
from autograder.notebooks.wellformed import well_formed_cell
from autograder.workspace.course import Course

_SILENT = logging.Logger("nbgrader", logging.CRITICAL)  # it logs tracebacks of what it raises


def preprocess(course: Course, assignment: str, path: Path) -> tuple[Template, str]:
    """Return the notebook's three forms, and the text of the released file."""
    try:
        with contextlib.chdir(course.root):  # headers and footers are named from there
            return _preprocess(course, assignment, path)
    except CourseError:
        raise
    except Exception as error:  # nbgrader signals a faulty notebook by many unrelated types
        root = error.__context__ if "may be corrupted" in str(error) else error
        cause = " ".join((str(root) or type(root).__name__).split("\n\n")[0].split())[:300]
        raise CourseError(f"{assignment}/{path.name} cannot be prepared: {cause}") from error


def _preprocess(course: Course, assignment: str, path: Path) -> tuple[Template, str]:
    notebook = as_nbformat(parse_course_notebook(f"{assignment}/{path.name}", path.read_bytes()))
    notebook = nbgraderformat.MetadataValidator().upgrade_notebook_metadata(notebook)
    _require_python(notebook.metadata)
    resources: dict[str, Any] = {
        "metadata": {"path": str(path.parent), "name": path.stem},
        "nbgrader": {"assignment": assignment, "notebook": path.stem, "student": "."},
    }
    usual = GenerateAssignment.class_traits()["preprocessors"].default()
    with_solutions = with_hidden_tests = None
    for step in course.option("GenerateAssignment", "preprocessors", usual):
        step = import_item(step) if isinstance(step, str) else step
        if with_solutions is None and issubclass(step, ClearSolutions):
            with_solutions = _cells(notebook)
        if with_hidden_tests is None and issubclass(step, SaveCells | ClearHiddenTests):
            with_hidden_tests = _cells(notebook)
        if not issubclass(step, SaveCells):  # it refuses changes once submissions exist
            preprocessor = step(config=copy.deepcopy(course.config), log=_SILENT)
            notebook, resources = preprocessor.preprocess(notebook, resources)
    released = _cells(notebook)
    if (
        with_solutions is None
        or with_hidden_tests is None
        or not len(with_solutions) == len(with_hidden_tests) == len(released)
    ):
        raise ValueError(
            "GenerateAssignment.preprocessors must clear solutions, then hidden tests, "
            "and must not add or drop cells after that"
        )
    metadata = msgspec.to_builtins(notebook.metadata)
    template = Template(path.stem, metadata, with_solutions, with_hidden_tests, released)
    return template, nbformat.writes(notebook) + "\n"


def _require_python(metadata: dict[str, Any]) -> None:
    kernel = metadata.get("kernelspec", {})
    language = kernel.get("language") or metadata.get("language_info", {}).get("name", "python")
    if language.lower() != "python":
        raise ValueError(
            f"its kernel is {kernel.get('display_name', language)} ({language}), and mle-course "
            "runs only Python. Use `nbgrader autograde` for this assignment, with any "
            "exporter_class lines of mle-course taken out of nbgrader_config.py."
        )


def _cells(notebook: nbformat.NotebookNode) -> list[Cell]:
    bare: list[dict[str, Any]] = [
        {**cell, "outputs": [], "execution_count": None} for cell in notebook.cells
    ]
    return [well_formed_cell(cell) for cell in msgspec.to_builtins(bare)]
