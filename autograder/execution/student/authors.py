"""Whose code a frame or a function of the student's process is."""

import enum
import os
import sysconfig
import traceback
import types
from collections.abc import Collection
from logging import WARNING
from pathlib import Path

CELL_FILE = "<ipython-input-"

_STANDARD = (sysconfig.get_path("stdlib") + os.sep, "<frozen ")
_OURS = str(Path(__file__).parent) + os.sep


class Author(enum.Enum):
    INSTRUCTOR = enum.auto()
    STUDENT = enum.auto()
    PYTHON = enum.auto()  # the standard library, and this package
    LIBRARY = enum.auto()


class Authors:
    """Knows the instructor's cells and files. Whatever else is not installed is the student's."""

    def __init__(self) -> None:
        self.folder = "\0"  # the scratch folder, once there is one
        self.work = ""  # and the notebook's folder in it
        self.given_cells: set[str] = set()
        self.given_files: Collection[str] = ()

    def of(self, code: types.CodeType) -> Author:
        """Who wrote this code."""
        file = code.co_filename
        if file in self.given_cells or file.removeprefix(self.work) in self.given_files:
            return Author.INSTRUCTOR
        if file.startswith(_OURS) or (file.startswith(_STANDARD) and "-packages" not in file):
            return Author.PYTHON
        is_installed = os.path.isabs(file) and not file.startswith(self.folder)  # noqa: PTH117
        return Author.LIBRARY if is_installed else Author.STUDENT

    def is_instructor_speaking(self, writer: types.FrameType | None) -> bool:
        """Whether a test itself is writing, and not a library's progress bar or an answer."""
        authors = []
        for frame, _ in traceback.walk_stack(writer):
            code = frame.f_code
            logged = code.co_name == "emit" and frame.f_locals.get("record")
            if getattr(logged, "levelno", WARNING + 1) <= WARNING:
                return False
            # The body of a test under `%%time` is compiled without its cell's name.
            is_timed_test = (code.co_filename, code.co_name) == ("<timed exec>", "<module>")
            authors.append(Author.INSTRUCTOR if is_timed_test else self.of(code))
            if authors[-1] is Author.INSTRUCTOR and code.co_name == "<module>":
                break
        nearest = next((author for author in authors if author is not Author.PYTHON), None)
        return nearest is Author.INSTRUCTOR and Author.STUDENT not in authors
