"""No LMS: a folder of notebooks that a TA has named, and a table with any headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.gradebook.students.identity import identity
from autograder.lms.columns import Column, Header, Layout, cell_at
from autograder.lms.handin import Context, Handin, HandinFile, is_work
from autograder.lms.interface import Lms
from autograder.workspace.archive import ArchiveEntry

# An export of Moodle's gradebook is such a table, with headings like "Assignment: HW 1 (Real)".
_MARK_HEADING = re.compile(r"(\w+: )?(?P<title>.*?)( \(Real\))?", re.IGNORECASE)
_BROWSERS_COPY = re.compile(r" ?\(\d+\)$")  # as in "ps1 (2).ipynb"
_COMMENTS = re.compile("(feedback|comments?)$")
_NEVER_MARKS = re.compile(
    "institution|department|section|lastaccess|availability|childcourseid|endoflineindicator"
    "|coursetotal.*|lastdownloaded.*|.*feedback|.*comments?|.*percentage|.*letter|"
)


class _SplitPath(NamedTuple):
    parts: list[str]
    entry: ArchiveEntry


class Plain(Lms):
    """Reads STUDENT.ipynb, STUDENT/FILES or STUDENT/ASSIGNMENT/FILES, and any table of students."""

    name = ""

    def read_download(
        self, files: Sequence[ArchiveEntry], context: Context
    ) -> Iterator[HandinFile]:
        paths = _unwrapped([_SplitPath(entry.name.split("/"), entry) for entry in files], context)
        by_assignment = _is_sorted_by_assignment(paths, context.assignment)
        titles = "|".join(map(re.escape, [context.assignment, *context.notebooks]))
        title_affix = re.compile(rf"^({titles})([-_ ]+|$)|[-_ ]+({titles})$", re.IGNORECASE)
        owned, students = [], set()
        for parts, entry in paths:
            student, *rest = parts
            if not rest:
                stem = _BROWSERS_COPY.sub("", student.rpartition(".")[0])
                student, rest = title_affix.sub("", stem), parts
            elif rest[0] == context.assignment and len(rest) > 1:
                rest = rest[1:]
            elif by_assignment:
                continue  # This is the student's work on another assignment.
            if not student.strip():
                continue
            owned.append((student, "/".join(rest), entry))
            # A loose file such as notes.txt does not make a student called "notes".
            if len(parts) > 1 or is_work(parts[0]):
                students.add(student)
        if not any(is_work(name) or name.endswith(".py") for _, name, _ in owned):
            return
        for student, name, entry in owned:
            if student in students:
                yield HandinFile(Handin(identity(folder=student)), name, entry)

    def read_layout(self, header: Header) -> Layout:
        columns = [_with_comments(header, column) for column in free_columns(header)]
        return Layout(header.roles, columns)


def _with_comments(header: Header, column: Column) -> Column:
    """Comments go in the next column if it is named for them, as "HW 1 (Feedback)" is."""
    following = cell_at(header.slugs, column.index + 1)
    return replace(column, comments=column.index + 1) if _COMMENTS.search(following) else column


def free_columns(header: Header, maxima: Sequence[str] = ()) -> list[Column]:
    """The columns that could take marks, in a table whose headings follow no rule."""
    columns = header.columns_like(_MARK_HEADING, maxima)
    return [each for each in columns if not _NEVER_MARKS.fullmatch(header.slugs[each.index])]


def _is_sorted_by_assignment(paths: Sequence[_SplitPath], assignment: str) -> bool:
    """Whether students' folders hold a folder for each assignment, as nbgrader's do."""
    in_its_folder = any(len(parts) > 2 and parts[1] == assignment for parts, _ in paths)
    work_outside = any(len(parts) == 2 and is_work(parts[1]) for parts, _ in paths)
    return in_its_folder and not work_outside


def _unwrapped(paths: list[_SplitPath], context: Context) -> list[_SplitPath]:
    """Drop the folders that hold everything, unless one is plainly a single student's."""
    while wrapper := _wrapper(paths, context):
        inside = [path for path in paths if path.parts[0] == wrapper and len(path.parts) > 1]
        paths = [_SplitPath(parts[1:], entry) for parts, entry in inside]
    return paths


def _wrapper(paths: Sequence[_SplitPath], context: Context) -> str | None:
    """The folder that holds all of the work, if there is one and it is not a student's."""
    work = [parts for parts, _ in paths if is_work(parts[-1])]
    tops = {parts[0] for parts in work}
    children = {parts[1] for parts in work if len(parts) > 1}
    if len(tops) != 1 or not children:
        return None
    top = tops.pop()
    if top in (context.download_name, context.assignment, "submissions", "submitted"):
        return top
    assignment_names = {context.assignment, *(f"{name}.ipynb" for name in context.notebooks)}
    holds_the_assignment = not children.isdisjoint(assignment_names)
    holds_one_file = len(children) == 1 and is_work(min(children))
    return None if holds_the_assignment or holds_one_file else top
