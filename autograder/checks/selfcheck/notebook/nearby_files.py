"""The files around a running assignment: its own saved notebook, and the lectures."""

import ast
import functools
import json
import os
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

ASSIGNMENT_FOLDER = Path.cwd()  # A kernel starts in its notebook's folder.
_LECTURE_FOLDERS = ("lectures", "course")  # in the student kit, and in the course itself
_LEVELS_UP = 3
_PLACEHOLDER = "YOUR ANSWER HERE"


@dataclass(frozen=True)
class SavedCell:
    cell_id: str
    source: str
    heading: str  # the last one above it
    is_written_answer: bool

    @property
    def is_blank(self) -> bool:
        return self.source.strip() in ("", _PLACEHOLDER)

    @property
    def checked_names(self) -> list[str]:
        """The answers that the cell calls `selfcheck` on."""
        try:
            statements = ast.parse(self.source).body if "selfcheck" in self.source else []
        except (SyntaxError, ValueError):
            return []
        names = []
        for statement in statements:
            match statement:
                case ast.Expr(ast.Call(ast.Name("selfcheck"), [ast.Constant(str(name))])):
                    names.append(name)
        return names


@dataclass(frozen=True)
class SavedNotebook:
    time: float
    cells: list[SavedCell]


@functools.cache
def packed_text(name: str) -> str:
    """A file that the release put in the archive, beside this package's code."""
    return (pkgutil.get_data("selfcheck", name) or b"").decode()


def saved_notebook(namespace: Mapping[str, Any]) -> SavedNotebook | None:
    """The running notebook as it was last saved, if its file can be found and read."""
    path = _notebook_file(namespace)
    if path is None:
        return None
    try:
        return SavedNotebook(path.stat().st_mtime, _cells(json.loads(path.read_bytes())))
    except (OSError, ValueError, KeyError):  # it may be half-way through being saved
        return None


def _notebook_file(namespace: Mapping[str, Any]) -> Path | None:
    """VS Code and Jupyter each say which file they run. Otherwise it must be the only one."""
    told = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    notebooks = list(ASSIGNMENT_FOLDER.glob("*.ipynb"))
    named = [path for path in notebooks if path.name == Path(told).name]
    candidates = named or notebooks
    return candidates[0] if len(candidates) == 1 else None


def _cells(notebook: Mapping[str, Any]) -> list[SavedCell]:
    cells, heading = [], ""
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        is_text = cell["cell_type"] == "markdown"
        is_answer = bool(cell["metadata"].get("nbgrader", {}).get("solution"))
        if is_text and not is_answer and source.startswith("#"):
            heading = source.splitlines()[0].lstrip("# ")
        cells.append(SavedCell(cell.get("id", ""), source, heading, is_text and is_answer))
    return cells


def lecture_link(section: str) -> str:
    """The address of a section such as "lecture 2, The bias", or nothing if it is not here."""
    lecture, _, heading = section.partition(", ")
    number = lecture.lower().removeprefix("lecture ")
    if not number.isdecimal():
        return ""
    for parent in ASSIGNMENT_FOLDER.parents[:_LEVELS_UP]:
        for folder in _LECTURE_FOLDERS:
            for path in sorted((parent / folder).glob("*.ipynb")):
                if path.stem.partition("_")[0].lstrip("0") == number.lstrip("0"):
                    relative = Path(os.path.relpath(path, ASSIGNMENT_FOLDER)).as_posix()
                    return f"{quote(relative)}#{quote(heading.replace(' ', '-'))}"
    return ""
