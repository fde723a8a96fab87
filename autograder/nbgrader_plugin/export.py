"""`nbgrader export`, with the totals that `mle-course export` gives."""

import codecs
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.plugins import ExportPlugin

from autograder.errors import CourseError
from autograder.gradebook.intake.people import known_people
from autograder.gradebook.term.quiz_windows import why_scores_wait
from autograder.gradebook.term.totals import Total, totals_by_assignment
from autograder.workspace.course import Course, open_course
from autograder.workspace.files import replace_file
from autograder.workspace.table import Value, new_file

_HEADINGS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)


class ExportTotals(ExportPlugin):  # type: ignore[misc]
    """For `ExportApp.plugin_class`: nbgrader's columns, left blank where a mark is not final."""

    def export(self, gradebook: Any) -> None:
        """Write a row for each assignment and student of the gradebook."""
        try:
            rows = list(self._rows(open_course(Path(self.parent.coursedir.root)), gradebook))
        except CourseError as error:
            self.parent.fail("%s", error)
        path = Path(self.to or "grades.csv")
        replace_file(path, new_file([_HEADINGS, *rows], path).removeprefix(codecs.BOM_UTF8))
        self.log.info("Exported grades to %s", path)
        if blank := sum(row[-1] != "final" for row in rows):
            self.log.warning("Scores left blank: %d. The column `status` says why.", blank)

    def _rows(self, course: Course, gradebook: Any) -> Iterator[list[Value]]:
        wanted, names = set(map(str, self.student)), set(map(str, self.assignment))
        wanted = wanted or set(known_people(course))
        students = [each for each in gradebook.students if each.id in wanted]
        chosen = [each for each in gradebook.assignments if not names or each.name in names]
        with_source = [each.name for each in chosen if each.name in course.assignments()]
        by_assignment = totals_by_assignment(course, with_source)
        for assignment in chosen:
            name = assignment.name
            found, warnings = by_assignment.get(name, ({}, []))
            for warning in warnings:
                self.log.warning("%s", warning)
            absent = "not submitted" if name in with_source else "not in source/"
            if cause := why_scores_wait(course, name):
                self.log.warning("%s", cause)
                found, absent = {}, "quiz not over"
            week = course.settings.week(name)
            due = _utc(week.due or assignment.duedate)
            maximum = week.full_marks or assignment.max_score
            for student in students:
                total = found.get(student.id)
                yield [
                    *(name, due, _utc(total.late.handed_in) if total else None),
                    *(student.id, student.last_name, student.first_name, student.email),
                    *_scores(total),
                    *(maximum, total.state if total else absent),
                ]


def _scores(total: Total | None) -> tuple[Value, Value, Value]:
    """The score, the penalty and what is left."""
    if total is None or total.points is None:
        return None, None, None
    return total.scorecard.score, total.scorecard.score - total.points, total.points


def _utc(time: datetime | None) -> str | None:
    """As nbgrader writes a time: in UTC, without saying so."""
    if time and time.tzinfo:
        time = time.astimezone(UTC).replace(tzinfo=None)
    return str(time) if time else None
