"""The notebook reader: from any bytes to well-formed cells, or to why they are no notebook."""

import json
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from autograder.errors import CourseError, Unreadable
from autograder.notebooks.cells import Cell
from autograder.notebooks.setup_cell import without_setup
from autograder.notebooks.syntax import LONGEST_READ
from autograder.notebooks.wellformed import (
    as_dict,
    as_list,
    as_text,
    well_formed_cell,
    without_extras,
)

if TYPE_CHECKING:
    from nbformat import NotebookNode

MAX_CELLS = 2000
MAX_TEXT_MB = 2
MAX_LINES = 100_000
MAX_BRACKETS = 5_000_000  # each can cost a hundred bytes once parsed

_OPENING_TITLE = re.compile(r"\s*# +(.+)")
_OTHER_FORMATS = {
    r"%PDF": "is a PDF",
    r"(?i:<!doctype html|<html|<head|<meta)": "is a web page (HTML)",
    r"\{\\rtf": "is a rich-text document",
    r"version https://git-lfs": "is a Git LFS pointer",
    r"(?ms:.*?^(?:import|from|def) \w)": "is a Python script",
}


@dataclass(frozen=True)
class Notebook:
    """A notebook file as it was read, whoever wrote it."""

    cells: list[Cell]
    metadata: dict[str, Any]
    content: bytes  # the file itself
    old_format: bool
    name: str = ""  # without .ipynb; a student's has none, as its file name proves nothing

    @property
    def kernel(self) -> str:
        """The kernel's name, which is empty if the file does not say."""
        return as_text(as_dict(self.metadata.get("kernelspec")).get("name"))

    @property
    def language(self) -> str:
        """The kernel's language in lower case, which is empty if the file does not say."""
        return as_text(as_dict(self.metadata.get("kernelspec")).get("language")).lower()

    @property
    def reencoded(self) -> bool:
        """Whether the file is in another encoding than the plain UTF-8 that Jupyter writes."""
        return json.detect_encoding(self.content) != "utf-8"

    @property
    def garbled(self) -> bool:
        """Whether some code was not valid in the file's encoding."""
        lost = "\N{REPLACEMENT CHARACTER}"
        in_code = any(lost in cell.source for cell in self.cells if cell.cell_type == "code")
        return in_code and lost.encode() not in self.content

    @property
    def heading(self) -> str | None:
        """The top-level heading that opens the notebook's text, if one does."""
        texts = [cell.source for cell in self.cells if cell.cell_type == "markdown"]
        found = _OPENING_TITLE.match(texts[0]) if texts else None
        return found[1].strip() if found else None

    @property
    def title(self) -> str:
        return self.heading or self.name


def parse_notebook(content: bytes, nesting: int) -> Notebook:
    """Read a student's notebook, within limits and without its editor's extras or our set-up cell.

    Raises `Unreadable`, whose text completes a sentence that begins with the file's name.
    """
    text = _decode(content, "replace")
    if len(text) > MAX_BRACKETS:
        _limit_cells(text.count('"cell_type"'))
        if text.count("[") + text.count("{") > MAX_BRACKETS:
            raise Unreadable(f"holds more than {MAX_BRACKETS:,} brackets")
    too_deep = Unreadable(f"is nested more than {nesting} levels deep (limits.nesting)")
    try:
        document = _parse_json(text)
    except RecursionError:
        raise too_deep from None
    if _is_deeper(document, nesting):
        raise too_deep
    raw_cells = _raw_cells(document)
    _limit_cells(len(raw_cells))
    cells = without_setup([without_extras(well_formed_cell(cell)) for cell in raw_cells])
    _limit_text(cells)
    return Notebook(cells, as_dict(document.get("metadata")), content, "cells" not in document)


