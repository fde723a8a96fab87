"""The log of the grader's own failures, which keeps their tracebacks for a report.

A traceback may quote a hidden test. So the log is for its owner alone, and lies where students'
code can never read: in the course folder or, before a course is open, in the temporary folder.
"""

import functools
import os
import secrets
import tempfile
import time
import traceback
from pathlib import Path

from autograder.errors import CourseError

# One file for each command. Nobody can guess its name, and so put a link in its place.
_FILE_NAME = f"mle-course-{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(4)}.log"
_folder: Path | None = None


def keep_log_in(folder: Path) -> None:
    """Say where the log goes. Nothing is made there until something fails."""
    global _folder
    _folder = folder


def explain_error(error: BaseException) -> str:
    """What to tell the staff of an error. If there is more to it, that goes to the log.

    A `CourseError` has more to it when it has notes, such as the last words of another process.
    """
    if isinstance(error, CourseError | OSError):
        message = str(error)
        if not hasattr(error, "__notes__"):
            return message
    else:
        message = (
            f"{type(error).__name__}: {error}. That is a fault in mle-course. Please report it."
        )
    return log_traceback(message, "".join(traceback.format_exception(error)))


def log_traceback(message: str, details: str) -> str:
    """Add a failure to the log. Returns the message, and a sentence that names the file."""
    try:
        path = (_folder or Path(tempfile.gettempdir())) / _FILE_NAME
        _append_once(path, f"{message}\n{details}\n")
    except OSError as error:  # A full disk must not hide the first failure.
        return f"{message} The log cannot be written ({error}), so here it is:\n{details}"
    return f"{message} The traceback is in {path}"


@functools.cache  # `watch` tries again for as long as a failure lasts.
def _append_once(path: Path, entry: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    with os.fdopen(descriptor, "a", encoding="utf-8", errors="backslashreplace") as log:
        log.write(f"{time.strftime('%Y-%m-%d %X')} {entry}")
