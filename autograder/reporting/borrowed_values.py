"""Values that are wrong for their student's numbers, and right for a classmate's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from autograder.grading.results import OwnValue, Question, Record
from autograder.notebooks.cells import QuestionKey


@dataclass(frozen=True)
class BorrowedValues:
    """One student's wrong values, all of which are right for each of these classmates."""

    student: str
    values: list[OwnValue]
    classmates: list[str]
    wrong: int  # how many of the student's values are wrong in all


def borrowed_values(records: Sequence[Record]) -> list[BorrowedValues]:
    """For each student, the classmates who fit the most such values. The most telling is first."""
    by_question: dict[QuestionKey, dict[str, OwnValue]] = defaultdict(dict)
    for record in records:
        for own in record.own_numbers:
            for grade_id, value in own.values.items():
                by_question[own.notebook, grade_id][record.student] = value
    explained = {
        (record.student, question.key)
        for record in records
        for question in record.questions
        if _is_explained(question)
    }
    students = np.array([record.student for record in records])
    fits: dict[str, list[tuple[OwnValue, np.ndarray]]] = defaultdict(list)
    for key, values in by_question.items():
        for student, is_right_for in _fits_of_wrong_values(values, students):
            if (student, key) not in explained:
                fits[student].append((values[student], is_right_for))
    found = []
    for student, wrong in fits.items():
        counts = np.sum([is_right_for for _, is_right_for in wrong], axis=0)
        best = int(np.argmax(counts))
        if counts[best]:
            fitting = [(value, mask) for value, mask in wrong if mask[best]]
            classmates = students[np.all([mask for _, mask in fitting], axis=0)].tolist()
            found.append(BorrowedValues(student, [v for v, _ in fitting], classmates, len(wrong)))
    return sorted(found, key=lambda each: (-len(each.values), len(each.classmates), each.student))


def _is_explained(question: Question) -> bool:
    """Whether the value comes from the student's own numbers, by a named mistake or carried on."""
    return question.score == question.points or any(each.mistake for each in question.findings)


def _fits_of_wrong_values(
    values: Mapping[str, OwnValue], students: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Each student whose value is wrong, with a mask of the students for whom it is right."""
    for size in {len(value.right) for value in values.values()}:
        right = np.full((len(students), size), np.nan)
        allowed = np.zeros_like(right)
        for place, student in enumerate(students):
            value = values.get(student)
            if value and len(value.right) == size:
                right[place] = value.right
                allowed[place] = value.atol + value.rtol * np.abs(value.right)
        for place, student in enumerate(students):
            value = values.get(student)
            if value and len(value.given) == size:
                is_right_for = np.all(np.abs(right - value.given) <= allowed, axis=1)
                if not is_right_for[place]:
                    yield str(student), is_right_for
