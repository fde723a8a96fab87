"""Copying each student's latest attempt to `submitted/`, once the gradebook lists it.

Until the gradebook also says that the copy is whole, the attempt is read from its own folder. So
the copying can stop at any point, and the next `collect`, `grade` or `watch` finishes it.
"""

import shutil
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.students.attempt_folders import files_in, folders_of, set_aside
from autograder.gradebook.students.attempts import History, load_histories, save_histories
from autograder.workspace.course import Course
from autograder.workspace.files import write_files


def place_attempts(
    course: Course, assignment: str, histories: Mapping[str, History]
) -> dict[str, History]:
    """Make the copies that these saved histories lack, and return the histories as they then are.

    The caller holds the lock on the assignment's folders.
    """
    placed = {}
    for student, history in histories.items():
        if history.placed:
            continue
        folders = folders_of(course, assignment, student)
        files = files_in(folders.kept(history.current))
        # The folder itself stays, since it is what makes its student one who has submitted.
        folders.submitted.mkdir(parents=True, exist_ok=True)
        for path in list(folders.submitted.iterdir()):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        write_files(folders.submitted, files)
        placed[student] = replace(history, placed=True)
    if placed:
        with transaction(course) as db:
            save_histories(db, assignment, placed)
    return {**histories, **placed}


def finish_placing(course: Course, assignment: str, students: Sequence[str] | None = None) -> None:
    """Finish what an interrupted command left. Someone may have used `submitted/` since then."""
    with reading(course) as db:
        histories = load_histories(db, assignment, students)
    for student, history in histories.items():
        if history.placed:
            continue
        folders = folders_of(course, assignment, student)
        if found := files_in(folders.submitted):
            set_aside(folders.attempts, found)
    place_attempts(course, assignment, histories)
