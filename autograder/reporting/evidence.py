"""The answers of a class that are alike enough for an instructor to look at."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.gradebook.marks.schemes import split_scheme
from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.records import load_pages
from autograder.gradebook.students.teams import teams_by_member
from autograder.notebooks.cells import QuestionKey
from autograder.notebooks.reading import parse_course_notebook
from autograder.reporting.similarity import CODE, PROSE, Likeness, find_likenesses, phrases_in
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import LECTURE_FOLDER, Course


@dataclass(frozen=True)
class Evidence:
    cell: QuestionKey
    likeness: Likeness
    other_answers: int  # in which just the same students are alike


def gather_evidence(
    course: Course, assignment: Assignment, students: Sequence[str]
) -> list[Evidence]:
    """The strongest first. Teammates, and what the course itself handed out, are no evidence."""
    with reading(course) as db:
        teams = teams_by_member(db, assignment.name)
    one_of_each_team = {teams.get(student, [student])[0]: student for student in reversed(students)}
    answers: dict[QuestionKey, dict[str, str]] = defaultdict(dict)
    for student in sorted(one_of_each_team.values()):
        for notebook, cells in load_pages(course, assignment.name, student).items():
            for shown in cells:
                if shown.role == "answer":
                    answers[notebook, shown.cell.grade_id][student] = shown.cell.source
    handed_out = list(_handed_out(course, assignment))
    given = {standard: phrases_in(handed_out, standard) for standard in (PROSE, CODE)}
    found = []
    for template in assignment.templates:
        for cell in template.with_solutions:
            if (key := (template.name, cell.grade_id)) in answers:
                standard = CODE if cell.cell_type == "code" else PROSE
                model, _ = split_scheme(cell.source, course.config)
                likenesses = find_likenesses(answers[key], model, given[standard], standard)
                found += [(key, likeness) for likeness in likenesses]
    times = Counter(_people(likeness) for _, likeness in found)
    evidence = [Evidence(key, each, times[_people(each)] - 1) for key, each in found]
    return sorted(evidence, key=lambda each: (-each.other_answers, -len(each.likeness.shared)))


def _people(likeness: Likeness) -> tuple[frozenset[str], bool]:
    return frozenset([*likeness.left.students, *likeness.right.students]), likeness.is_with_model


def _handed_out(course: Course, assignment: Assignment) -> Iterator[str]:
    """The text of the assignment as it was released, and of the lectures."""
    for template in assignment.templates:
        yield from (cell.source for cell in template.released)
    for path in sorted((course.root / LECTURE_FOLDER).glob("*.ipynb")):
        yield from (c.source for c in parse_course_notebook(str(path), path.read_bytes()).cells)
