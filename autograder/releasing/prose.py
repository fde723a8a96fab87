"""The audit of what an assignment says: the points that it promises, and the sections it cites."""

import difflib
import math
import re
from collections.abc import Iterator, Mapping

from autograder.checks.specification import Check
from autograder.gradebook.marks.schemes import read_scheme, split_scheme
from autograder.notebooks.cells import Cell, QuestionKey
from autograder.repair.sections import headings_in
from autograder.wording import points
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import LECTURE_FOLDER, Course
from autograder.workspace.lectures import CITATION, cited_form, lecture_headings, numbered_lectures

_POINTS = r"(\d+(?:\.\d+)?) ?(?:points?|pts?|marks?)\b"
_IN_BRACKETS = re.compile(rf"[(\[](?:total:? )?{_POINTS}(?! each| per| extra| bonus)", re.I)
_OPENING_IN_BOLD = re.compile(
    rf"^\*\*(?:total:? )?{_POINTS}(?! each| per| extra| bonus)", re.I | re.M
)


def points_faults(assignment: Assignment) -> Iterator[str]:
    """Where a heading, or the title, states other points than the cells under it carry."""
    whole = sum(_points(template.released) for template in assignment.templates)
    for template in assignment.templates:
        headings = list(headings_in(template.released))
        for index, heading in enumerate(headings):
            peers = [each for each in headings[index + 1 :] if each.level <= heading.level]
            # A heading such as "Your answer" need not end the question above it.
            next_questions = [each for each in peers if _IN_BRACKETS.search(each.text)]
            allowed = [
                _points(template.released[heading.slot : later[0].slot if later else None])
                for later in (peers, next_questions)
            ]
            stated = _IN_BRACKETS.search(heading.text)
            if index == 0 and heading.level == 1:  # A title may speak for the whole assignment.
                stated = stated or _OPENING_IN_BOLD.search(template.released[heading.slot].source)
                allowed = [_points(template.released), *allowed, whole]
            if not stated or not any(allowed):  # With no points here, it is marked elsewhere.
                continue
            if not any(math.isclose(float(stated[1]), each) for each in allowed):
                yield (
                    f'{template.name_of(heading.slot)}: "{heading.text}" promises {stated[1]} '
                    f"points, but the cells under it carry {allowed[0]:g}."
                )


def _points(cells: list[Cell]) -> float:
    return sum(cell.points for cell in cells if cell.carries_points)


def scheme_notes(course: Course, assignment: Assignment) -> Iterator[str]:
    """Each marking scheme whose items cannot reach full marks. It is prose, so none is refused."""
    for template in assignment.templates:
        for cell in template.with_solutions:
            scheme = read_scheme(split_scheme(cell.source, course.config)[1], cell.points)
            most = scheme.available
            if 0 < most < cell.points and not math.isclose(most, cell.points):
                yield (
                    f"{cell.grade_id}: its marking scheme's items give at most {points(most)} of "
                    f"its {cell.points:g} points."
                )


def section_faults(course: Course, checks: Mapping[QuestionKey, Check]) -> Iterator[str]:
    """Where a test cites "lecture N, Heading", and the course's lectures have no such heading."""
    lectures = numbered_lectures(course)
    if not lectures:  # They are kept elsewhere, in whatever form.
        return
    headings: dict[int, list[str]] = {}
    for (_, grade_id), check in checks.items():
        for section in dict.fromkeys([check.section, *(each.section for each in check.mistakes)]):
            if not (cited := CITATION.fullmatch(section)):
                continue
            number, start = int(cited[1]), f'{grade_id} cites "{section}"'
            if number not in lectures:
                yield f"{start}, but {LECTURE_FOLDER}/ has no lecture {number}."
                continue
            path = lectures[number]
            if number not in headings:
                headings[number] = list(lecture_headings(path))
            if cited_form(cited[2]) not in headings[number]:
                near = difflib.get_close_matches(cited_form(cited[2]), headings[number], n=1)
                advice = f' Did you mean "{near[0]}"?' if near else ""
                yield f"{start}, but {path.name} has no such heading.{advice}"
