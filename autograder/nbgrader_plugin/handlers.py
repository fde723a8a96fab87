"""Formgrader's requests whose effect would otherwise differ from what its pages show."""

import contextlib
import json
from datetime import UTC
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.server_extensions.formgrader import apihandlers
from nbgrader.utils import parse_utc
from tornado import web

from autograder.errors import CourseError
from autograder.gradebook.marks.stored_marksheets import (
    adopt_edits,
)
from autograder.gradebook.opening.database import transaction
from autograder.workspace.course import open_course


def _refuse_if_stale(handler: web.RequestHandler, row: Any, kinds: dict[str, type]) -> None:
    """Refuse to save if another page has changed the row since this page last saw it."""
    known = json.loads(handler.request.body).get("known")
    if known is None:  # not sent by the marking page
        return

    def read(values: dict[str, Any]) -> list[object]:  # A page sends a number as it was typed.
        return [
            None if values.get(name) in (None, "") else kind(values[name])
            for name, kind in kinds.items()
        ]

    if read(row.to_dict()) not in map(read, known):
        raise web.HTTPError(409)


class CommentHandler(apihandlers.CommentHandler):  # type: ignore[misc]
    """Keeps one page from overwriting another's comment."""

    @web.authenticated
    def put(self, grade_id: str) -> None:
        """Save a comment."""
        with contextlib.suppress(MissingEntry):  # Formgrader answers that itself.
            row = self.gradebook.find_comment_by_id(grade_id)
            _refuse_if_stale(self, row, {"manual_comment": str})
        super().put(grade_id)


class GradeHandler(apihandlers.GradeHandler):  # type: ignore[misc]
    """Keeps one page from overwriting another's score, and lowers a settled review's flag."""

    @web.authenticated
    def put(self, grade_id: str) -> None:
        """Save a score, and adopt it at once if its submission is flagged."""
        with contextlib.suppress(MissingEntry):
            row = self.gradebook.find_grade_by_id(grade_id)
            _refuse_if_stale(self, row, {"manual_score": float, "extra_credit": float})
        super().put(grade_id)
        submission = self.gradebook.find_grade_by_id(grade_id).notebook
        if not submission.flagged:
            return
        name, student = submission.assignment.name, submission.student.id
        self.gradebook.db.rollback()  # so that formgrader reads the flag anew
        try:
            with transaction(open_course(Path(self.coursedir.root))) as db:
                adopt_edits(db, name, [student])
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
