"""Format 1 knew an answer by its text alone, without its pictures or the student's modules."""

import mimetypes
from pathlib import Path

from msgspec.structs import replace

from autograder.fingerprint import digest
from autograder.grading.own_files import resting_on, used_code
from autograder.grading.pictures import PictureFinder
from autograder.grading.results import Pages, Record, answer_digest
from autograder.notebooks.links import with_pictures
from autograder.workspace.assignment import edited_by_students
from autograder.workspace.course import Course
from autograder.workspace.files import Files, walk_files


def with_todays_digests(course: Course, assignment: str, record: Record, pages: Pages) -> Record:
    """The record with the digests that the same work gets today, so that its marks still stand."""
    edited = edited_by_students(course, assignment)
    files = _seen_by_marker(course, assignment, record.student, edited)
    cells = [shown.cell for notebook in pages.values() for shown in notebook]
    finder, code = PictureFinder(files), used_code(cells, files, edited)
    renewed = {
        digest(cell.source): answer_digest([with_pictures(cell, finder)])
        for cell in cells
        if cell.is_answer
    }
    questions = [
        replace(each, answer_digest=renewed.get(each.answer_digest, each.answer_digest))
        for each in record.questions
    ]
    answers = [replace(a, digest=renewed.get(a.digest, a.digest)) for a in record.answers]
    return replace(
        record, questions=[resting_on(code, q, cells) for q in questions], answers=answers
    )


def _seen_by_marker(course: Course, assignment: str, student: str, edited: list[str]) -> Files:
    """The student's own modules and pictures in autograded/."""
    folder, source = (
        course.folder("autograded", assignment, student),
        course.folder("source", assignment),
    )
    files = {}
    for name, entry in walk_files(folder) if folder.is_dir() else ():
        is_picture = (mimetypes.guess_type(name)[0] or "").startswith("image/")
        if entry.is_file() and (is_picture or name.endswith(".py") or name in edited):
            content = Path(entry.path).read_bytes()
            if not (source / name).is_file() or (source / name).read_bytes() != content:
                files[name] = content
    return files
