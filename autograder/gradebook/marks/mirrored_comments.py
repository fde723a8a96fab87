"""What formgrader's comment box shows of a cell: the reasons for its marks, and then its comment.

Formgrader has no rubric, and no box for a test. So a mark's items, and whatever was said about a
test, are written above the comment on the answer, and taken off again when the box is read.
"""

from collections.abc import Iterable

from autograder.gradebook.marks.marks import Mark
from autograder.notebooks.cells import QuestionKey


def box_text(key: QuestionKey, marks: Iterable[Mark]) -> str:
    """The text for a cell's box, given the marks in force on it and on its tests."""
    marks = list(marks)
    reasons = "\n".join(line for mark in marks for line in _reasons(key, mark))
    comment = next((mark.comment for mark in marks if mark.key == key), "")
    return "\n\n".join(filter(None, [reasons, comment]))


def typed_comment(key: QuestionKey, text: str, ever_given: Iterable[Mark]) -> str:
    """What is left of a box's text without our lines. A page may still show those of old marks."""
    rest = padded = f"\n{text}\n"
    lines = {line for mark in ever_given for line in _reasons(key, mark)}
    for line in sorted(lines, key=len, reverse=True):
        rest = rest.replace(f"\n{line}\n", "\n")
    return text if rest == padded else rest.strip("\n")


def _reasons(key: QuestionKey, mark: Mark) -> list[str]:
    lines = [
        f"[{item.points:+g}] {item.text}" if item.points else f"[note] {item.text}"
        for item in mark.items
    ]
    lines += [f"[missed {item.points:g}] {item.text}" for item in mark.missed]
    if mark.key == key:
        return [f"- {line}" for line in lines]
    return [f"- {mark.grade_id}: {line}" for line in [*lines, mark.comment] if line]
