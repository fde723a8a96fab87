"""A folder of notebooks that no LMS has named."""

import re
from collections.abc import Iterator, Sequence

from autograder.gradebook.identity import identity
from autograder.lms.handin import Claim, Context, Handin, is_work
from autograder.workspace.archive import ArchiveEntry


def plain_folder(entries: Sequence[ArchiveEntry], context: Context) -> Iterator[Claim]:
    """STUDENT.ipynb, STUDENT/FILES or STUDENT/ASSIGNMENT/FILES."""
    paths = _unwrapped([(entry.name.split("/"), entry) for entry in entries], context)
    by_assignment = any(len(parts) > 2 and parts[1] == context.assignment for parts, _ in paths)
    by_assignment &= not any(len(parts) == 2 and is_work(parts[1]) for parts, _ in paths)
    titles = "|".join(map(re.escape, [context.assignment, *context.notebooks]))
    affix = re.compile(rf"^({titles})([-_ ]+|$)|[-_ ]+({titles})$", re.IGNORECASE)
    claims = []
    for parts, entry in paths:
        student, *rest = parts
        if not rest:
            student, rest = affix.sub("", student.rpartition(".")[0]), parts
        elif rest[0] == context.assignment and rest[1:]:
            rest = rest[1:]
        elif by_assignment:
            continue
        # "ps1 (2).ipynb" is a browser's copy, and names nobody.
        if student.strip() and not re.fullmatch(r"\(\d+\)", student):
            claims.append((student, "/".join(rest), entry, len(parts) > 1 or is_work(parts[0])))
    students = {student for student, *_, counts in claims if counts}
    if any(is_work(name) or name.endswith(".py") for _, name, *_ in claims):
        for student, name, entry, _ in claims:
            if student in students:
                yield Handin(identity(folder=student)), name, entry


def _unwrapped(
    paths: list[tuple[list[str], ArchiveEntry]], context: Context
) -> list[tuple[list[str], ArchiveEntry]]:
    """Drop the folders that hold everything, unless one is plainly a single student's."""
    own = {f"{name}.ipynb" for name in context.notebooks} | {context.assignment}
    wrappers = {context.download, context.assignment, "submissions", "submitted"}
    while len(tops := {parts[0] for parts, _ in paths if is_work(parts[-1])}) == 1:
        top = tops.pop()
        below = {parts[1] for parts, _ in paths if parts[1:] and is_work(parts[-1])}
        one_student = below & own or (len(below) == 1 and is_work(min(below)))
        if not below or (one_student and top not in wrappers):
            break
        paths = [(parts[1:], entry) for parts, entry in paths if parts[0] == top and parts[1:]]
    return paths
