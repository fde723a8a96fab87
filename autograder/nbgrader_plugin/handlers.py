"""Formgrader's requests whose effect would otherwise differ from what its pages show."""

import json
from datetime import UTC
from pathlib import Path

from nbgrader.server_extensions.formgrader import apihandlers
from nbgrader.utils import parse_utc
from tornado import web

from autograder.errors import CourseError
from autograder.gradebook.marks.marksheets import open_marksheets, save_marksheets
from autograder.gradebook.opening.database import transaction
from autograder.workspace.course import open_course


class GradeHandler(apihandlers.GradeHandler):  # type: ignore[misc]
    """Lowers a review's flag as soon as its last question is settled."""

    @web.authenticated
    def put(self, grade_id: str) -> None:
        """Save a score, and adopt it at once if its submission is flagged."""
        super().put(grade_id)
        submission = self.gradebook.find_grade_by_id(grade_id).notebook
        if not submission.flagged:
            return
        name, student = submission.assignment.name, submission.student.id
        self.gradebook.db.rollback()  # so that formgrader reads the flag anew
        try:
            with transaction(open_course(Path(self.coursedir.root))) as db:
                save_marksheets(db, name, open_marksheets(db, name, [student]).values())
        except CourseError as error:  # The score is saved, and the next command adopts it.
            self.log.warning("%s", error)


class AssignmentHandler(apihandlers.AssignmentHandler):  # type: ignore[misc]
    """Keeps a due date that `course.toml` sets, and says so in the date's place."""

    @web.authenticated
    def put(self, assignment_id: str) -> None:
        """Change the due date, unless that would have no effect."""
        name = assignment_id.strip()
        try:
            due = open_course(Path(self.coursedir.root)).settings.week(name).due
        except CourseError:  # This may be the course's first assignment.
            due = None
        if due is None:
            super().put(assignment_id)
            return
        sent = self.get_json_body()
        typed = " ".join(sent.get(f"duedate_{part}") or "" for part in ("notimezone", "timezone"))
        ours = due.astimezone(UTC).replace(tzinfo=None)
        self.gradebook.update_or_create_assignment(name, duedate=ours)
        assignment = self.api.get_assignment(name)
        if not sent.get("duedate_notimezone") or parse_utc(typed.strip()) != ours:
            assignment["display_duedate"] += " (not changed: edit it in course.toml)"
        self.write(json.dumps(assignment))
