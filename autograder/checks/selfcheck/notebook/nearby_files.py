"""The files around a running assignment: its own saved notebook, and the lectures."""

import functools
import json
import os
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .outline import SavedCell, cells_of

ASSIGNMENT_FOLDER = Path.cwd()  # A kernel starts in its notebook's folder.
_LECTURE_FOLDERS = ("lectures", "course")  # in the student kit, and in the course itself
_LEVELS_UP = 3


@dataclass(frozen=True)
class SavedNotebook:
    time: float
    cells: list[SavedCell]


@functools.cache
def packed_text(name: str) -> str:
    """A file that the release put in the archive, beside this package's code. Empty if none."""
    try:
        return (pkgutil.get_data("selfcheck", name) or b"").decode()
    except OSError:
        return ""


def saved_notebook(namespace: Mapping[str, Any]) -> SavedNotebook | None:
    """The running notebook as it was last saved, if its file can be found and read."""
    path = _notebook_file(namespace)
    if path is None:
        return None
    try:
        return SavedNotebook(path.stat().st_mtime, cells_of(json.loads(path.read_bytes())))
    except (OSError, ValueError, KeyError):  # it may be half-way through being saved
        return None


def _notebook_file(namespace: Mapping[str, Any]) -> Path | None:
    """VS Code and Jupyter each say which file they run. Otherwise it must be the only one."""
    told = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    notebooks = list(ASSIGNMENT_FOLDER.glob("*.ipynb"))
    named = [path for path in notebooks if path.name == Path(told).name]
    candidates = named or notebooks
    return candidates[0] if len(candidates) == 1 else None


def lecture_link(section: str) -> str:
    """The address of a section such as "lecture 2, The bias", or nothing if it is not here."""
    lecture, _, heading = section.partition(", ")
    number = lecture.lower().removeprefix("lecture ")
    if not number.isdecimal():
        return ""
    paths = sorted(ASSIGNMENT_FOLDER.glob("*_lecture.ipynb"))  # as the site names a standalone one
    for parent in ASSIGNMENT_FOLDER.parents[:_LEVELS_UP]:
        for folder in _LECTURE_FOLDERS:
            paths += sorted((parent / folder).glob("*.ipynb"))
    for path in paths:
        if path.stem.partition("_")[0].lstrip("0") == number.lstrip("0"):
            relative = Path(os.path.relpath(path, ASSIGNMENT_FOLDER)).as_posix()
            return f"{quote(relative)}#{quote(heading.replace(' ', '-'))}"
    return ""
