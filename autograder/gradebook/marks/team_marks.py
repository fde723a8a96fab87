"""A team's members each have a copy of its work, and a mark on one copy is for all of them."""

from collections.abc import Iterable

from msgspec.structs import replace

from autograder.gradebook.marks.marks import Mark, Markable
from autograder.gradebook.marks.marksheets import Marksheet

_DISPUTED = "is one of several that the members of this team were given in formgrader"


def hold_disagreements(marksheets: Iterable[Marksheet]) -> None:
    """Hold the scores that formgrader has for teammates' copies of one answer, if they differ.

    It stores no time, so only a person can tell which of them was meant to replace the other.
    """
    held = []
    for marksheet in marksheets:
        theirs = [mark for mate in marksheet.teammates for mark in mate.unsaved]
        for own in marksheet.unsaved:
            cell = marksheet.cells.get(own.key)
            for other in theirs:
                is_copy = cell and other.key == own.key and own.is_for(cell) and other.is_for(cell)
                if is_copy and (other.score, other.extra) != (own.score, own.extra):
                    # A mark without a score cannot be held, and this member must wait too.
                    scored = other if own.score is None and not own.extra else own
                    mark = replace(own, score=scored.score, extra=scored.extra, hold=_DISPUTED)
                    held.append((marksheet, mark))
                    break
    for marksheet, mark in held:
        marksheet.add(mark)


def share_within_teams(marksheets: Iterable[Marksheet]) -> None:
    """Give each member what has just been said of a teammate's copy of their answer."""
    shared = []
    for marksheet in marksheets:
        if not marksheet.teammates:
            continue
        for cell in marksheet.cells.values():
            if mark := _from_teammate(marksheet, cell):
                shared.append((marksheet, replace(mark, id=0, student=marksheet.student)))
    for marksheet, mark in shared:
        marksheet.add(mark)


def _from_teammate(marksheet: Marksheet, cell: Markable) -> Mark | None:
    own = marksheet.own_mark(cell.key)
    if own and marksheet.is_new(own):  # It was given at the same time as theirs.
        return None
    theirs = []
    for mate in marksheet.teammates:
        mark = mate.own_mark(cell.key)
        if mark is None or not mark.is_for(cell):
            continue
        if own is None or (mate.is_new(mark) and mark.time > own.time):
            theirs.append(mark)
    return max(theirs, key=lambda mark: mark.time, default=None)
