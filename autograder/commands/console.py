"""The commands' side of the terminal: printing, and completing what is typed.

Names and notes come from students, so nothing is read as markup.
"""

import contextlib
import io
import logging
import re
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, TextIO

import typer

from autograder.errors import CourseError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def complete_assignment(incomplete: str) -> list[str]:
    """The course's assignments that begin so, for the shell. Outside a course there are none."""
    from autograder.workspace.course import open_course

    try:
        # A config may print, and the shell would offer that too.
        with contextlib.redirect_stdout(io.StringIO()):
            names = open_course().assignments()
    except (CourseError, OSError):
        return []
    return [name for name in names if name.startswith(incomplete)]


def assignment_argument(metavar: str, help_text: str) -> Any:
    """An argument that the shell completes with the names of assignments."""
    return typer.Argument(metavar=metavar, help=help_text, autocompletion=complete_assignment)


AssignmentName = Annotated[
    str, assignment_argument("ASSIGNMENT", "The name of a folder in source/.")
]


def say(text: str = "", *, err: bool = False) -> None:
    """Print a line, with terminal control characters made harmless.

    A letter that the output's encoding lacks is escaped, as Windows-1252 lacks the Ł of Łukasz.
    """
    typer.echo(_printable(text, sys.stderr if err else sys.stdout), err=err)


def listed(heading: str, items: Sequence[str]) -> Iterator[str]:
    """A heading and a line for each item, or nothing if there are none."""
    if items:
        yield f"{heading} ({len(items)}):"
        yield from (f"  {item}" for item in items)


class TerminalHandler(logging.Handler):
    """Prints what is logged to standard error, after the time of day."""

    def emit(self, record: logging.LogRecord) -> None:
        # A progress bar takes the place of `sys.stderr`, to keep itself below what is printed.
        with contextlib.suppress(OSError):  # A closed terminal must not stop the work.
            line = _printable(f"{time.strftime('%X')} {self.format(record)}", sys.stderr)
            print(line, file=sys.stderr)


def _printable(text: str, stream: TextIO) -> str:
    encoding = stream.encoding or "utf-8"
    harmless = _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
    return harmless.encode(encoding, "backslashreplace").decode(encoding)