def parse_course_notebook(path: str, content: bytes) -> Notebook:
    """Read one of the instructor's notebooks, whole. `path` is its place in the course folder."""
    try:
        # Bad bytes are an error here, or saving the notebook would lose them for good.
        document = read_json(content, errors="strict")
        raw_cells = _raw_cells(document)
        if not all("cell_type" in as_dict(cell) for cell in raw_cells):
            raise Unreadable("has a cell of no type")
    except Unreadable as cause:
        raise CourseError(
            f"{path} is not a readable notebook: it {cause}. "
            "Open it in JupyterLab and save it again, or restore it from git."
        ) from cause
    cells = [well_formed_cell(cell) for cell in raw_cells]
    name = path.rpartition("/")[2].removesuffix(".ipynb")
    metadata = as_dict(document.get("metadata"))
    return Notebook(cells, metadata, content, "cells" not in document, name)


def as_nbformat(notebook: Notebook) -> "NotebookNode":
    """A fresh copy in the form that nbgrader and nbclient work on."""
    import nbformat  # It takes about a second to import, and grading does without it.

    node: NotebookNode = nbformat.reads(json.dumps(read_json(notebook.content)), as_version=4)
    return node


def read_json(content: bytes, errors: str = "replace") -> Any:
    """Parse a JSON file as leniently as a notebook, or raise `Unreadable`."""
    try:
        return _parse_json(_decode(content, errors))
    except UnicodeError:
        raise Unreadable("is not valid UTF-8") from None
    except RecursionError:
        raise Unreadable("is nested too deeply") from None


def _decode(content: bytes, errors: str) -> str:
    return content.decode(json.detect_encoding(content), errors)


def _raw_cells(document: Any) -> list[Any]:
    fields = as_dict(document)
    if isinstance(fields.get("cells"), list):
        return as_list(fields["cells"])
    if "cells" in fields or "worksheets" not in fields:
        raise Unreadable("is JSON, but not a notebook")
    sheets = [as_dict(sheet) for sheet in as_list(fields["worksheets"])]  # nbformat 3
    return [cell for sheet in sheets for cell in as_list(sheet.get("cells"))]


def _limit_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS} cells")


def _limit_text(cells: list[Cell]) -> None:
    # A long Markdown cell is an embedded picture, and is never parsed.
    read = [c.source for c in cells if c.cell_type == "code" or len(c.source) <= LONGEST_READ]
    if sum(map(len, read)) > MAX_TEXT_MB * 1_000_000:
        raise Unreadable(f"holds more than {MAX_TEXT_MB} MB of code and text")
    if sum(cell.source.count("\n") for cell in cells) > MAX_LINES:
        raise Unreadable(f"holds more than {MAX_LINES:,} lines of code and text")


def _is_deeper(document: Any, nesting: int) -> bool:
    level = [document] if type(document) in (dict, list) else []
    for _ in range(nesting):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True


def _parse_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return _parse_as_jupyter_does(text)


def _parse_as_jupyter_does(text: str) -> Any:
    """Python's parser is slower, but allows NaN and lone surrogates, which notebooks do hold."""
    try:
        document = json.loads(text, strict=False, parse_constant=lambda _: None)
        return json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    except ValueError as error:
        raise Unreadable(_diagnose(text.strip("\0 \t\r\n"), error)) from None


def _diagnose(text: str, error: ValueError) -> str:
    if not text:
        return "is empty"
    if text.startswith("<<<<<<<") or "\n<<<<<<<" in text:
        return "holds merge conflict markers (<<<<<<<)"
    if text.startswith("{") and not text.startswith("{\\"):
        if not isinstance(error, json.JSONDecodeError):
            return "is not valid JSON"
        if error.msg.startswith("Unterminated") or error.pos >= len(text) - len("false"):
            return "is cut off: its JSON ends too soon"
        return f"is not valid JSON at line {error.lineno}"
    found = (kind for start, kind in _OTHER_FORMATS.items() if re.match(start, text[:5000]))
    return f"{next(found, 'is some other kind of file')}, not a notebook"
