"""The term as a whole. Late days and dropped marks tie each assignment to the others."""

import functools
from collections.abc import Collection
from dataclasses import dataclass

from autograder.errors import CourseError
from autograder.gradebook.students.filed import FiledAttempt
from autograder.gradebook.term.allocation import Allocation, Part, allocate
from autograder.gradebook.term.coursework import Coursework
from autograder.gradebook.term.quiz_windows import why_scores_wait
from autograder.grading.surroundings import Packages
from autograder.workspace.course import Course
from autograder.workspace.settings import SETTINGS_FILE


@dataclass(frozen=True)
class Counted:
    """What counts of one student's work on one assignment."""

    attempt: FiledAttempt
    late_days: int
    late_days_left: int | None  # for the term; None if the student never had any
    compared: list[FiledAttempt]  # the attempts whose scores decided it, if there were several
    rival: FiledAttempt | None = None  # it would count with less time, and may earn more


class Term:
    """A view at one moment, of the students named. It reads only what its answers depend on."""

    def __init__(self, course: Course, students: Collection[str]) -> None:
        self.course, self._students = course, students
        self._coursework: dict[str, Coursework] = {}
        self._allocations: dict[str, Allocation] = {}
        self.packages = Packages()

    def coursework(self, name: str) -> Coursework:
        """One assignment."""
        if name not in self._coursework:
            read = Coursework(self.course, name, self._students)
            self._coursework[name] = read
        return self._coursework[name]

    @functools.cached_property
    def collected(self) -> list[Coursework]:
        """The assignments that anybody has handed in, but no quiz that is not over."""
        course = self.course
        names = [name for name in course.assignments() if course.students(name)]
        return [self.coursework(name) for name in names if not why_scores_wait(course, name)]

    def forget_marks(self) -> None:
        """Read the marks again when they are next needed, as after grading."""
        self._allocations.clear()
        for work in self._coursework.values():
            work.forget_marks()

    def late_days(self, student: str, work: Coursework) -> int:
        """How many the student has for the whole term."""
        own = work.schedule.accommodations.get(student)
        if own is None or own.late_days is None:
            return self.course.settings.term.late_days
        return own.late_days

    def choice(self, name: str, student: str) -> Counted:
        """For a student who has handed this assignment in."""
        work = self.coursework(name)
        has, spent, left = self.late_days(student, work), 0, None
        if has:
            late = any(len(each.useful_late_days(student, has)) > 1 for each in self.collected)
            by_assignment = self.allocation(student).late_days if late else {}
            spent, left = by_assignment.get(name, 0), has - sum(by_assignment.values())
        displaced = work.displaced(student, spent)
        compared = {attempt.number: attempt for attempt in displaced}
        for days in work.useful_late_days(student, has):
            compared |= {attempt.number: attempt for attempt in work.contenders(student, days)}
        several = list(compared.values()) if len(compared) > 1 else []
        counted = work.counted(student, spent)
        best = work.best(student, [*displaced, counted], spent)
        return Counted(counted, spent, left, several, None if best == counted else best)

    def weight(self, work: Coursework) -> float:
        """An assignment's weight. Where the course gives none at all, it is its points."""
        if (weight := work.schedule.settings.weight) is not None:
            return weight
        if any(week.weight is not None for week in self.course.settings.assignments.values()):
            raise CourseError(
                f"{SETTINGS_FILE}: some assignments have a weight, but {work.name} has none. Give "
                "it one, or give the usual weight under [term]."
            )
        return work.max_score

    def allocation(self, student: str) -> Allocation:
        """Where the student's late days go, and which of their marks are dropped."""
        if student not in self._allocations:
            has = max((self.late_days(student, work) for work in self.collected), default=0)
            parts = [part for work in self.collected if (part := self._part(work, student, has))]
            drops = self.course.settings.term.drop_lowest
            self._allocations[student] = allocate(parts, has, drops)
        return self._allocations[student]

    def _part(self, work: Coursework, student: str, has: int) -> Part | None:
        schedule = work.schedule
        if student in schedule.excused or not work.max_score:
            return None
        if student in schedule.attempts:
            fractions = {
                days: work.worth(student, work.counted(student, days), days) / work.max_score
                for days in work.useful_late_days(student, has)
            }
        elif work.is_overdue(student, has):
            fractions = {0: 0}
        else:
            return None
        return Part(work.name, self.weight(work), fractions, schedule.settings.droppable)
