"""One assignment within the term: which attempt counts, and what each choice would earn."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta

from autograder.gradebook.marks.marks import is_waiting, mark_in_force, markables
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.stored_marksheets import open_marksheets
from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.records import load_attempt_records
from autograder.gradebook.students.filed import FiledAttempt
from autograder.gradebook.term.deadlines import read_schedule
from autograder.gradebook.term.late_rules import days_late, penalty_for
from autograder.grading.results import Record
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course


class Coursework:
    """Read once, for the students named. Marks are read only if a choice depends on them."""

    def __init__(self, course: Course, name: str, students: Collection[str]) -> None:
        self.name, self._course, self.zone = name, course, course.settings.zone
        self.schedule = read_schedule(course, name, students)
        self.penalty = penalty_for(course, name)

    @functools.cached_property
    def max_score(self) -> float:
        if full_marks := self.schedule.settings.full_marks:
            return full_marks
        templates = load_assignment(self._course, self.name).templates
        cells = [cell for template in templates for cell in template.with_hidden_tests]
        return round(sum(cell.points for cell in cells if cell.carries_points), 6)

    @functools.cached_property
    def marksheets(self) -> dict[str, Marksheet]:
        """Of those who have submitted."""
        with reading(self._course) as db:
            return open_marksheets(db, self.name, list(self.schedule.attempts))

    @functools.cached_property
    def attempt_records(self) -> dict[tuple[str, int], Record]:
        """The results of attempts that had to be compared, by student and number."""
        with reading(self._course) as db:
            return load_attempt_records(db, self.name, list(self.schedule.attempts))

    def forget_marks(self) -> None:
        """Read the marks again when they are next needed."""
        vars(self).pop("marksheets", None)

    def due(self, student: str, late_days: int = 0) -> datetime | None:
        """The student's due date, with so many late days spent."""
        due = self.schedule.deadline(student).due
        return due and due + timedelta(late_days)

    def is_late(self, student: str, attempt: FiledAttempt, late_days: int = 0) -> bool:
        """Whether an attempt is known to have come after that date."""
        due = self.due(student, late_days)
        return bool(attempt.time and due and self.penalty.is_late(attempt.time, due))

    def is_past_cutoff(self, student: str, when: datetime | None, late_days: int = 0) -> bool:
        """Whether work that came then earns nothing."""
        due = self.due(student, late_days)
        return bool(when and due and self.penalty.is_past_cutoff(when, due))

    def capped(self, scores: Mapping[str, float]) -> dict[str, float]:
        """The notebooks' scores, scaled down together if they come to more than `full_marks`."""
        earned, most = sum(scores.values()), self.schedule.settings.full_marks
        scale = most / earned if most and earned > most else 1
        return {notebook: score * scale for notebook, score in scores.items()}

    def penalties(
        self, student: str, attempt: FiledAttempt, late_days: int, scores: Mapping[str, float]
    ) -> dict[str, float]:
        """The points that lateness takes from each notebook's score."""
        due = self.due(student, late_days)
        if not (attempt.time and due and self.is_late(student, attempt, late_days)):
            return {}
        return {
            notebook: self.penalty.points_lost(student, score, attempt.time, due)
            for notebook, score in scores.items()
        }

    def usable_late_days(self, student: str, has: int) -> int:
        """The most of their late days that this assignment lets them spend."""
        most = self.schedule.settings.max_late_days
        return has if most is None else min(has, most)

    def useful_late_days(self, student: str, has: int) -> range:
        """The numbers of late days that could make a difference here, from 0 up."""
        due = self.due(student)
        attempts = self.schedule.attempts.get(student, [])
        late = [a.time for a in attempts if a.time and self.is_late(student, a)]
        if not late or not due or self.penalty.is_free or student in self.schedule.excused:
            return range(1)
        return range(min(self.usable_late_days(student, has), days_late(max(late), due)) + 1)

    def contenders(self, student: str, late_days: int) -> list[FiledAttempt]:
        """The attempts that may count with so many late days spent. Their scores decide."""
        attempts = self.schedule.attempts[student]
        if number := self.schedule.picked.get(student):
            return [attempt for attempt in attempts if attempt.number == number]
        in_time = self._before_cutoff(student, late_days)
        if not in_time:
            return attempts[-1:]
        return in_time if self.schedule.settings.counts == "best" else in_time[-1:]

    def displaced(self, student: str, late_days: int) -> list[FiledAttempt]:
        """The attempts that would be the latest in time, had the student been given less of it."""
        schedule = self.schedule
        if schedule.settings.counts == "best" or student in schedule.picked:
            return []
        if schedule.due is None or self.due(student) == schedule.due:
            return []
        found = []
        for attempt, following in itertools.pairwise(self._before_cutoff(student, late_days)):
            if following.time and self.penalty.is_past_cutoff(following.time, schedule.due):
                found.append(attempt)
        return found

    def _before_cutoff(self, student: str, late_days: int) -> list[FiledAttempt]:
        attempts = self.schedule.attempts[student]
        return [a for a in attempts if not self.is_past_cutoff(student, a.time, late_days)]

    def counted(self, student: str, late_days: int) -> FiledAttempt:
        """The attempt that counts."""
        return self.best(student, self.contenders(student, late_days), late_days)

    def best(self, student: str, attempts: list[FiledAttempt], late_days: int) -> FiledAttempt:
        """The one that is worth most. Of equally good ones it is the latest."""
        if len(attempts) == 1:
            return attempts[0]
        return max(reversed(attempts), key=lambda a: self.worth(student, a, late_days))

    def worth(self, student: str, attempt: FiledAttempt, late_days: int) -> float:
        """The points that an attempt comes to after lateness, as far as can be told yet."""
        marksheet = self.marksheets[student]
        record = self.attempt_records.get((student, attempt.number))
        is_only_one = len(self.schedule.attempts[student]) == 1
        if marksheet.record and (
            is_only_one or (not record and marksheet.record.attempt == attempt.number)
        ):
            record = marksheet.record
        scores = self.capped(_hoped_for(record, marksheet)) if record else {"": self.max_score}
        lost = self.penalties(student, attempt, late_days, scores)
        return round(sum(scores.values()) - sum(lost.values()), 6)

    def is_overdue(self, student: str, late_days: int) -> bool:
        """Whether work that has not come counts as 0 by now.

        That is so once it is due, unless it could still come in time with late days.
        """
        due = self.due(student, self.usable_late_days(student, late_days))
        return due is not None and self.penalty.is_late(datetime.now(UTC), due)


def _hoped_for(record: Record, marksheet: Marksheet) -> dict[str, float]:
    """A result's score by notebook, with the benefit of the doubt where a person has yet to look.

    So an attempt is never passed over for a score that was not to be trusted, or for a written
    answer that nobody has read.
    """
    scores: dict[str, float] = defaultdict(float)
    for key, cell in markables(record).items():
        if cell.out_of is None:
            continue
        mark = mark_in_force(marksheet.history.get(key, []), cell)
        if mark and not mark.is_for(cell):
            mark = None
        if mark and mark.score is not None:
            score = mark.score
        else:
            score = cell.out_of if is_waiting(mark, cell) else cell.automatic or 0
        scores[key[0]] += score + (mark.extra or 0 if mark else 0)
    return scores
