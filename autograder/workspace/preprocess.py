"""Passing an assignment's source through nbgrader's release preprocessors. Slow to import."""

import ast
import contextlib
import copy
import logging
import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
import nbformat
from msgspec.structs import replace
from nbgrader import nbgraderformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions, SaveCells
from traitlets.utils.importstring import import_item

from autograder.errors import CourseError
from autograder.fingerprint import digest, same_everywhere
from autograder.notebooks.cells import Cell, Template
from autograder.notebooks.links import linked_attachments, linked_files, with_pictures
from autograder.notebooks.reading import as_nbformat, parse_course_notebook
from autograder.notebooks.syntax import parse, walk
from autograder.notebooks.wellformed import well_formed_cell
from autograder.workspace.course import Course
from autograder.workspace.given import DataFiles, digests
from autograder.workspace.prepared import PreparedNotebooks

_SILENT = logging.Logger("nbgrader", logging.CRITICAL)  # it logs tracebacks of what it raises
_SAVING = ("savefig", "save", "imsave", "imwrite", "write_image", "to_csv")
_HIDING = (ClearSolutions, ClearHiddenTests, ClearMarkScheme)  # which no option may switch off


def prepare(
    course: Course, name: str, notebooks: Mapping[str, Path], files: DataFiles
) -> PreparedNotebooks:
    """Make the students' version of each notebook and module, and sort out the linked files."""
    templates, released, stubs = [], {}, {}
    for file_name, path in notebooks.items():
        with _preparing(course, f"{name}/{file_name}"):
            template, released[file_name] = _preprocess(course, name, path)
        templates.append(template)
    modules = {n: file.read() for n, file in files.items() if n.endswith(".py")}
    for file_name, code in modules.items():
        with _preparing(course, f"{name}/{file_name}"):
            if (stub := _without_solutions(course, code)) != code:
                stubs[file_name] = stub

    public = [cell for template in templates for cell in template.released]
    key = [cell for template in templates for cell in template.with_solutions]
    texts = [cell.source for cell in public]
    texts += [code.decode(errors="replace") for code in (modules | stubs).values()]
    shown = linked_files(public) & files.keys()
    saved = _saved_by(key)
    model = {
        file_name
        for file_name in (linked_files(key) & files.keys()) - shown - stubs.keys()
        if file_name in saved or not _is_mentioned(file_name, texts)
    }

    def read_model_file(address: str) -> bytes | None:
        file_name = posixpath.normpath(address)
        return files[file_name].read() if file_name in model else None

    for template in templates:  # A marker is shown the model answer, which needs its pictures.
        template.with_solutions[:] = [
            with_pictures(c, read_model_file) for c in template.with_solutions
        ]
    given = {n: file for n, file in files.items() if n not in model and n not in stubs}
    files_digest = digest(digests(given), same_everywhere(stubs)) if given or stubs else ""
    templates = [replace(template, files_digest=files_digest) for template in templates]
    return PreparedNotebooks(templates, released, stubs, sorted(shown), sorted(model))


def _is_mentioned(file_name: str, texts: list[str]) -> bool:
    whole_name = re.compile(rf"(?<![\w-]){re.escape(PurePosixPath(file_name).name)}(?!\w)")
    return any(map(whole_name.search, texts))


def _saved_by(cells: list[Cell]) -> set[str]:
    """The files that the code saves, as by `savefig`. A prompt names those for students to make."""
    saved = set()
    for tree in filter(None, (parse(cell.source) for cell in cells if cell.cell_type == "code")):
        for node in walk(tree):
            match node:
                case ast.Call(ast.Attribute(attr=method), [ast.Constant(str(path)), *_]) if (
                    method in _SAVING
                ):
                    saved.add(posixpath.normpath(path))
    return saved


def _without_solutions(course: Course, code: bytes) -> bytes:
    """A module with its solutions cleared, as if it were a cell with no role."""
    cell = nbformat.v4.new_code_cell(code.decode(errors="surrogateescape"))
    clear = ClearSolutions(config=copy.deepcopy(course.config), log=_SILENT, enforce_metadata=False)
    clear.preprocess(nbformat.NotebookNode(cells=[cell], metadata={}), {})
    return str(cell.source).encode(errors="surrogateescape")


@contextlib.contextmanager
def _preparing(course: Course, file_name: str) -> Iterator[None]:
    try:
        with contextlib.chdir(course.root):  # headers and footers are named from there
            yield
    except CourseError:
        raise
    except Exception as error:  # nbgrader signals a faulty notebook by many unrelated types
        root = error.__context__ if "may be corrupted" in str(error) else error
        cause = " ".join((str(root) or type(root).__name__).split("\n\n")[0].split())[:300]
        raise CourseError(f"{file_name} cannot be prepared: {cause}") from error


def _preprocess(course: Course, assignment: str, path: Path) -> tuple[Template, str]:
    """The notebook's three forms, and the text of the released file."""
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
            if preprocessor.enabled or issubclass(step, _HIDING):
                notebook, resources = preprocessor.preprocess(notebook, resources)
            if issubclass(step, ClearSolutions):
                _ask_for_id(notebook)
            if issubclass(step, _HIDING):
                _drop_unshown_attachments(notebook)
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


def _ask_for_id(notebook: nbformat.NotebookNode) -> None:
    """The cell for the student's id gets a gap to fill, in place of nbgrader's stub."""
    for cell, read in zip(notebook.cells, _cells(notebook), strict=True):
        if read.asks_for_id:
            cell.source = 'my_id = ""  # Type your id between the quotes, and run this cell.'


def _drop_unshown_attachments(notebook: nbformat.NotebookNode) -> None:
    """nbgrader clears a model answer's text, and keeps the pictures that were pasted into it."""
    for cell in notebook.cells:
        if cell.get("attachments"):
            cell.attachments = linked_attachments(cell.source, cell.attachments)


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
