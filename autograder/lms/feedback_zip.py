"""Feedback pages, named for an LMS's bulk upload."""

import zipfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from autograder.gradebook.attempts import History
from autograder.gradebook.records import load_pages
from autograder.gradebook.totals import Total
from autograder.lms.interface import FeedbackForms, Lms
from autograder.lms.own_files import exporting, is_own
from autograder.reporting.feedback import PageWriter
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course


def addresses(histories: Mapping[str, History]) -> dict[str, str]:
    """How each student's returned files must be named, where the download showed it."""
    found = {}
    for student, history in histories.items():
        known = [
            attempt for attempt in (history.current, *history.earlier[::-1]) if attempt.address
        ]
        if known:
            found[student] = max(known, key=lambda attempt: attempt.serial).address
    return found


def pack_feedback(
    course: Course,
    assignment: Assignment,
    totals: Mapping[str, Total],
    lms: Lms,
    address_of: Mapping[str, str],
    path: Path,
) -> tuple[list[str], list[str]]:
    """Zip the pages of final work. Returns who has a page there, and who could not be given one.

    The pages are made anew, so they cannot lag behind a mark, a comment or a date.
    """
    final = [student for student, total in totals.items() if total.state == "final"]
    # A group that shares one address gets the page of its first member.
    senders: dict[str, str] = {}
    for student in final:
        if student in address_of:
            senders.setdefault(address_of[student], student)
    unaddressed = [student for student in final if student not in address_of]
    if not senders:
        if is_own(course, path):
            path.unlink()  # An earlier export's pages are out of date.
        return [], unaddressed
    writer = PageWriter(course.settings, assignment)
    with (
        exporting(course, path) as staged,
        zipfile.ZipFile(staged, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for address, student in senders.items():
            total, cells = totals[student], load_pages(course, assignment.name, student)
            feedback = FeedbackForms(
                partial(writer.pages, total.scorecard, total.late, cells),
                partial(writer.notebook, total.scorecard, total.late, cells),
            )
            for name, content in lms.feedback_files(address, feedback).items():
                archive.writestr(name, content)
    return list(senders.values()), unaddressed
