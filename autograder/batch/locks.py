"""One writer of an assignment's folders at a time.

The system frees a lock however its holder ends.
"""

import contextlib
from collections.abc import Iterator

import filelock

from autograder.errors import CourseError
from autograder.workspace.course import Course


def folders_lock(course: Course, name: str) -> filelock.BaseFileLock:
    """Held while an assignment's folders are written: by `watch` for a moment at a time."""
    course.state.mkdir(exist_ok=True)
    return filelock.FileLock(course.state / f"{name}.folders.lock")


@contextlib.contextmanager
def only_grader(course: Course, name: str) -> Iterator[None]:
    """Refuse to run beside another command that writes this assignment, but wait for `watch`."""
    folders = folders_lock(course, name)
    command = filelock.FileLock(course.state / f"{name}.lock")
    try:
        command.acquire(timeout=0)
    except filelock.Timeout:
        raise CourseError(f"{name} is being graded by another run. Wait for it to end.") from None
    try:
        with folders.acquire(poll_interval=0.01):
            yield
    finally:
        command.release()
